//! The edits that scripts and the editor make with a brush.

mod disc;
mod draft;
mod landforms;
mod rain;
mod tip;

use glam::{DVec2, I64Vec2};

pub use draft::{CopyChanges, Draft};
pub use tip::{Shape, Tip};

use super::paint::{self, PAINT_LAYERS, UNPAINTED};
use super::paving::Paving;
use super::sculpt::{self, MAX_SCULPT_TILES, Sculpt};
use super::surface::Facet;
use super::tile::{SIDE, Sublayer, Tile, index_in_tile, read, vertices_of, write};
use super::{Field, Grid, MAX_HEIGHT, Tint};
use crate::math::{MAX_DISTANCE, in_reach};
use disc::Disc;

pub const MAX_RADIUS_CELLS: f64 = 512.0;
pub const MAX_RAMP_CELLS: f64 = 4096.0;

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
    /// An even slope from the brush's centre, with a height for each end.
    Ramp {
        to: DVec2,
        heights: [f64; 2],
        strength: f64,
    },
    Terrace {
        step: f64,
        strength: f64,
    },
    /// Bumps and hollows that are about `size` wide, and reach up to `amount` either way.
    Roughen {
        amount: f64,
        size: f64,
    },
    Erode {
        strength: f64,
    },
    Tint {
        tint: Tint,
        strength: f64,
    },
}

impl Tool {
    /// The outer share of the radius over which it fades, unless its tip has another.
    pub fn falloff(self) -> f32 {
        match self {
            Self::Raise { .. } => 1.0,
            _ => 0.5,
        }
    }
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
    #[error(
        "from and to must be finite, and at most {limit} m apart, which is {MAX_RAMP_CELLS} cells"
    )]
    Length { limit: f64 },
    #[error("the SculptLayer would pass its limit of {MAX_SCULPT_TILES} tiles. Clear a part of it")]
    Full,
}

pub fn check_number(name: &'static str, value: f64, min: f64, max: f64) -> Result<(), BrushError> {
    match (min..=max).contains(&value) {
        true => Ok(()),
        false => Err(BrushError::Number {
            name,
            value,
            min,
            max,
        }),
    }
}

pub(crate) fn check_disc(center: DVec2, radius: f64, cell_size: f64) -> Result<(), BrushError> {
    let limit = MAX_RADIUS_CELLS * cell_size;
    match (in_reach(center), radius > 0.0 && radius <= limit) {
        (false, _) => Err(BrushError::Center),
        (_, false) => Err(BrushError::Radius { radius, limit }),
        _ => Ok(()),
    }
}

impl Brush {
    /// Whether this can be used on a grid of `cell_size`.
    pub fn check(&self, cell_size: f64) -> Result<(), BrushError> {
        check_disc(self.center, self.radius, cell_size)?;
        let highest = f64::from(MAX_HEIGHT);
        let metres = |name, value| check_number(name, value, -highest, highest);
        let share = |name, value| check_number(name, value, 0.0, 1.0);
        let (own, strength) = match self.tool {
            Tool::Raise { amount } => (metres("amount", amount), 1.0),
            Tool::Flatten { height, strength } => (metres("center.y", height), strength),
            Tool::Smooth { strength } | Tool::Erode { strength } => (Ok(()), strength),
            Tool::Hole { .. } => (Ok(()), 1.0),
            Tool::Paint { layer, strength } => {
                let last = PAINT_LAYERS as f64 - 1.0;
                (check_number("layer", layer as f64, -1.0, last), strength)
            }
            Tool::Ramp {
                to,
                heights: [from, end],
                strength,
            } => {
                let limit = MAX_RAMP_CELLS * cell_size;
                let fits = (to.distance(self.center) <= limit).then_some(());
                let fits = fits.ok_or(BrushError::Length { limit });
                (
                    fits.and(metres("from.y", from)).and(metres("to.y", end)),
                    strength,
                )
            }
            Tool::Terrace { step, strength } => {
                (check_number("step", step, 0.01, highest), strength)
            }
            Tool::Roughen { amount, size } => {
                let size = check_number("size", size, 0.01, highest);
                (metres("amount", amount).and(size), 1.0)
            }
            Tool::Tint { tint, strength } => match tint {
                Tint::Wetness(wetness) => (share("wetness", wetness.into()), strength),
                Tint::Color(color) => {
                    let mut parts = ["color.r", "color.g", "color.b", "color.a"]
                        .into_iter()
                        .zip(color);
                    (
                        parts.try_for_each(|(name, it)| share(name, it.into())),
                        strength,
                    )
                }
            },
        };
        own.and(share("strength", strength))
    }

    /// Whether it only takes edits away, and so has work to do in every layer that holds some.
    pub fn erases(&self) -> bool {
        match self.tool {
            Tool::Tint { tint, .. } => tint.erases(),
            tool => matches!(
                tool,
                Tool::Hole { open: false } | Tool::Paint { layer: -1, .. }
            ),
        }
    }
}

impl Sculpt {
    /// [`Self::apply_with`] a plain round tip.
    pub fn apply(&mut self, brush: Brush, field: &Field) -> Result<(), BrushError> {
        self.apply_with(brush, &Tip::default(), field)
    }

    /// Makes an edit to `field`, of which this is a part and whose cell size it must
    /// [suit](Self::suits) unless the brush erases. An error changes nothing.
    pub fn apply_with(&mut self, brush: Brush, tip: &Tip, field: &Field) -> Result<(), BrushError> {
        brush.check(field.cell_size)?;
        let mut edited = self.clone();
        if edited.tiles.is_empty() {
            edited.cell_size = field.cell_size;
        }
        for disc in Disc::parts(brush, tip, field, edited.cell_size) {
            edited.stroke(brush, tip, &disc, field);
        }
        if edited.tile_count() > MAX_SCULPT_TILES {
            return Err(BrushError::Full);
        }
        *self = edited;
        Ok(())
    }

    /// Thins what would hide or mix with what `brush` puts into another sculpt. Of paint that is all
    /// if this one lies `above` that, and else what was painted on paths.
    pub fn give_way(&mut self, brush: Brush, tip: &Tip, field: &Field, above: bool) {
        let discs = |cell_size| Disc::parts(brush, tip, field, cell_size);
        match brush.tool {
            Tool::Paint { strength, .. } if self.has_paint() => {
                for disc in discs(self.cell_size) {
                    self.thin_paint(&disc, strength, usize::from(!above));
                }
            }
            Tool::Tint { tint, strength } => {
                for disc in discs(self.cell_size) {
                    self.mix_tint(&disc, tint.erased(), strength);
                }
            }
            _ => {}
        }
    }

    fn thin_paint(&mut self, disc: &Disc, strength: f64, first_sublayer: usize) {
        self.each_vertex(disc, false, None, |tile, index, vertex| {
            for sublayer in tile.sublayers_mut().skip(first_sublayer) {
                mix_into(sublayer, index, None, disc.weight(vertex) * strength as f32);
            }
        });
    }

    fn mix_tint(&mut self, disc: &Disc, tint: Tint, strength: f64) {
        self.each_vertex(disc, !tint.erases(), None, |tile, index, vertex| {
            tile.mix_tint(index, tint, disc.weight(vertex) * strength as f32);
        });
    }

    fn stroke(&mut self, brush: Brush, tip: &Tip, disc: &Disc, field: &Field) {
        let (center, vertices, grid) = (disc.center, disc.vertices, Grid::of(disc.vertices));
        let minds_paths = !(brush.erases() || matches!(brush.tool, Tool::Tint { .. }));
        let paving = minds_paths.then(|| field.paving(grid)).flatten();
        let paving = paving.as_ref();
        let is_paved = |vertex| paving.is_some_and(|it| it.paved[vertices.index_of(vertex)]);
        let mut lift = |change: &dyn Fn(I64Vec2) -> f32| {
            self.each_vertex(disc, true, paving, |tile, index, vertex| {
                let sublayer = tile.over.last_mut().filter(|_| is_paved(vertex));
                let plane = &mut sublayer.unwrap_or(&mut tile.under).rise;
                let rise = read(plane, index) + change(vertex);
                write(plane, index, rise.clamp(-MAX_HEIGHT, MAX_HEIGHT));
            });
        };
        let mut lift_by = |gaps: Vec<f32>, share: f64| {
            lift(&|vertex| gaps[vertices.index_of(vertex)] * disc.weight(vertex) * share as f32);
        };
        match brush.tool {
            Tool::Raise { amount } => {
                // The centre seldom is a vertex, and its triangle must still move by `amount`.
                let facet = Facet::under(center);
                let peak = amount as f32 / facet.height(facet.corners().map(|at| disc.fade(at)));
                lift(&|vertex| peak * disc.weight(vertex));
            }
            Tool::Flatten { height, strength } => {
                let mut gaps = field.sample_grid(grid);
                gaps.iter_mut().for_each(|it| *it = height as f32 - *it);
                lift_by(gaps, strength);
            }
            Tool::Smooth { strength } => {
                let reach = (disc.radius / 4.0).ceil() as usize;
                lift_by(landforms::smoothing(field, vertices, reach), strength);
            }
            Tool::Ramp {
                heights, strength, ..
            } => {
                let gaps = landforms::ramping(field, vertices, heights, |it| disc.along(it));
                lift_by(gaps, strength);
            }
            Tool::Terrace { step, strength } => {
                lift_by(landforms::terracing(field, vertices, step), strength);
            }
            Tool::Roughen { amount, size } => {
                lift_by(landforms::bumps(vertices, field.cell_size, size), amount);
            }
            Tool::Erode { strength } => lift_by(rain::erosion(field, vertices, strength), 1.0),
            Tool::Tint { tint, strength } => self.mix_tint(disc, tint, strength),
            Tool::Hole { open } => {
                let inside = brush.radius / self.cell_size;
                let nearest = sculpt::nearest_vertex(center);
                self.each_vertex(disc, open, None, |tile, index, vertex| {
                    let offset = vertex.as_dvec2() - center;
                    // A hole has no half-way, and so no falloff.
                    let weight = match tip.shape {
                        Some(_) => tip.weight(offset, disc.radius, 0.0),
                        None => f32::from(vertex == nearest || offset.length() <= inside),
                    };
                    if weight * disc.slope_weight(vertex) >= 0.5 {
                        write(&mut tile.holes, index, open);
                    }
                });
            }
            Tool::Paint { layer, strength } => {
                let Ok(layer) = u8::try_from(layer) else {
                    return self.thin_paint(disc, strength, 0);
                };
                let slot = self.slot_showing(layer);
                self.each_vertex(disc, true, paving, |tile, index, vertex| {
                    // Paint that lay on a path stays on top when the path has gone.
                    let top = (tile.over.iter_mut()).rfind(|sublayer| {
                        is_paved(vertex) || sublayer.paint.get(index) != UNPAINTED
                    });
                    let amount = disc.weight(vertex) * strength as f32;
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
