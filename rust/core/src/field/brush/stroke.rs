//! What each tool does to the tiles of a sculpt.

use glam::I64Vec2;

use super::disc::Disc;
use super::{Brush, BrushError, Tip, Tool, landforms, rain};
use crate::field::sculpt::paint::{self, UNPAINTED};
use crate::field::sculpt::paving::Paving;
use crate::field::sculpt::tile::{SIDE, Sublayer, Tile, index_in_tile, read, vertices_of, write};
use crate::field::sculpt::{MAX_SCULPT_TILES, Sculpt, nearest_vertex};
use crate::field::surface::Facet;
use crate::field::{Field, Grid, MAX_HEIGHT, Tint};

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

    /// Thins the paint and tint that would hide what `brush` puts into another sculpt. If this sculpt
    /// lies `above` that one, all of its paint is thinned, and otherwise only its paint on paths.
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
                let nearest = nearest_vertex(center);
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
