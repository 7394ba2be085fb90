//! The winding line, width and level of a river from one node to the next, and the arms of lakes.

use glam::{I64Vec2, Vec2};

use super::drainage::{Drainage, FULL_CATCHMENT};
use super::frame::wave;
use super::{DEEPEST_BED, Eroder};
use crate::math::{ease, smoothstep, unit};
use crate::water::{Kind, Reach, Station};

/// Metres between stations, at most.
const STEP: f32 = 7.0;
/// In cells. A river has come down to a lake's level this far from the node that it runs to.
const MOUTH: f32 = 0.38;

/// A node, as the rivers that meet there see it.
struct Junction {
    /// In cells, from the start of the reach.
    position: Vec2,
    /// The way in which the main river passes.
    direction: Vec2,
    /// The node that the main river comes from.
    donor: Option<usize>,
    is_in_lake: bool,
}

/// The rivers of a drainage that have at least a catchment.
pub(super) struct Courses<'a> {
    eroder: Eroder<'a>,
    drainage: &'a Drainage,
    least: f32,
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

    /// The same without its meanders, which lie within its floodplain.
    pub fn valley(&self, place: I64Vec2) -> Option<Reach> {
        self.course(place, false)
    }

    fn course(&self, place: I64Vec2, meanders: bool) -> Option<Reach> {
        let (drainage, node) = (self.drainage, self.drainage.lattice.span.index_of(place));
        let (kind, stations) = if drainage.is_lake[node] {
            (Kind::Lake, self.lake_arm(node))
        } else if drainage.catchments[node] >= self.least && drainage.receiver(node) != node {
            (Kind::River, self.river(node, meanders))
        } else {
            return None;
        };
        let origin = drainage.lattice.position(node) * self.eroder.erosion.lattice_cell();
        let overlap = if kind == Kind::Lake {
            0.0
        } else {
            1.5 * self.grain().max(1.0)
        };
        Some(Reach::new(kind, origin, overlap, stations))
    }

    fn cell(&self) -> f32 {
        self.eroder.erosion.lattice_cell() as f32
    }

    /// The least half width.
    fn grain(&self) -> f32 {
        self.eroder.grain.clamp(0.5, 6.0)
    }

    fn bits(&self, node: usize) -> u64 {
        self.eroder
            .erosion
            .bits(4, self.drainage.lattice.place(node))
    }

    fn way(&self, from: usize, to: usize) -> Vec2 {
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
                    0.25
                },
            depth: 3.0 + 5.0 * unit(self.bits(it), 3),
            ..Station::default()
        };
        vec![end(node), end(drainage.receiver(node))]
    }

    fn junction(&self, node: usize, start: usize) -> Junction {
        let drainage = self.drainage;
        let (mut donor, mut is_in_lake) = (None::<usize>, drainage.is_lake[node]);
        for (it, _) in drainage.lattice.neighbours(node) {
            if it != node && drainage.receiver(it) == node {
                let most = donor.map_or(self.least.next_down(), |it| drainage.catchments[it]);
                donor = Some(it)
                    .filter(|&it| drainage.catchments[it] > most)
                    .or(donor);
                is_in_lake |= drainage.is_lake[it];
            }
        }
        let ahead = self.way(node, drainage.receiver(node));
        let behind = donor.map_or(-ahead, |it| self.way(node, it));
        // Corners are cut, which hides the grid.
        let cut = match is_in_lake || drainage.is_sea(node) {
            true => Vec2::ZERO,
            false => ((ahead + behind) * 0.2).clamp_length_max(0.2),
        };
        Junction {
            position: self.way(start, node) + cut,
            direction: match is_in_lake {
                true => ahead.normalize_or_zero(),
                false => {
                    (ahead.normalize_or_zero() - behind.normalize_or_zero()).normalize_or_zero()
                }
            },
            donor,
            is_in_lake,
        }
    }

    /// Hydraulic geometry: width grows with the square root of the discharge.
    fn half_width(&self, node: usize) -> f32 {
        let share = self.drainage.catchments[node] / FULL_CATCHMENT;
        (9.0 * (share * self.cell() / 250.0).sqrt()).max(self.grain())
    }

    /// How gently the river falls at a node, from 0 for a torrent to 1.
    fn calm(&self, node: usize) -> f32 {
        let drainage = self.drainage;
        let fall = drainage.heights[node] - drainage.heights[drainage.receiver(node)];
        smoothstep(0.035, 0.004, fall as f32 / self.cell())
    }

    /// Of meanders, in metres.
    fn wavelength(&self, node: usize) -> f32 {
        (24.0 * self.half_width(node)).max(90.0)
    }

    /// How far they swing to either side.
    fn sweep(&self, node: usize) -> f32 {
        (0.3 * self.wavelength(node)).min(0.16 * self.cell()) * (0.15 + 0.85 * self.calm(node))
    }

    fn river(&self, node: usize, meanders: bool) -> Vec<Station> {
        let (drainage, cell) = (self.drainage, self.cell());
        let next = drainage.receiver(node);
        let (from, to) = (self.junction(node, node), self.junction(next, node));
        let ends_open = to.is_in_lake || drainage.is_sea(next);
        let is_main = to.donor == Some(node) && !ends_open;
        let last = if is_main { next } else { node };
        let widths = [self.half_width(node), self.half_width(last)];
        let mut line = self.line(node, [&from, &to], is_main, meanders);
        line.iter_mut().for_each(|it| *it *= cell);

        let mut lengths = vec![0.0];
        for pair in line.windows(2) {
            lengths.push(lengths[lengths.len() - 1] + pair[0].distance(pair[1]));
        }
        let (length, end) = (lengths[lengths.len() - 1], line[line.len() - 1]);
        let entered = |radius: f32| {
            let inside = line.iter().position(|it| it.distance(end) <= radius);
            lengths[inside.unwrap_or_default()].max(0.3 * length)
        };
        let other_width = self.half_width(next);
        // It is level where it meets other water.
        let fall_starts = if from.is_in_lake {
            (0.3 * cell).min(0.25 * length)
        } else {
            0.0
        };
        let fall_ends = match (ends_open, is_main) {
            (true, _) => entered(MOUTH * cell),
            (false, false) => entered(2.0 * other_width + widths[1]),
            (false, true) => length,
        };
        let levels = [node, next].map(|it| drainage.heights[it] as f32);
        let slope = (levels[0] - levels[1]) / (fall_ends - fall_starts);
        let plains = [node, last].map(|it| self.sweep(it) * (1.0 + 0.5 * self.calm(it)));

        let station = |index: usize| {
            let (position, along) = (line[index], lengths[index]);
            let direction = match index {
                0 => from.direction,
                _ if index + 1 < line.len() => {
                    (line[index + 1] - line[index - 1]).normalize_or_zero()
                }
                _ if is_main => to.direction,
                _ => (position - line[index - 1]).normalize_or_zero(),
            };
            let share = along / length;
            let mix = |[from, to]: [f32; 2], share: f32| from + (to - from) * share;
            let fallen = ((along - fall_starts) / (fall_ends - fall_starts)).clamp(0.0, 1.0);
            let is_spring = from.donor.is_none() && !from.is_in_lake;
            let swelling = if is_spring {
                0.3 + 0.7 * ease(share)
            } else {
                1.0
            };
            // It widens just before the next confluence.
            let half_width =
                (mix(widths, ease(share * share * share)) * swelling).max(self.grain());
            let leaves = if from.is_in_lake {
                smoothstep(0.08, 0.16, along / cell)
            } else {
                1.0
            };
            let arrives = if ends_open {
                1.0 - ease((along - fall_ends) / (0.08 * cell))
            } else {
                1.0
            };
            let joins = !is_main && !ends_open;
            Station {
                position,
                direction,
                level: mix(levels, fallen).clamp(levels[1], levels[0]),
                half_width,
                depth: (0.35 + 0.16 * half_width).min(DEEPEST_BED),
                speed: Station::speed_at(slope),
                banks: leaves.min(arrives),
                joined: if joins {
                    smoothstep(other_width, 0.3 * other_width, position.distance(end))
                } else {
                    0.0
                },
                floodplain: mix(plains, share),
            }
        };
        (0..line.len()).map(station).collect()
    }

    /// A cubic curve through both junctions, with meanders laid across it. In cells.
    fn line(
        &self,
        node: usize,
        [from, to]: [&Junction; 2],
        is_main: bool,
        meanders: bool,
    ) -> Vec<Vec2> {
        let (chord, cell, bits) = (to.position - from.position, self.cell(), self.bits(node));
        let length = chord.length();
        let arrival = if is_main {
            to.direction * length
        } else {
            chord
        };
        let handles = [
            from.position + from.direction * length / 3.0,
            to.position - arrival / 3.0,
        ];
        let waves = length * cell / (self.wavelength(node) * (0.7 + 0.9 * unit(bits, 0)));
        let (sweep, count) = match meanders {
            true => (
                self.sweep(node) / cell * (0.4 + 0.6 * unit(bits, 1)),
                1.3 * length * cell / STEP,
            ),
            false => (0.0, 0.0),
        };
        let count = count.ceil().clamp(8.0, 256.0) as usize;
        let point = |index: usize| {
            let t = index as f32 / count as f32;
            let mix = |from: Vec2, to: Vec2| from + (to - from) * t;
            let middle = mix(handles[0], handles[1]);
            let (a, b) = (
                mix(mix(from.position, handles[0]), middle),
                mix(middle, mix(handles[1], to.position)),
            );
            let turns = t * waves + unit(bits, 2) + 0.6 * (unit(bits, 3) - 0.5) * t * t;
            let envelope = ease(3.0 * t) * ease(3.0 - 3.0 * t);
            let aside = sweep * envelope * wave(turns.into()) as f32;
            mix(a, b) + (b - a).normalize_or_zero().perp() * aside
        };
        (0..=count).map(point).collect()
    }
}
