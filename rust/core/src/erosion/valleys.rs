//! The floors of rivers and lakes on a level's grid. They are its outlets, so no water has far to go.

use glam::{DVec2, FloatExt};

use super::Eroder;
use super::frame::{Frame, wave};
use crate::math::{Area, Span, smoothstep};
use crate::water::Kind;

/// In cells. The nodes this near a line touch one another all along it.
const LINE: f32 = 0.72;

#[derive(Clone, Copy)]
pub(super) struct Floor {
    /// Infinite where there is none.
    pub height: f32,
    /// The depth of a lake over it. It is dug after the solve, or the land around would sink below
    /// the water.
    pub depth: f32,
    pub flow: f32,
    pub sediment: f32,
}

impl Eroder<'_> {
    /// For the nodes of `span`, which lie at `places` and have `heights` so far.
    pub(super) fn valley_floors(
        &self,
        frame: Frame,
        span: Span,
        places: &[DVec2],
        heights: &[f32],
    ) -> Vec<Floor> {
        let none = Floor {
            height: f32::INFINITY,
            depth: 0.0,
            flow: 0.0,
            sediment: 0.0,
        };
        let mut floors = vec![none; places.len()];
        let (cell, lattice_cell) = (frame.cell as f32, self.erosion.lattice_cell());
        let area = Area::holding(places.iter().copied()).grown(0.3 * lattice_cell + frame.cell);
        for valley in self.valleys(area) {
            let plain = valley
                .stations()
                .iter()
                .fold(0.0, |most, it| it.floodplain.max(most));
            let margin = plain + LINE * cell;
            for node in frame
                .nodes_in(valley.area(margin))
                .within(span)
                .iter()
                .map(|it| span.index_of(it))
            {
                let Some(near) = valley.nearest(places[node], margin) else {
                    continue;
                };
                let (floor, at, aside) =
                    (&mut floors[node], near.at, near.beyond + near.at.half_width);
                if valley.kind == Kind::Lake {
                    let shore = at.half_width * shore_share(places[node] / lattice_cell);
                    if aside <= shore.max(LINE * cell) {
                        let bowl = (aside * aside / (shore * shore) - 1.0).min(3.0);
                        floor.height = floor.height.min(at.level + 0.1 + at.depth * bowl.max(0.0));
                        floor.depth = floor.depth.max(-at.depth * bowl);
                        floor.sediment =
                            floor
                                .sediment
                                .max(smoothstep(1.5 * shore, 0.5 * shore, aside));
                    }
                } else if aside <= at.floodplain + at.half_width.max(LINE * cell) {
                    let past = (near.beyond - at.floodplain).max(0.0);
                    let plain =
                        at.level + 0.6 * at.banks + 0.02 * near.beyond.max(0.0) + 0.15 * past;
                    // A river's mouth builds no land under the sea.
                    let is_sea = heights[node] < self.erosion.sea();
                    let height = if is_sea {
                        heights[node].lerp(plain, at.banks)
                    } else {
                        plain
                    };
                    floor.height = floor.height.min(height);
                    floor.sediment = floor.sediment.max(smoothstep(cell, 0.0, past));
                    floor.flow = floor.flow.max(smoothstep(
                        1.5 * cell,
                        0.5 * cell,
                        at.floodplain + 0.5 * aside,
                    ));
                }
            }
        }
        floors
    }
}

/// How much of its width a lake fills at a place, which is in cells. It makes bays and headlands.
fn shore_share(place: DVec2) -> f32 {
    let bays = |at: DVec2| {
        wave(at.x + 0.4 * wave(0.83 * at.y)) * wave(0.91 * at.y + 0.4 * wave(0.71 * at.x))
    };
    (0.6 + 0.27 * bays(place * 0.7) + 0.14 * bays(place.perp() * 2.1)) as f32
}
