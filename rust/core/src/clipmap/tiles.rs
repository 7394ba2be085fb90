//! The texels of a tile. Each also holds the next level's value, so one look-up blends the two.

use std::iter::zip;

use glam::{I64Vec2, Vec2};

use super::blocks::{self, Blocks};
use super::samples::{Samples, Square, grid};
use super::{TileKey, casters};

/// The height of a vertex in a hole, which `clipmap.gdshaderinc` knows. It is not NaN, because a
/// shader that is compiled with fast maths cannot test for that.
pub const HOLE: f32 = -1e9;

pub struct HeightTile {
    /// The height, and that of the next level's surface at the same place. Both are [`HOLE`] in a hole.
    /// The far edges belong to the neighbours. After the square come those of the shadow casters,
    /// for every other vertex: in a mesh of every second one, and of every fourth.
    pub texels: Vec<[f32; 2]>,
    pub blocks: Blocks,
}

impl HeightTile {
    /// How far beyond a tile it reads the field, in its own cells. Fitting takes two.
    pub const MARGIN: usize = casters::STRIDE + 2;

    /// In texels.
    pub fn size(cells: i64) -> I64Vec2 {
        I64Vec2::new(cells, cells + cells / 4)
    }

    pub fn new(samples: &Samples, key: TileKey) -> Self {
        let (field, cells) = (&*samples.field, samples.resolution / 2);
        // The finest level is the surface itself. Any other is fitted to the samples of the level
        // inside it, which can therefore work out the same heights to morph to.
        let inner = key.level.checked_sub(1);
        let inner = inner.map(|level| samples.of(TileKey { level, ..key }));
        let (own, next, finer) = match inner.as_deref() {
            Some([finer, plain]) => (
                finer.halved().cropped(1),
                plain.halved(),
                Some(finer.cropped(4)),
            ),
            None => {
                let plain = Square::sample(field, grid(key, cells, Self::MARGIN));
                (plain.cropped(2), plain.halved(), None)
            }
        };
        let (next, margin) = (next.doubled(), casters::STRIDE);

        let mut texels = Vec::with_capacity(Self::size(cells as i64).element_product() as usize);
        for z in 0..cells {
            let [own, next] =
                [&own, &next].map(|it| &it.heights[(z + margin) * it.side + margin..]);
            texels.extend(zip(own, next).take(cells).map(|(&own, &next)| [own, next]));
        }
        texels.extend(casters::texels(&own, &next, finer.as_ref()));
        let holes = field.holes(grid(key, cells, 1));
        let has_holes = holes.is_some_and(|holes| open_holes(&holes, key, cells, &mut texels));
        let blocks = blocks::measure(
            &own.cropped(margin - 1),
            &next.cropped(margin - 1),
            has_holes,
        );
        Self { texels, blocks }
    }
}

/// `holes` has one more vertex on every side. Gives whether any has opened.
fn open_holes(holes: &[bool], key: TileKey, cells: usize, texels: &mut [[f32; 2]]) -> bool {
    // A coarse vertex takes large triangles with it, so it opens only if they all lie in the hole.
    let around = if key.level == 0 { 1..=1 } else { 0..=2 };
    let mut has_opened = false;
    for (x, z) in (0..cells * cells).map(|at| (at % cells, at / cells)) {
        let is_open = |right: usize, down: usize| holes[(z + down) * (cells + 3) + x + right];
        if (around.clone()).all(|down| around.clone().all(|right| is_open(right, down))) {
            has_opened = true;
            texels[z * cells + x] = [HOLE; 2];
            if (x | z) & 1 == 0 {
                texels[cells * cells + z * cells / 4 + x / 2] = [HOLE; 2];
            }
        }
    }
    has_opened
}

/// `cells + 1` texels a side, so that filtering never leaves the tile: the level's normal and the
/// next level's. A normal is stored as x and z over |x| + |y| + |z|, which spends its bits evenly.
/// Also gives the heights at the texels.
pub(super) fn normal_tile(samples: &Samples, key: TileKey) -> (Vec<[u8; 4]>, Vec<f32>) {
    let (field, cells, margin) = (&samples.field, samples.resolution, HeightTile::MARGIN);
    let ([own, next], side) = (&*samples.of(key), cells + 1);
    let spacing = field.cell_size as f32 * (1 << key.level) as f32;
    // The next level's rows, with each odd texel half way between its neighbours.
    let mut coarse = vec![Vec2::ZERO; side * (cells / 2 + 1)];
    for (z, row) in coarse.chunks_mut(side).enumerate() {
        for (texel, normal) in zip(
            row.iter_mut().step_by(2),
            next.normals(z, margin, 2.0 * spacing),
        ) {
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
        let both = zip(own.normals(z, 2 * margin, spacing), next);
        texels
            .extend(both.map(|(own, next)| [byte(own.x), byte(own.y), byte(next.x), byte(next.y)]));
    }
    (texels, own.cropped(2 * margin).heights)
}
