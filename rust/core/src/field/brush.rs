//! The round edits that scripts and the editor make.

use glam::{DVec2, I64Vec2};

use super::paint::{self, PAINT_LAYERS, UNPAINTED};
use super::paving::Paving;
use super::sculpt::{self, MAX_SCULPT_TILES, Sculpt};
use super::surface::Facet;
use super::tile::{SIDE, Sublayer, Tile, index_in_tile, read, vertices_of, write};
use super::{Field, Grid, MAX_HEIGHT};
use crate::math::{Area, MAX_DISTANCE, Span, ease, in_reach};

pub const MAX_RADIUS_CELLS: f64 = 512.0;

/// A smaller brush could fall between the vertices.
const MIN_RADIUS_CELLS: f64 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    Raise {
        amount: f64,
    },
    Flatten {
        height: f64,
        strength: f64,
    },
    Smooth {
        strength: f64,
    },
    Hole {
        open: bool,
    },
    /// Layer -1 takes paint away.
    Paint {
        layer: i64,
        strength: f64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Brush {
    pub center: DVec2,
    pub radius: f64,
    pub tool: Tool,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum BrushError {
    #[error("center is NaN, or over {MAX_DISTANCE} m from the field's origin")]
    Center,
    #[error(
        "radius is {radius:?}, but must be above 0 and at most {limit} m, which is {MAX_RADIUS_CELLS} cells"
    )]
    Radius { radius: f64, limit: f64 },
    #[error("{name} is {value:?}, but must be from {min} to {max}")]
    Number {
        name: &'static str,
        value: f64,
        min: f64,
        max: f64,
    },
    #[error("the SculptLayer would pass its limit of {MAX_SCULPT_TILES} tiles. Clear a part of it")]
    Full,
}

impl Brush {
    /// Whether this can be used on a grid of `cell_size`.
    pub fn check(&self, cell_size: f64) -> Result<(), BrushError> {
        let number = |name, value: f64, min: f64, max: f64| match (min..=max).contains(&value) {
            true => Ok(()),
            false => Err(BrushError::Number {
                name,
                value,
                min,
                max,
            }),
        };
        let (radius, limit) = (self.radius, MAX_RADIUS_CELLS * cell_size);
        if !in_reach(self.center) {
            return Err(BrushError::Center);
        } else if !(radius > 0.0 && radius <= limit) {
            return Err(BrushError::Radius { radius, limit });
        }
        let highest = f64::from(MAX_HEIGHT);
        match self.tool {
            Tool::Raise { amount } => number("amount", amount, -highest, highest),
            Tool::Flatten { height, strength } => number("center.y", height, -highest, highest)
                .and(number("strength", strength, 0.0, 1.0)),
            Tool::Smooth { strength } => number("strength", strength, 0.0, 1.0),
            Tool::Hole { .. } => Ok(()),
            Tool::Paint { layer, strength } => {
                number("layer", layer as f64, -1.0, PAINT_LAYERS as f64 - 1.0)
                    .and(number("strength", strength, 0.0, 1.0))
            }
        }
    }

    /// Whether it only takes edits away, and so has work to do in every layer that holds some.
    pub fn erases(&self) -> bool {
        matches!(
            self.tool,
            Tool::Hole { open: false } | Tool::Paint { layer: -1, .. }
        )
    }
}

/// A brush on a grid, in cells.
struct Disc {
    center: DVec2,
    radius: f64,
    vertices: Span,
}

impl Disc {
    fn of(brush: Brush, cell_size: f64) -> Self {
        let center = brush.center / cell_size;
        let radius = (brush.radius / cell_size).max(MIN_RADIUS_CELLS);
        Self {
            center,
            radius,
            vertices: Area::around(center, radius).vertices(1.0),
        }
    }

    /// 0 at the centre and 1 at the rim.
    fn outward(&self, vertex: I64Vec2) -> f64 {
        (vertex.as_dvec2().distance(self.center) / self.radius).min(1.0)
    }

    fn bell(&self, vertex: I64Vec2) -> f32 {
        ease(1.0 - self.outward(vertex) as f32)
    }

    /// Full in the inner half.
    fn plateau(&self, vertex: I64Vec2) -> f32 {
        ease(2.0 - 2.0 * self.outward(vertex) as f32)
    }
}

impl Sculpt {
    /// Makes an edit to `field`, of which this is a part and whose cell size it must
    /// [suit](Self::suits) unless the brush erases. An error changes nothing.
    pub fn apply(&mut self, brush: Brush, field: &Field) -> Result<(), BrushError> {
        brush.check(field.cell_size)?;
        let mut edited = self.clone();
        if edited.tiles.is_empty() {
            edited.cell_size = field.cell_size;
        }
        edited.stroke(brush, field);
        if edited.tile_count() > MAX_SCULPT_TILES {
            return Err(BrushError::Full);
        }
        *self = edited;
        Ok(())
    }

    /// Thins the paint that would hide what `brush` paints into another sculpt: all of it if this one
    /// lies `above` that, and else what was painted on paths.
    pub fn give_way(&mut self, brush: Brush, above: bool) {
        if let Tool::Paint { strength, .. } = brush.tool
            && self.has_paint()
        {
            self.thin_paint(
                &Disc::of(brush, self.cell_size),
                strength,
                usize::from(!above),
            );
        }
    }

    fn thin_paint(&mut self, disc: &Disc, strength: f64, first_sublayer: usize) {
        self.each_vertex(disc, false, None, |tile, index, vertex| {
            for sublayer in tile.sublayers_mut().skip(first_sublayer) {
                mix_into(
                    sublayer,
                    index,
                    None,
                    disc.plateau(vertex) * strength as f32,
                );
            }
        });
    }

    fn stroke(&mut self, brush: Brush, field: &Field) {
        let disc = Disc::of(brush, self.cell_size);
        let (center, radius, grid) = (disc.center, disc.radius, Grid::of(disc.vertices));
        let paving = (!brush.erases()).then(|| field.paving(grid)).flatten();
        let paving = paving.as_ref();
        let is_paved = |vertex| paving.is_some_and(|it| it.paved[disc.vertices.index_of(vertex)]);
        let mut lift = |change: &dyn Fn(I64Vec2) -> f32| {
            self.each_vertex(&disc, true, paving, |tile, index, vertex| {
                let sublayer = tile.over.last_mut().filter(|_| is_paved(vertex));
                let plane = &mut sublayer.unwrap_or(&mut tile.under).rise;
                let rise = read(plane, index) + change(vertex);
                write(plane, index, rise.clamp(-MAX_HEIGHT, MAX_HEIGHT));
            });
        };
        match brush.tool {
            Tool::Raise { amount } => {
                // The centre seldom is a vertex, and its triangle must still move by `amount`.
                let facet = Facet::under(center);
                let peak = amount as f32 / facet.height(facet.corners().map(|at| disc.bell(at)));
                lift(&|vertex| peak * disc.bell(vertex));
            }
            Tool::Flatten { height, strength } => {
                let heights = field.sample_grid(grid);
                lift(&|vertex| {
                    let gap = height as f32 - heights[disc.vertices.index_of(vertex)];
                    gap * disc.plateau(vertex) * strength as f32
                });
            }
            Tool::Smooth { strength } => {
                let gaps = gaps_to_average(field, grid, (radius / 4.0).ceil() as usize);
                lift(&|vertex| {
                    gaps[disc.vertices.index_of(vertex)] * disc.plateau(vertex) * strength as f32
                });
            }
            Tool::Hole { open } => {
                let inside = brush.radius / self.cell_size;
                let nearest = sculpt::nearest_vertex(center);
                self.each_vertex(&disc, open, None, |tile, index, vertex| {
                    if vertex == nearest || vertex.as_dvec2().distance(center) <= inside {
                        write(&mut tile.holes, index, open);
                    }
                });
            }
            Tool::Paint { layer, strength } => {
                let Ok(layer) = u8::try_from(layer) else {
                    return self.thin_paint(&disc, strength, 0);
                };
                let slot = self.slot_showing(layer);
                self.each_vertex(&disc, true, paving, |tile, index, vertex| {
                    // Paint that lay on a path stays on top when the path has gone.
                    let top = (tile.over.iter_mut()).rfind(|sublayer| {
                        is_paved(vertex) || sublayer.paint.get(index) != UNPAINTED
                    });
                    let amount = disc.plateau(vertex) * strength as f32;
                    mix_into(top.unwrap_or(&mut tile.under), index, Some(slot), amount);
                });
            }
        }
    }

    fn each_vertex(
        &mut self,
        disc: &Disc,
        makes_tiles: bool,
        paving: Option<&Paving>,
        change: impl Fn(&mut Tile, usize, I64Vec2),
    ) {
        let keys = disc.vertices.groups(SIDE);
        let keys: Vec<I64Vec2> = match makes_tiles {
            true => keys.iter().collect(),
            false => self.tiles.within(keys).iter().map(|it| it.0).collect(),
        };
        for key in keys {
            self.change_tile(key, |tile| {
                if let Some(paving) = paving {
                    paving.prepare(tile);
                }
                for vertex in disc.vertices.within(vertices_of(key)).iter() {
                    change(tile, index_in_tile(vertex), vertex);
                }
            });
        }
    }
}

fn mix_into(sublayer: &mut Sublayer, index: usize, slot: Option<u8>, amount: f32) {
    let mut weights = sublayer.paint.get(index);
    paint::mix(&mut weights, slot, amount);
    sublayer.paint.set(index, weights);
}

/// How far each vertex lies below the mean of the square that reaches `reach` cells around it.
fn gaps_to_average(field: &Field, grid: Grid, reach: usize) -> Vec<f32> {
    let (columns, rows) = (grid.columns + 2 * reach, grid.rows + 2 * reach);
    let heights = field.sample_grid(Grid {
        first: grid.first - reach as i64,
        stride: 1,
        columns,
        rows,
    });
    // A summed-area table, so that a wide brush costs no more for each vertex than a narrow one.
    let row = columns + 1;
    let mut sums = vec![0.0_f64; row * (rows + 1)];
    for z in 0..rows {
        let mut run = 0.0;
        for x in 0..columns {
            run += f64::from(heights[z * columns + x]);
            sums[(z + 1) * row + x + 1] = sums[z * row + x + 1] + run;
        }
    }
    let side = 2 * reach + 1;
    let gap = |index: usize| {
        let (x, z) = (index % grid.columns, index / grid.columns);
        let across = |z: usize| sums[z * row + x + side] - sums[z * row + x];
        let mean = (across(z + side) - across(z)) / (side * side) as f64;
        mean as f32 - heights[(z + reach) * columns + x + reach]
    };
    (0..grid.columns * grid.rows).map(gap).collect()
}
