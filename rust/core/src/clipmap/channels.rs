//! The tiles that pixels read: normals, and beside them the masks and the paint of ground layers,
//! and tint and wetness.
//!
//! A tile is a row of squares. After that of normals, each holds four channels, and only what is in
//! use has a channel. With more than four, a last square has a bit for each layer that has any mask
//! or paint in each cell, so that a pixel reads only those. `ground_layers.gdshaderinc` reads them.

use std::iter::zip;
use std::sync::Arc;

use super::TileKey;
use super::samples::{Samples, grid};
use super::tiles::normal_tile;
use crate::field::{Field, Grid, Mask, members, picked};
use crate::ground::textures::byte;
use crate::ground::{Cover, MAX_GROUND_LAYERS};
use crate::scatter::Rules;

/// What each channel of a clipmap's shading tiles holds: the canopies, the biomes, the masks, the
/// wetness, the paint, and then the tint, which has a square to itself.
#[derive(Clone, Default, PartialEq)]
pub struct Channels {
    /// The scatters whose density the ground shows from afar.
    pub canopies: Vec<Arc<Rules>>,
    /// Each biome that has layers, and a bit for each of those.
    biomes: Vec<(usize, u32)>,
    /// Layers with equal masks share a channel.
    masks: Vec<Mask>,
    /// A bit for each layer that has each of them.
    masked: Vec<u32>,
    /// In the order in which they were first painted, so that the tiles made before stay right.
    painted: Vec<usize>,
    has_wetness: bool,
    has_tint: bool,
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
            has_wetness: field.has_wetness(),
            has_tint: field.has_tint(),
            ..Self::default()
        };
        for own in cover.biomes.chunk_by(|a, b| a == b) {
            let layers = cover.layers_of(own[0]).fold(0, |set, it| set | 1 << it);
            channels.biomes.push((own[0], layers));
        }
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
            // So that an undo and a redo do not each make all tiles again.
            has_wetness: self.has_wetness || fresh.has_wetness,
            has_tint: self.has_tint || fresh.has_tint,
            ..fresh.clone()
        };
        if kept.masked != self.masked
            || kept.biomes != self.biomes
            || canopies.len() != self.canopies.len()
            || kept.tint_channels() != self.tint_channels()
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

    /// A bit for each layer of a biome.
    pub fn biome_set(&self) -> u32 {
        self.biomes.iter().fold(0, |set, it| set | it.1)
    }

    /// For each layer, the channel of its mask, that of its paint and that of its biome, or -1.
    pub fn table(&self) -> [[i32; 3]; MAX_GROUND_LAYERS] {
        let mut table = [[-1; 3]; MAX_GROUND_LAYERS];
        let mut enter = |column: usize, channel: usize, layers: u32| {
            members(layers).for_each(|layer| table[layer][column] = channel as i32);
        };
        for (channel, &layers) in (self.first_mask()..).zip(&self.masked) {
            enter(0, channel, layers);
        }
        for (channel, layer) in (self.first_paint()..).zip(&self.painted) {
            enter(1, channel, 1 << layer);
        }
        for (channel, &(_, layers)) in (self.canopies.len()..).zip(&self.biomes) {
            enter(2, channel, layers);
        }
        table
    }

    /// The first of the tint's four channels, and that of wetness.
    pub fn tint_channels(&self) -> [Option<usize>; 2] {
        [
            self.has_tint
                .then(|| self.after_paint().next_multiple_of(4)),
            self.has_wetness.then(|| self.first_paint() - 1),
        ]
    }

    /// Whether coarse texels hold means of the ground around them, and not samples.
    pub fn has_means(&self) -> bool {
        !self.painted.is_empty() || self.has_tint || self.has_wetness
    }

    /// How far from a texel the ground can change its masks and canopies, in metres.
    pub fn reach(&self, cell_size: f64) -> f64 {
        let reaches = self.masks.iter().map(|mask| mask.reach(cell_size));
        let canopies = self.canopies.iter().map(|it| it.canopy_reach(cell_size));
        reaches.chain(canopies).fold(0.0, f64::max)
    }

    fn first_mask(&self) -> usize {
        self.canopies.len() + self.biomes.len()
    }

    fn first_paint(&self) -> usize {
        self.first_mask() + self.masks.len() + usize::from(self.has_wetness)
    }

    fn after_paint(&self) -> usize {
        self.first_paint() + self.painted.len()
    }

    /// How many lie side by side in a tile.
    pub fn squares(&self) -> usize {
        match self.after_paint().div_ceil(4) + usize::from(self.has_tint) {
            groups @ (0 | 1) => 1 + groups,
            groups => 2 + groups,
        }
    }

    /// Rows of [`Self::squares`] times `cells + 1` texels.
    pub fn tile(&self, samples: &Samples, key: TileKey) -> Vec<[u8; 4]> {
        let (field, cells) = (&*samples.field, samples.resolution);
        let (normals, heights) = normal_tile(samples, key);
        let (side, squares) = (cells + 1, self.squares());
        if squares == 1 {
            return normals;
        }
        let mut tile = Texels {
            side,
            row: side * squares,
            texels: vec![[0; 4]; normals.len() * squares],
            present: vec![0; normals.len()],
            inside: vec![!self.biome_set(); normals.len()],
        };
        for (row, normals) in zip(tile.texels.chunks_mut(tile.row), normals.chunks(side)) {
            row[..side].copy_from_slice(normals);
        }
        let grid = grid(key, cells, 0);
        for (channel, rules) in self.canopies.iter().enumerate() {
            let bytes = rules.canopy(field, grid).into_iter().map(byte);
            tile.write(channel, 0, bytes.enumerate());
        }
        if !(self.biomes.is_empty() && self.masks.is_empty()) {
            let (likeness, (xs, zs)) = (
                field.for_stride(grid.stride),
                grid.positions(field.cell_size),
            );
            self.write_biomes(&likeness, [&xs, &zs], &mut tile);
            self.write_masks(&likeness, [&xs, &zs], &heights, &mut tile);
        }
        if let Some(paint) = field.paint_coverage(grid) {
            for (channel, &layer) in (self.first_paint()..).zip(&self.painted) {
                let weights = paint.iter().map(|paint| paint[layer]);
                tile.write(channel, 1 << layer, weights.enumerate());
            }
        }
        self.write_tint(field, grid, &mut tile);
        if squares > 2 {
            tile.write_sets();
        }
        tile.texels
    }

    fn write_tint(&self, field: &Field, grid: Grid, tile: &mut Texels) {
        let [tint, wetness] = self.tint_channels();
        if tint.or(wetness).is_none() {
            return;
        }
        field.tint_coverage(grid, |vertex, sample| {
            let color = (tint.into_iter()).flat_map(|first| zip(first.., sample.color.to_array()));
            for (channel, value) in color.chain(zip(wetness, [sample.wetness])) {
                tile.write(channel, 0, std::iter::once((vertex, byte(value))));
            }
        });
    }

    fn write_biomes(&self, field: &Field, [xs, zs]: [&[f64]; 2], tile: &mut Texels) {
        if self.biomes.is_empty() {
            return;
        }
        let (shares, unmasked) = (field.biome_shares(xs, zs), !self.masked_set());
        for (channel, &(biome, layers)) in (self.canopies.len()..).zip(&self.biomes) {
            let bytes = shares.get(biome).into_iter().flatten().map(|&it| byte(it));
            tile.write(channel, layers & unmasked, bytes.clone().enumerate());
            zip(&mut tile.inside, bytes)
                .for_each(|(set, share)| *set |= layers * u32::from(share > 0));
        }
    }

    /// Each is sampled only in the biomes of its layers, together with the others that are there.
    fn write_masks(&self, field: &Field, points: [&[f64]; 2], heights: &[f32], tile: &mut Texels) {
        let region = |&index: &usize| match self.masked[index] & !self.biome_set() {
            0 => (self.biomes.iter().map(|it| it.1))
                .filter(|layers| layers & self.masked[index] != 0)
                .sum(),
            _ => u32::MAX,
        };
        let mut order = Vec::from_iter(0..self.masks.len());
        order.sort_by_key(region);
        for group in order.chunk_by(|a, b| region(a) == region(b)) {
            let layers = region(&group[0]);
            let vertices =
                Vec::from_iter((0..heights.len()).filter(|&it| tile.inside[it] & layers != 0));
            let masks = Vec::from_iter(group.iter().map(|&it| &self.masks[it]));
            let ([xs, zs], heights) = (
                points.map(|it| picked(it, &vertices)),
                picked(heights, &vertices),
            );
            Mask::sample_each(
                &masks,
                field,
                &xs,
                &zs,
                Some(&heights),
                |mask, first, weights| {
                    let bytes = zip(
                        vertices[first..].iter().copied(),
                        weights.iter().map(|&it| byte(it)),
                    );
                    tile.write(
                        self.first_mask() + group[mask],
                        self.masked[group[mask]],
                        bytes,
                    );
                },
            );
        }
    }
}

/// A tile that is being made.
struct Texels {
    side: usize,
    row: usize,
    texels: Vec<[u8; 4]>,
    /// For each vertex, a bit for each layer that has a channel above 0 there.
    present: Vec<u32>,
    /// And for each that is in no biome, or in one that reaches there.
    inside: Vec<u32>,
}

impl Texels {
    /// Sets a channel of these `layers` at some vertices.
    fn write(&mut self, channel: usize, layers: u32, values: impl Iterator<Item = (usize, u8)>) {
        let left = (1 + channel / 4) * self.side;
        for (vertex, value) in values.filter(|it| it.1 > 0) {
            let at = vertex / self.side * self.row + left + vertex % self.side;
            self.texels[at][channel % 4] = value;
            self.present[vertex] |= layers;
        }
    }

    /// Each cell's set lies at its first corner.
    fn write_sets(&mut self) {
        zip(&mut self.present, &self.inside).for_each(|(present, inside)| *present &= inside);
        let (side, rows) = (self.side, self.texels.chunks_mut(self.row));
        for (z, row) in rows.take(side - 1).enumerate() {
            let [above, below] = [z, z + 1].map(|z| self.present[z * side..][..side].windows(2));
            for (texel, (above, below)) in zip(&mut row[self.row - side..], zip(above, below)) {
                *texel = (above[0] | above[1] | below[0] | below[1]).to_le_bytes();
            }
        }
    }
}
