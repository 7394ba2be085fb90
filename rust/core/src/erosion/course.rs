//! The width and level of a river from one node to the next, and the arms of lakes.

use glam::{I64Vec2, Vec2};

use super::drainage::{Drainage, FULL_CATCHMENT};
use super::meanders::STEP;
use super::{DEEPEST_BED, Eroder};
use crate::math::{Area, ease, smoothstep, unit};
use crate::water::{Kind, Reach, Station};

/// In cells. A river has come down to a lake's level this far from the node that it runs to.
const MOUTH: f32 = 0.33;
/// The half width of a lake at the node where it spills, and `MOUTH` there.
const OUTLET: f32 = 0.28;
const OUTLET_MOUTH: f32 = 0.17;

/// The rivers of a drainage that have at least a catchment.
pub(super) struct Courses<'a> {
    pub eroder: Eroder<'a>,
    pub drainage: &'a Drainage,
    pub least: f32,
}

impl<'a> Courses<'a> {
    pub fn new(eroder: Eroder<'a>, drainage: &'a Drainage, least: f32) -> Self {
        Self {
            eroder,
            drainage,
            least,
        }
    }

    /// The reach that starts at a node.
    pub fn reach(&self, place: I64Vec2) -> Option<Reach> {
        self.course(place, true)
    }

    /// [`Self::reach`] without its meanders, which lie within its floodplain.
    pub fn valley(&self, place: I64Vec2) -> Option<Reach> {
        self.course(place, false)
    }

    /// An area that holds the reach that starts at a node. It costs far less than the reach.
    pub fn area(&self, place: I64Vec2) -> Area {
        let (lattice, cell) = (&self.drainage.lattice, self.eroder.erosion.lattice_cell());
        let node = lattice.span.index_of(place);
        let ends = [node, self.drainage.receiver(node)].map(|it| lattice.position(it) * cell);
        Area::holding(ends).grown(cell)
    }

    fn course(&self, place: I64Vec2, meanders: bool) -> Option<Reach> {
        let (drainage, node) = (self.drainage, self.drainage.lattice.span.index_of(place));
        let (kind, stations) = if drainage.is_lake[node] {
            (Kind::Lake, self.lake_arm(node))
        } else if self.is_river(node) {
            (Kind::River, self.river(node, meanders))
        } else {
            return None;
        };
        let origin = drainage.lattice.position(node) * self.eroder.erosion.lattice_cell();
        let overlap = if kind == Kind::Lake {
            0.0
        } else {
            self.overlap()
        };
        Some(Reach::new(kind, origin, overlap, stations))
    }

    pub(super) fn cell(&self) -> f32 {
        self.eroder.erosion.lattice_cell() as f32
    }

    /// The least half width.
    fn grain(&self) -> f32 {
        self.eroder.grain.clamp(0.5, 6.0)
    }

    /// The ground's triangles reach this far past the edge of a bed.
    fn overlap(&self) -> f32 {
        1.5 * self.grain().max(1.0)
    }

    pub(super) fn bits(&self, node: usize) -> u64 {
        self.eroder
            .erosion
            .bits(4, self.drainage.lattice.place(node))
    }

    pub(super) fn way(&self, from: usize, to: usize) -> Vec2 {
        let lattice = &self.drainage.lattice;
        let cells = (lattice.place(to) - lattice.place(from)).as_vec2();
        cells + (lattice.nodes[to].offset - lattice.nodes[from].offset)
    }

    fn lake_arm(&self, node: usize) -> Vec<Station> {
        let drainage = self.drainage;
        let end = |it: usize| Station {
            position: self.way(node, it) * self.cell(),
            level: drainage.heights[node] as f32,
            // It narrows to where it spills.
            half_width: self.cell()
                * if drainage.is_lake[it] {
                    0.55 + 0.15 * unit(self.bits(it), 4)
                } else {
                    OUTLET
                },
            depth: 3.0 + 5.0 * unit(self.bits(it), 3),
            ..Station::default()
        };
        vec![end(node), end(drainage.receiver(node))]
    }

    /// Hydraulic geometry: width grows with the square root of the discharge.
    pub(super) fn half_width(&self, node: usize) -> f32 {
        let share = self.drainage.catchments[node] / FULL_CATCHMENT;
        (9.0 * (share * self.cell() / 250.0).sqrt()).max(self.grain())
    }

    /// Which points of `line`, the river from `node`, touch another river that starts or ends at `junction`.
    fn touches(&self, node: usize, line: &[Vec2], junction: usize, meanders: bool) -> Vec<bool> {
        let drainage = self.drainage;
        let neighbours = drainage
            .lattice
            .neighbours(junction)
            .map(|it| it.0)
            .into_iter();
        let donors = neighbours.filter(|&it| it != junction && drainage.receiver(it) == junction);
        let mut touches = vec![false; line.len()];
        for other in donors
            .chain([junction])
            .filter(|&it| it != node && self.is_river(it))
        {
            let (theirs, offset) = (
                self.line(other, meanders),
                self.way(node, other) * self.cell(),
            );
            let widths =
                self.half_width(junction) + self.half_width(node).min(self.half_width(other));
            let gap = widths + 2.0 * self.overlap();
            for (touches, &own) in touches.iter_mut().zip(line) {
                let least = theirs
                    .iter()
                    .map(|&it| own.distance_squared(it + offset))
                    .fold(f32::MAX, f32::min);
                *touches |= least < gap * gap + STEP * STEP;
            }
        }
        touches
    }

    fn is_river(&self, node: usize) -> bool {
        let drainage = self.drainage;
        drainage.catchments[node] >= self.least
            && drainage.receiver(node) != node
            && !drainage.is_lake[node]
    }

    fn river(&self, node: usize, meanders: bool) -> Vec<Station> {
        let (drainage, cell) = (self.drainage, self.cell());
        let next = drainage.receiver(node);
        let (from, to) = (self.junction(node, node), self.junction(next, node));
        let (is_main, line) = (to.donor == Some(node), self.line(node, meanders));
        let mut lengths = vec![0.0];
        for pair in line.windows(2) {
            lengths.push(lengths[lengths.len() - 1] + pair[0].distance(pair[1]));
        }
        let (last, end) = (line.len() - 1, line[line.len() - 1]);

        // It is level wherever it touches other water.
        let is_outlet = !drainage.is_lake[next] && !drainage.is_sea(next);
        let opening = if is_outlet { OUTLET_MOUTH } else { MOUTH };
        let mouth = line
            .iter()
            .position(|it| to.is_open && it.distance(end) <= opening * cell);
        let touch = self
            .touches(node, &line, next, meanders)
            .iter()
            .position(|&it| it);
        let parting = self
            .touches(node, &line, node, meanders)
            .iter()
            .rposition(|&it| it);
        let [mouth, touch] =
            [mouth, touch].map(|it| lengths[it.unwrap_or(last)].max(0.15 * lengths[last]));
        // A tributary has come down before it crosses the floodplain, or it would do so on a dyke.
        let plain = if is_main || to.is_open {
            0.0
        } else {
            1.5 * self.floodplain(next)
        };
        let fall_ends = mouth
            .min(touch)
            .min((lengths[last] - plain).max(0.4 * lengths[last]));
        let pool = lengths[parting.unwrap_or(0)].max(if from.is_open { 0.3 * cell } else { 0.0 });
        let fall_starts = pool.min(0.6 * fall_ends);
        let levels = [node, next].map(|it| drainage.heights[it] as f32);
        let slope = (levels[0] - levels[1]) / (fall_ends - fall_starts);

        let ends = [node, if is_main { next } else { node }];
        let widths = ends.map(|it| self.half_width(it));
        let plains = ends.map(|it| self.floodplain(it));
        let is_fed = from.is_open
            || from
                .donor
                .is_some_and(|it| drainage.catchments[it] >= self.least);
        let station = |index: usize| {
            let (position, along) = (line[index], lengths[index]);
            let (share, mix) = (along / lengths[last], |[from, to]: [f32; 2], share: f32| {
                from + (to - from) * share
            });
            let fallen = (along - fall_starts) / (fall_ends - fall_starts);
            let swelling = if is_fed { 1.0 } else { 0.3 + 0.7 * ease(share) };
            // It widens just before the next confluence.
            let half_width =
                (mix(widths, ease(share * share * share)) * swelling).max(self.grain());
            let leaves = if from.is_open {
                smoothstep(0.06, 0.12, position.length() / cell)
            } else {
                1.0
            };
            let arrives = if to.is_open {
                smoothstep(-0.08, -0.03, position.distance(end) / cell - opening)
            } else {
                1.0
            };
            let inside = smoothstep(1.0, 0.3, position.distance(end) / self.half_width(next));
            Station {
                position,
                direction: match index {
                    0 => from.direction,
                    _ if index == last && is_main => to.direction,
                    _ => (line[last.min(index + 1)] - line[index - 1]).normalize_or_zero(),
                },
                level: if fallen < 1.0 {
                    mix(levels, fallen.max(0.0)).max(levels[1])
                } else {
                    levels[1]
                },
                half_width,
                depth: (0.35 + 0.16 * half_width).min(DEEPEST_BED),
                speed: Station::speed_at(slope),
                banks: leaves.min(arrives),
                joined: if is_main || to.is_open { 0.0 } else { inside },
                floodplain: mix(plains, share),
            }
        };
        (0..=last).map(station).collect()
    }
}
