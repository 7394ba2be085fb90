//! One square of ground as a physics shape, in the form that suits each engine.

use glam::{DVec3, I64Vec2};

use crate::field::{Field, Grid};
use crate::math::{Area, Bounds, Span};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TileFormat {
    /// 16 samples a side. With more, GodotPhysics searches a shape in chunks and then misses some
    /// slanting rays.
    Plain,
    /// Jolt lets a body pass a seam smoothly only if both tiles have the same vertices there to
    /// 0.1 mm, and it rounds heights by far more: to 16 bits of the shape's range, and then to 8
    /// bits of the range of each block of 3 by 3 samples. So a tile has a border of holes, with
    /// lone samples that make no triangle. They give every tile the same range, and give the
    /// blocks on a seam the same samples on both sides, which then round alike.
    Jolt,
}

/// Samples on each side of the ground in a [`TileFormat::Jolt`] shape. Blocks start at even
/// samples, so that the block of the first vertex has a hole and two vertices, and the block of
/// the last has that vertex, a hole and a lone copy of the next vertex.
const BORDER: usize = 3;

/// The steps that Jolt divides a shape's range into.
const JOLT_STEPS: f32 = 65534.0;
/// The finest step, in units of about a cell. A tile too steep for it takes a coarser one.
const FINEST_STEP: f64 = 1.0 / 1024.0;

pub enum Geometry {
    /// Row by row. A hole is NaN.
    Heights(Vec<f32>, Bounds),
    /// Clockwise from above, with x and z in cells from the centre.
    Triangles(Vec<[f32; 3]>),
    /// It is all hole.
    Open,
}

pub struct TileShape {
    pub geometry: Geometry,
    /// The height in metres from which the geometry's heights count.
    pub base: f64,
}

/// The samples that a tile's shape is made from. A hole is NaN.
pub struct TileHeights {
    vertices: Span,
    heights: Vec<f32>,
}

impl TileHeights {
    /// Samples those of its vertices again that are among `changed`. True if any differs.
    pub fn update(&mut self, field: &Field, changed: Span) -> bool {
        if !self.vertices.overlaps(changed) {
            return false;
        }
        let changed = self.vertices.within(changed);
        let mut differs = false;
        for (vertex, new) in changed
            .iter()
            .zip(field.sample_solid_grid(Grid::of(changed)))
        {
            let old = std::mem::replace(&mut self.heights[self.vertices.index_of(vertex)], new);
            differs |= old.to_bits() != new.to_bits();
        }
        differs
    }
}

impl TileFormat {
    /// Cells across a tile.
    pub fn cells(self) -> i64 {
        match self {
            Self::Plain => 15,
            Self::Jolt => 25,
        }
    }

    /// Samples across [`Geometry::Heights`].
    pub fn samples(self) -> usize {
        match self {
            Self::Plain => self.cells() as usize + 1,
            Self::Jolt => self.cells() as usize + 1 + 2 * BORDER,
        }
    }

    /// How many tiles have as many cells as a square of `side`.
    pub fn tiles_in_square(self, side: i64) -> usize {
        (side * side / self.cells().pow(2)) as usize
    }

    pub fn tiles_under(self, area: Area, cell_size: f64) -> Span {
        area.squares(self.cells() as f64 * cell_size)
    }

    /// The tiles whose shapes are made from any of `vertices`.
    pub fn tiles_with(self, vertices: Span) -> Span {
        let copied = i64::from(self == Self::Jolt);
        let min = vertices.min - I64Vec2::new(1 + copied, 1);
        let max = vertices.max + I64Vec2::new(0, copied);
        Span { min, max }.groups(self.cells())
    }

    /// The vertices that a tile's shape is made from.
    fn vertices(self, tile: I64Vec2) -> Span {
        let copied = i64::from(self == Self::Jolt);
        // Godot hands Jolt the rows in reverse, so the row to copy is the one before the first.
        Span {
            min: tile * self.cells() - I64Vec2::new(0, copied),
            max: (tile + 1) * self.cells() + I64Vec2::new(copied, 0),
        }
    }

    pub fn sample(self, field: &Field, tile: I64Vec2) -> TileHeights {
        let vertices = self.vertices(tile);
        TileHeights {
            heights: field.sample_solid_grid(Grid::of(vertices)),
            vertices,
        }
    }

    pub fn shape(self, TileHeights { heights, .. }: &TileHeights, cell_size: f64) -> TileShape {
        let (side, unit) = (self.cells() as usize + 1, self.height_unit(cell_size));
        match self {
            Self::Plain => plain(heights.clone(), side, unit),
            Self::Jolt => bordered(heights, side, unit),
        }
    }

    /// The centre and scale of a tile's shape, in a space where the field's origin is at `origin`.
    pub fn place(self, tile: I64Vec2, base: f64, cell_size: f64, origin: DVec3) -> [DVec3; 2] {
        let cells = self.cells() as f64;
        let [min, max] = [tile, tile + 1].map(|corner| {
            let corner = corner.as_dvec2() * cells * cell_size;
            let corner = origin + DVec3::new(corner.x, base, corner.y);
            match self {
                Self::Plain => corner,
                // With a bit to spare, the centre between two corners is exact as an `f32`.
                Self::Jolt => corner.map(|at| f32::from_bits((at as f32).to_bits() & !1).into()),
            }
        });
        let scale = match self {
            // GodotPhysics needs a uniform one.
            Self::Plain => DVec3::splat(cell_size),
            // Far out, both corners may round to one place.
            Self::Jolt => ((max - min) / cells)
                .max(DVec3::splat(cell_size / 2.0))
                .with_y(self.height_unit(cell_size)),
        };
        [((min + max) / 2.0).with_y(origin.y + base), scale]
    }

    /// Metres to a unit of a shape's heights.
    fn height_unit(self, cell_size: f64) -> f64 {
        match self {
            Self::Plain => cell_size,
            // A power of two scales without rounding.
            Self::Jolt => libm::exp2(libm::log2(cell_size).round()),
        }
    }
}

fn plain(mut heights: Vec<f32>, side: usize, unit: f64) -> TileShape {
    heights.iter_mut().for_each(|height| *height /= unit as f32);
    // GodotPhysics logs a warning for each NaN of a height map that it meets.
    let geometry = match heights.iter().any(|height| height.is_nan()) {
        true => triangles(&heights, side),
        false => {
            let bounds = Bounds::of(heights.iter().copied());
            Geometry::Heights(heights, bounds)
        }
    };
    TileShape {
        geometry,
        base: 0.0,
    }
}

fn triangles(heights: &[f32], side: usize) -> Geometry {
    let corner = |(x, z): (usize, usize)| {
        let centred = |cell: usize| cell as f32 - (side - 1) as f32 / 2.0;
        [centred(x), heights[z * side + x], centred(z)]
    };
    let cells = (1..side).flat_map(|z| (1..side).map(move |x| (x, z)));
    let halves = |(x, z)| {
        [
            [(x - 1, z - 1), (x, z - 1), (x - 1, z)],
            [(x, z - 1), (x, z), (x - 1, z)],
        ]
    };
    let corners: Vec<_> = (cells.flat_map(halves).map(|half| half.map(corner)))
        .filter(|corners| corners.iter().all(|corner| !corner[1].is_nan()))
        .flatten()
        .collect();
    match corners.is_empty() {
        true => Geometry::Open,
        false => Geometry::Triangles(corners),
    }
}

/// `heights` has `side` vertices each way, and one more row before them and column after them.
fn bordered(heights: &[f32], side: usize, unit: f64) -> TileShape {
    let bounds = Bounds::of(heights.iter().copied());
    if bounds == Bounds::EMPTY {
        return TileShape {
            geometry: Geometry::Open,
            base: 0.0,
        };
    }
    let [low, high] = [bounds.low, bounds.high].map(|height| f64::from(height) / unit);
    let mut step = FINEST_STEP;
    // The rest of the range is for the rounding of the middle.
    while high - low > 64000.0 * step {
        step *= 2.0;
    }
    let middle = ((low + high) / 2.0 / step / 1024.0).round() * 1024.0;
    let (row, to_steps) = (side + 2 * BORDER, (unit * step).recip());
    let mut samples = vec![f32::NAN; row * row];
    for (z, heights) in heights.chunks(side + 1).enumerate() {
        let z = if z == 0 { BORDER - 2 } else { BORDER + z - 1 };
        let out = &mut samples[z * row + BORDER..][..side + 2];
        for (out, &height) in out.iter_mut().zip(heights) {
            // Adding and taking this rounds to a whole number, without a library call.
            const ROUND: f64 = (3_u64 << 51) as f64;
            *out = ((f64::from(height) * to_steps + ROUND - ROUND - middle) * step) as f32;
        }
        out.swap(side, side + 1);
    }
    let low = -32768.0 * step as f32;
    let high = low + JOLT_STEPS * step as f32;
    samples[..2].copy_from_slice(&[low, high]);
    TileShape {
        geometry: Geometry::Heights(samples, Bounds { low, high }),
        base: middle * step * unit,
    }
}
