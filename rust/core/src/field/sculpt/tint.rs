//! A colour and a wetness on each vertex, which lie over whatever ground layers show there.

use glam::{DVec2, I64Vec2, Vec3, Vec4};

use super::tile::{Plane, Tile, read, write};
use crate::field::edits::summary::Summary;
use crate::field::{Field, Grid};
use crate::math::{Area, Span, coordinates};

/// Red, green and blue in sRGB, their opacity, and wetness. A clear vertex has no colour.
pub(crate) type TintBytes = [u8; 5];

/// What a brush moves the ground toward. All numbers are from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tint {
    /// Red, green and blue in sRGB, and opacity. An opacity of 0 takes tint away.
    Color([f32; 4]),
    /// 0 dries the ground.
    Wetness(f32),
}

impl Tint {
    /// The same kind, taken away.
    pub fn erased(self) -> Self {
        match self {
            Self::Color(_) => Self::Color([0.0; 4]),
            Self::Wetness(_) => Self::Wetness(0.0),
        }
    }

    pub fn erases(self) -> bool {
        matches!(self, Self::Color([.., 0.0]) | Self::Wetness(0.0))
    }
}

/// Any amount that a byte can show moves it by at least one, so that weak strokes arrive.
fn moved(from: u8, to: f32, amount: f32) -> u8 {
    let (to, amount) = ((to * 255.0 + 0.5) as u8, (amount * 255.0 + 0.5) as u8);
    let gap = (i32::from(from) - i32::from(to)) * i32::from(255 - amount) / 255;
    (i32::from(to) + gap) as u8
}

impl Tile {
    /// Moves the vertex at `index` toward `tint` by `amount`, from 0 to 1.
    ///
    /// A brush calls it for each of its vertices within `Sculpt::change_tile`, with
    /// its strength times its weight there. Tint lies on top of paths, so there is no sublayer to
    /// choose. The field's other sculpts get the same call with [`Tint::erased`], or theirs would
    /// show through or over it. One that [erases](Tint::erases) goes to all, and needs no new tiles.
    pub(crate) fn mix_tint(&mut self, index: usize, tint: Tint, amount: f32) {
        let mut bytes = read(&self.tint, index);
        match tint {
            Tint::Wetness(wetness) => bytes[4] = moved(bytes[4], wetness, amount),
            Tint::Color([color @ .., opacity]) => {
                let (old, new) = (f32::from(bytes[3]) / 255.0, opacity * amount);
                bytes[3] = moved(bytes[3], opacity, amount);
                if bytes[3] == 0 {
                    bytes[..3].fill(0);
                } else if new > 0.0 {
                    let share = new / (new + old * (1.0 - amount));
                    (0..3).for_each(|it| bytes[it] = moved(bytes[it], color[it], share));
                }
            }
        }
        write(&mut self.tint, index, bytes);
    }
}

/// Drops a plane that holds nothing. Gives whether it has any tint, and any wetness.
pub(super) fn summarise(plane: &mut Plane<TintBytes>) -> [bool; 2] {
    let any = |byte: usize| (plane.iter()).any(|all| all.iter().any(|it| it[byte] > 0));
    let found = [any(3), any(4)];
    plane.take_if(|_| found == [false; 2]);
    found
}

/// The tint and wetness of a place.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TintSample {
    /// sRGB times opacity, and opacity.
    pub color: Vec4,
    pub wetness: f32,
}

/// Texels across a block that is passed over as one where there is no tint.
const BLOCK: i64 = 8;

/// Where a coarse texel is sampled, in fifths of its width: no two share a row or a column.
const LATTICE: [[f64; 2]; 5] = [
    [0.0, 0.0],
    [1.0, 2.0],
    [2.0, -1.0],
    [-1.0, -2.0],
    [-2.0, 1.0],
];

fn has_either(summary: &Summary) -> bool {
    summary.tinted || summary.wet
}

impl Field {
    pub fn has_tint(&self) -> bool {
        self.edits.sculpts().any(|it| it.tiles.summary().tinted)
    }

    pub fn has_wetness(&self) -> bool {
        self.edits.sculpts().any(|it| it.tiles.summary().wet)
    }

    /// At the vertex nearest to each point. `None` if there is sure to be none.
    pub fn sample_tint(&self, xs: &[f64], zs: &[f64]) -> Option<Vec<TintSample>> {
        let (area, mut samples) = (Area::of_points(xs, zs), None);
        for sculpt in self.edits.sculpts().filter(|it| it.any(area, has_either)) {
            let samples = samples.get_or_insert_with(|| vec![TintSample::default(); xs.len()]);
            sculpt.visit(xs, zs, |point, tile, index| {
                let [color @ .., opacity, wetness] =
                    read(&tile.tint, index).map(|it| f32::from(it) / 255.0);
                let below = &mut samples[point];
                below.color = below.color.lerp(Vec3::from(color).extend(1.0), opacity);
                below.wetness += (1.0 - below.wetness) * wetness;
            });
        }
        samples
    }

    /// Calls `found` with the index and the tint of each vertex of `grid` that may have some. On a
    /// coarse grid that is the mean of the ground around it, up to half a step away.
    pub fn tint_coverage(&self, grid: Grid, mut found: impl FnMut(usize, TintSample)) {
        let all = grid.indices();
        let offsets = &LATTICE[..if grid.stride == 1 { 1 } else { LATTICE.len() }];
        let step = grid.stride as f64 * self.cell_size;
        let place = |at: I64Vec2| self.position(grid.first + at * grid.stride);
        for block in all.groups(BLOCK).iter() {
            let block = Span::group(block, BLOCK).within(all);
            let [min, max] = [block.min - 1, block.max + 1].map(place);
            let area = Area { min, max };
            if !self.edits.sculpts().any(|it| it.any(area, has_either)) {
                continue;
            }
            let around =
                |at| (offsets.iter()).map(move |&it| place(at) + DVec2::from(it) * step / 5.0);
            let (xs, zs) = coordinates(block.iter().flat_map(around));
            let samples = self.sample_tint(&xs, &zs).unwrap_or_default();
            for (at, samples) in block.iter().zip(samples.chunks(offsets.len())) {
                let count = samples.len() as f32;
                let mean = TintSample {
                    color: samples.iter().map(|it| it.color).sum::<Vec4>() / count,
                    wetness: samples.iter().map(|it| it.wetness).sum::<f32>() / count,
                };
                found(all.index_of(at), mean);
            }
        }
    }
}
