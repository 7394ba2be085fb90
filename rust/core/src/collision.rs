//! Which square tiles of solid ground are needed, and their heights.

use glam::I64Vec2;
use rustc_hash::FxHashMap;

use crate::field::{Field, Grid};
use crate::space::{Area, Span};

/// Cells across one physics shape. With more than 16 samples a side, GodotPhysics searches a
/// shape in chunks and then misses some slanting rays.
pub const SHAPE_CELLS: i64 = 15;

/// Cells across a tile, which is one physics body.
pub const TILE_CELLS: i64 = 2 * SHAPE_CELLS;

/// Tiles across a large tile. Whole maps use those, as Jolt allows only 10,240 bodies by default.
const LARGE: i64 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SolidKey {
    /// Its first tile.
    pub corner: I64Vec2,
    /// Tiles across it.
    pub side: i64,
}

impl SolidKey {
    pub fn first_vertex(self) -> I64Vec2 {
        self.corner * TILE_CELLS
    }

    pub fn vertices(self) -> Span {
        Span {
            min: self.first_vertex(),
            max: (self.corner + self.side) * TILE_CELLS,
        }
    }

    /// Its shapes, among all those of the field.
    pub fn shape_span(self) -> Span {
        let min = self.first_vertex() / SHAPE_CELLS;
        let max = min + (self.side * TILE_CELLS / SHAPE_CELLS - 1);
        Span { min, max }
    }

    /// In the order of [`Self::shape_span`].
    pub fn shapes(self, field: &Field) -> Vec<ShapeHeights> {
        let shapes = self.shape_span().iter();
        shapes
            .map(|shape| ShapeHeights::new(field, shape))
            .collect()
    }
}

/// The shapes that have one of `vertices`.
pub fn shapes_with(vertices: Span) -> Span {
    let min = vertices.min - 1;
    Span { min, ..vertices }.groups(SHAPE_CELLS)
}

/// Every key that may have one of `shapes`.
pub fn keys_with(shapes: Span) -> impl Iterator<Item = SolidKey> {
    [1, LARGE].into_iter().flat_map(move |side| {
        let keys = shapes.groups(side * TILE_CELLS / SHAPE_CELLS).iter();
        keys.map(move |index| SolidKey {
            corner: index * side,
            side,
        })
    })
}

/// `SHAPE_CELLS + 1` a side, row by row. A hole is NaN.
pub struct ShapeHeights(pub Vec<f32>);

impl ShapeHeights {
    const ROW: usize = SHAPE_CELLS as usize + 1;

    pub fn new(field: &Field, shape: I64Vec2) -> Self {
        Self(field.sample_solid_grid(Grid::square(shape * SHAPE_CELLS, 1, Self::ROW)))
    }

    pub fn has_holes(&self) -> bool {
        self.0.iter().any(|height| height.is_nan())
    }

    /// The triangles that are not open, clockwise from above, with x and z in cells from the centre.
    pub fn triangles(&self) -> impl Iterator<Item = [[f32; 3]; 3]> {
        let corner = |(x, z): (usize, usize)| {
            let centred = |cell: usize| cell as f32 - SHAPE_CELLS as f32 / 2.0;
            [centred(x), self.0[z * Self::ROW + x], centred(z)]
        };
        let cells = (1..Self::ROW).flat_map(|z| (1..Self::ROW).map(move |x| (x, z)));
        let halves = |(x, z)| {
            [
                [(x - 1, z - 1), (x, z - 1), (x - 1, z)],
                [(x, z - 1), (x, z), (x - 1, z)],
            ]
        };
        (cells.flat_map(halves).map(move |half| half.map(corner)))
            .filter(|corners| corners.iter().all(|corner| !corner[1].is_nan()))
    }
}

/// The tiles under an area.
pub fn tiles_under(area: Area, cell_size: f64) -> Span {
    area.squares(TILE_CELLS as f64 * cell_size)
}

/// Counts who needs each tile, so that the work follows what moves and not what exists.
pub struct Demand {
    fixed: Span,
    claims: FxHashMap<SolidKey, u32>,
    /// Tiles that got their first claim or lost their last, for the owner to drain.
    pub gained: Vec<SolidKey>,
    pub lost: Vec<SolidKey>,
}

impl Demand {
    /// The `fixed` tiles are needed for good.
    pub fn new(fixed: Span) -> Self {
        let mut demand = Self {
            fixed,
            claims: FxHashMap::default(),
            gained: Vec::new(),
            lost: Vec::new(),
        };
        demand.shift(Span::EMPTY, fixed);
        demand
    }

    pub fn fixed(&self) -> Span {
        self.fixed
    }

    /// What makes `tile` solid.
    pub fn key(&self, tile: I64Vec2) -> SolidKey {
        let corner = tile.div_euclid(I64Vec2::splat(LARGE)) * LARGE;
        if self.fixed.contains(corner) && self.fixed.contains(corner + (LARGE - 1)) {
            SolidKey {
                corner,
                side: LARGE,
            }
        } else {
            SolidKey {
                corner: tile,
                side: 1,
            }
        }
    }

    pub fn needs(&self, key: SolidKey) -> bool {
        self.claims.contains_key(&key)
    }

    /// Moves one claim from the tiles of `old` to those of `new`.
    pub fn shift(&mut self, old: Span, new: Span) {
        if old == new {
            return;
        }
        for tile in new.iter().filter(|&tile| !old.contains(tile)) {
            let key = self.key(tile);
            let claims = self.claims.entry(key).or_default();
            *claims += 1;
            if *claims == 1 {
                self.gained.push(key);
            }
        }
        for tile in old.iter().filter(|&tile| !new.contains(tile)) {
            let key = self.key(tile);
            match self.claims.get_mut(&key) {
                Some(claims) if *claims > 1 => *claims -= 1,
                _ => self.lost.extend(self.claims.remove(&key).map(|_| key)),
            }
        }
    }
}
