//! The tiles that pixels read: normals, and beside them the masks and the paint of ground layers.
//!
//! A tile is a row of squares. After that of normals, each holds four channels, and only what is in
//! use has a channel. With more than four, a last square has a bit for each layer that has any mask
//! or paint in each cell, so that a pixel reads only those. `ground_layers.gdshaderinc` reads them.

use std::iter::zip;
use std::sync::Arc;

use super::TileKey;
use super::tiles::{grid, normal_tile};
use crate::field::{Field, Grid, Mask, members};
use crate::ground::textures::byte;
use crate::ground::{Cover, MAX_GROUND_LAYERS};
use crate::scatter::Rules;

/// What each channel of a clipmap's shading tiles holds: the canopies, the masks, and then the paint.
#[derive(Clone, Default, PartialEq)]
pub struct Channels {
    /// The scatters whose density the ground shows from afar.
    pub canopies: Vec<Arc<Rules>>,
    /// Layers with equal masks share a channel.
    masks: Vec<Mask>,
    /// A bit for each layer that has each of them.
    masked: Vec<u32>,
    /// In the order in which they were first painted, so that the tiles made before stay right.
    painted: Vec<usize>,
}

/// What becomes of the tiles that were made with earlier channels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ChannelChange {
    /// They are right wherever the ground has not changed.
    None,
    /// They can be drawn until they are made again.
    Outdated,
    /// They cannot be read with the new channels.
    Unreadable,
}

impl Channels {
    pub fn of(field: &Field, cover: &Cover) -> Self {
        let mut channels = Self {
            painted: members(field.painted_set()).collect(),
            ..Self::default()
        };
        for (layer, mask) in cover.masked_layers() {
            match channels.masks.iter().position(|it| it == mask) {
                Some(channel) => channels.masked[channel] |= 1 << layer,
                None => {
                    channels.masks.push(mask.clone());
                    channels.masked.push(1 << layer);
                }
            }
        }
        channels
    }

    /// The channels for a later field and cover, as like these as they can be. Where the rules of
    /// canopies differ is left to the caller.
    pub fn next(
        &self,
        field: &Field,
        cover: &Cover,
        canopies: &[Arc<Rules>],
    ) -> (Self, ChannelChange) {
        let fresh = Self {
            canopies: canopies.to_vec(),
            ..Self::of(field, cover)
        };
        let added = members(field.painted_set() & !self.painted_set());
        let kept = Self {
            painted: self.painted.iter().copied().chain(added).collect(),
            ..fresh.clone()
        };
        if kept.masked != self.masked
            || canopies.len() != self.canopies.len()
            || kept.squares() != self.squares()
        {
            (fresh, ChannelChange::Unreadable)
        } else if kept.masks != self.masks {
            (kept, ChannelChange::Outdated)
        } else {
            (kept, ChannelChange::None)
        }
    }

    /// A bit for each layer that has a channel of paint.
    pub fn painted_set(&self) -> u32 {
        self.painted.iter().fold(0, |set, layer| set | 1 << layer)
    }

    /// A bit for each layer that has a mask.
    pub fn masked_set(&self) -> u32 {
        self.masked.iter().fold(0, |set, layers| set | layers)
    }

    /// For each layer, the channel of its mask and that of its paint, or 0 where it has none.
    pub fn table(&self) -> [[usize; 2]; MAX_GROUND_LAYERS] {
        let mut table = [[0; 2]; MAX_GROUND_LAYERS];
        for (channel, &layers) in self.masked.iter().enumerate() {
            members(layers).for_each(|layer| table[layer][0] = self.canopies.len() + channel);
        }
        for (index, &layer) in self.painted.iter().enumerate() {
            table[layer][1] = self.first_paint() + index;
        }
        table
    }

    /// How far from a texel the ground can change its masks and canopies, in metres.
    pub fn reach(&self, cell_size: f64) -> f64 {
        let reaches = self.masks.iter().map(|mask| mask.reach(cell_size));
        let canopies = self.canopies.iter().map(|it| it.canopy_reach(cell_size));
        reaches.chain(canopies).fold(0.0, f64::max)
    }

    fn first_paint(&self) -> usize {
        self.canopies.len() + self.masks.len()
    }

    /// How many lie side by side in a tile.
    pub fn squares(&self) -> usize {
        match (self.first_paint() + self.painted.len()).div_ceil(4) {
            groups @ (0 | 1) => 1 + groups,
            groups => 2 + groups,
        }
    }

    /// Rows of [`Self::squares`] times `cells + 1` texels.
    pub fn tile(&self, field: &Field, key: TileKey, cells: usize) -> Vec<[u8; 4]> {
        let normals = normal_tile(field, key, cells);
        let (side, squares) = (cells + 1, self.squares());
        if squares == 1 {
            return normals;
        }
        let mut tile = Texels {
            side,
            row: side * squares,
            texels: vec![[0; 4]; normals.len() * squares],
            present: vec![0; normals.len()],
        };
        for (row, normals) in zip(tile.texels.chunks_mut(tile.row), normals.chunks(side)) {
            row[..side].copy_from_slice(normals);
        }
        let grid = grid(key, cells, 0);
        for (channel, rules) in self.canopies.iter().enumerate() {
            tile.write(
                channel,
                0,
                0,
                rules.canopy(field, grid).into_iter().map(byte),
            );
        }
        self.write_masks(field, grid, &mut tile);
        if let Some(paint) = field.paint_grid(grid) {
            for (index, &layer) in self.painted.iter().enumerate() {
                let weights = paint.iter().map(|paint| paint[layer]);
                tile.write(self.first_paint() + index, 1 << layer, 0, weights);
            }
        }
        if squares > 2 {
            tile.write_sets();
        }
        tile.texels
    }

    fn write_masks(&self, field: &Field, grid: Grid, tile: &mut Texels) {
        if self.masks.is_empty() {
            return;
        }
        let position = |index: usize| {
            let steps = glam::USizeVec2::new(index % grid.columns, index / grid.columns);
            <(f64, f64)>::from(field.position(grid.first + steps.as_i64vec2() * grid.stride))
        };
        let (xs, zs): (Vec<f64>, Vec<f64>) = (0..grid.columns * grid.rows).map(position).unzip();
        let masks = Vec::from_iter(&self.masks);
        Mask::sample_each(
            &masks,
            &field.for_stride(grid.stride),
            &xs,
            &zs,
            |channel, first, weights| {
                let bytes = weights.iter().map(|&weight| byte(weight));
                tile.write(
                    self.canopies.len() + channel,
                    self.masked[channel],
                    first,
                    bytes,
                );
            },
        );
    }
}

/// A tile that is being made.
struct Texels {
    side: usize,
    row: usize,
    texels: Vec<[u8; 4]>,
    /// For each vertex, a bit for each layer that has a channel above 0 there.
    present: Vec<u32>,
}

impl Texels {
    /// Sets a channel of these `layers`, from the vertex `first` on.
    fn write(
        &mut self,
        channel: usize,
        layers: u32,
        first: usize,
        values: impl Iterator<Item = u8>,
    ) {
        let left = (1 + channel / 4) * self.side;
        for (vertex, value) in (first..).zip(values).filter(|it| it.1 > 0) {
            let at = vertex / self.side * self.row + left + vertex % self.side;
            self.texels[at][channel % 4] = value;
            self.present[vertex] |= layers;
        }
    }

    /// Each cell's set lies at its first corner.
    fn write_sets(&mut self) {
        let (side, rows) = (self.side, self.texels.chunks_mut(self.row));
        for (z, row) in rows.take(side - 1).enumerate() {
            let [above, below] = [z, z + 1].map(|z| self.present[z * side..][..side].windows(2));
            for (texel, (above, below)) in zip(&mut row[self.row - side..], zip(above, below)) {
                *texel = (above[0] | above[1] | below[0] | below[1]).to_le_bytes();
            }
        }
    }
}
