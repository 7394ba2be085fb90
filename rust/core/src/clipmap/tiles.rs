//! The texels of a tile. Each also holds the next level's value, so one look-up blends the two.

use std::iter::zip;

use glam::{I64Vec2, Vec2};

use super::TileKey;
use crate::field::{Field, Grid};
use crate::math::{Bounds, Span};

/// The height of a vertex in a hole, which `clipmap.gdshaderinc` knows. It is not NaN, because a
/// shader that is compiled with fast maths cannot test for that.
pub const HOLE: f32 = -1e9;

/// Blocks across a tile.
const BLOCKS: usize = 4;

pub struct HeightTile {
    /// The height, and that of the next level's surface at the same place. Both are [`HOLE`] in a hole.
    pub texels: Vec<[f32; 2]>,
    blocks: [Bounds; BLOCKS * BLOCKS],
}

/// A tile's vertices, and `margin` more on every side.
pub(super) fn grid(key: TileKey, cells: usize, margin: usize) -> Grid {
    let stride = 1 << key.level;
    let first = (key.index * cells as i64 - margin as i64) * stride;
    Grid::square(first, stride, cells + 1 + 2 * margin)
}

/// A square of heights.
struct Square {
    side: usize,
    heights: Vec<f32>,
}

impl Square {
    fn sample(field: &Field, grid: Grid) -> Self {
        Self {
            side: grid.columns,
            heights: field.for_stride(grid.stride).sample_grid(grid),
        }
    }

    /// What sampling `grid`, which is every other vertex of this square, would give.
    fn coarser(&self, field: &Field, grid: Grid) -> Self {
        if field.layers.has_erosion() {
            return Self::sample(field, grid);
        }
        let rows = self.heights.chunks(self.side).step_by(2);
        Self {
            side: grid.columns,
            heights: rows
                .flat_map(|row| row.iter().step_by(2))
                .copied()
                .collect(),
        }
    }

    /// The normals of a row, without `margin` vertices on any side.
    fn normals(&self, z: usize, margin: usize, spacing: f32) -> impl Iterator<Item = Vec2> {
        // Whole rows of zipped slices, which the compiler vectorises.
        let (at, count) = ((z + margin) * self.side + margin, self.side - 2 * margin);
        let falls = |step: usize| {
            let [before, after] = [at - step, at + step].map(|at| &self.heights[at..][..count]);
            zip(before, after).map(|(before, after)| before - after)
        };
        zip(falls(1), falls(self.side))
            .map(move |(x, z)| Vec2::new(x, z) / (x.abs() + z.abs() + 2.0 * spacing))
    }

    /// Every other vertex, without the outermost ones, each moved to fit the ground around it.
    ///
    /// Triangles between plain samples cut through every crest and bridge every hollow. Each vertex
    /// moves by the mean of what its six edges miss by, the least-squares fit for evenly curved ground.
    fn halved(&self) -> Self {
        let (row, side) = (self.side, self.side / 2 - 1);
        let mut heights = Vec::with_capacity(side * side);
        for z in 1..=side {
            heights.extend((1..=side).map(|x| {
                let at = 2 * (z * row + x);
                let rise = |step: usize| {
                    (self.heights[at - step] - self.heights[at])
                        + (self.heights[at + step] - self.heights[at])
                };
                let missed = [1, row, row - 1].map(|step| rise(step) - rise(2 * step) / 2.0);
                self.heights[at] + (missed[0] + missed[1] + missed[2]) / 6.0
            }));
        }
        Self { side, heights }
    }
}

impl HeightTile {
    /// How far beyond a tile it reads the field, in its own cells.
    pub const MARGIN: usize = 2;

    /// `cells` by `cells` texels. The far edges belong to the neighbours.
    pub fn new(field: &Field, key: TileKey, cells: usize) -> Self {
        let samples = grid(key, cells, Self::MARGIN);
        // The finest level is the surface itself. Any other is fitted to the samples of the level
        // inside it, which can therefore work out the same heights to morph to.
        let (plain, fitted) = if key.level == 0 {
            (Square::sample(field, samples), None)
        } else {
            let finer = Square::sample(
                field,
                Grid::square(samples.first, samples.stride / 2, 2 * samples.columns - 1),
            );
            (finer.coarser(field, samples), Some(finer.halved()))
        };
        let next = plain.halved();
        let own = fitted.unwrap_or(plain);
        let margin = (own.side - cells) / 2;

        let mut texels = Vec::with_capacity((cells + 1) * (cells + 1));
        for z in 0..=cells {
            let own = &own.heights[(z + margin) * own.side + margin..];
            let [above, below] = [z / 2, z.div_ceil(2)].map(|z| &next.heights[z * next.side..]);
            // An odd vertex halves an edge of the coarser grid, or the diagonal of its cell.
            texels
                .extend((0..=cells).map(|x| [own[x], (above[x.div_ceil(2)] + below[x / 2]) / 2.0]));
        }
        let side = cells / BLOCKS;
        let blocks = std::array::from_fn(|block| {
            let (left, top) = (block % BLOCKS * side, block / BLOCKS * side);
            let rows = (top..=top + side)
                .map(|z| texels[z * (cells + 1) + left..][..=side].as_flattened());
            Bounds::of(rows.flatten().copied())
        });
        let rows: Vec<_> = texels
            .chunks(cells + 1)
            .take(cells)
            .map(|row| &row[..cells])
            .collect();
        let mut texels = rows.concat();
        open_holes(field, key, cells, &mut texels);
        Self { texels, blocks }
    }
}

fn open_holes(field: &Field, key: TileKey, cells: usize, texels: &mut [[f32; 2]]) {
    let Some(holes) = field.holes(grid(key, cells, 1)) else {
        return;
    };
    // A coarse vertex takes large triangles with it, so it opens only if they all lie in the hole.
    let around = if key.level == 0 { 1..=1 } else { 0..=2 };
    for (index, texel) in texels.iter_mut().enumerate() {
        let is_open =
            |x: usize, z: usize| holes[(index / cells + z) * (cells + 3) + index % cells + x];
        if around
            .clone()
            .all(|z| around.clone().all(|x| is_open(x, z)))
        {
            *texel = [HOLE; 2];
        }
    }
}

/// The height ranges of the tiles on the GPU, for culling.
pub struct HeightBlocks {
    tile_cells: i64,
    layers: Vec<[Bounds; BLOCKS * BLOCKS]>,
}

impl HeightBlocks {
    pub fn new(layers: usize, tile_cells: i64) -> Self {
        Self {
            tile_cells,
            layers: vec![[Bounds::EMPTY; BLOCKS * BLOCKS]; layers],
        }
    }

    pub fn store(&mut self, key: TileKey, tile: &HeightTile) {
        self.layers[key.layer()] = tile.blocks;
    }

    /// Holds a level's `vertices` at any stage of their morph.
    pub fn bounds(&self, level: usize, vertices: Span) -> Bounds {
        let cells = Span {
            max: vertices.max - 1,
            ..vertices
        };
        let across = I64Vec2::splat(BLOCKS as i64);
        let blocks = cells
            .groups(self.tile_cells / across.x)
            .iter()
            .map(|block| {
                let (index, within) = (block.div_euclid(across), block.rem_euclid(across));
                self.layers[TileKey { level, index }.layer()]
                    [(within.y * across.x + within.x) as usize]
            });
        blocks.fold(Bounds::EMPTY, Bounds::union)
    }
}

/// `cells + 1` texels a side, so that filtering never leaves the tile: the level's normal and the
/// next level's. A normal is stored as x and z over |x| + |y| + |z|, which spends its bits evenly.
/// Also gives the heights at the texels.
pub(super) fn normal_tile(field: &Field, key: TileKey, cells: usize) -> (Vec<[u8; 4]>, Vec<f32>) {
    let (samples, side) = (grid(key, cells, 2), cells + 1);
    let own = Square::sample(field, samples);
    let next = own.coarser(
        field,
        Grid::square(samples.first, 2 * samples.stride, cells / 2 + 3),
    );
    let spacing = field.cell_size as f32 * (1 << key.level) as f32;
    // The next level's rows, with each odd texel half way between its neighbours.
    let mut coarse = vec![Vec2::ZERO; side * (cells / 2 + 1)];
    for (z, row) in coarse.chunks_mut(side).enumerate() {
        for (texel, normal) in zip(row.iter_mut().step_by(2), next.normals(z, 1, 2.0 * spacing)) {
            *texel = normal;
        }
        for x in (1..cells).step_by(2) {
            row[x] = (row[x - 1] + row[x + 1]) / 2.0;
        }
    }
    // 127 is exactly level. Adding 2²³ rounds into the lowest bits, far quicker than a cast.
    let byte = |value: f32| (value * 127.0 + (127.0 + 8_388_608.0)).to_bits() as u8;
    let mut texels = Vec::with_capacity(side * side);
    for z in 0..side {
        let [above, below] = [z / 2, z.div_ceil(2)].map(|z| &coarse[z * side..][..side]);
        let next = zip(above, below).map(|(above, below)| (above + below) / 2.0);
        let both = zip(own.normals(z, 2, spacing), next);
        texels
            .extend(both.map(|(own, next)| [byte(own.x), byte(own.y), byte(next.x), byte(next.y)]));
    }
    let rows = own.heights.chunks(own.side).skip(2).take(side);
    (
        texels,
        Vec::from_iter(rows.map(|row| &row[2..][..side])).concat(),
    )
}
