//! The line of a river from one node to the next, as seen from above.

use glam::Vec2;

use super::course::Courses;
use super::frame::wave;
use crate::math::{ease, smoothstep, unit};

/// Metres between stations, at most.
pub(super) const STEP: f32 = 7.0;

/// A node, as the rivers that meet there see it.
pub(super) struct Junction {
    /// In cells, from the start of the reach.
    pub position: Vec2,
    /// The way in which the main river passes.
    pub direction: Vec2,
    /// The node that the main river comes from. None does in open water.
    pub donor: Option<usize>,
    /// Whether it lies in a lake or the sea.
    pub is_open: bool,
}

impl Courses<'_> {
    pub(super) fn junction(&self, node: usize, start: usize) -> Junction {
        let drainage = self.drainage;
        // Dry valleys count, so that a river rises on the floor of one.
        let least = self.least.min(self.eroder.least_valley());
        let (mut donor, mut is_in_lake) = (None::<usize>, drainage.is_lake[node]);
        for (it, _) in drainage.lattice.neighbours(node) {
            if it != node && drainage.receiver(it) == node {
                let most = donor.map_or(least.next_down(), |it| drainage.catchments[it]);
                donor = Some(it)
                    .filter(|&it| drainage.catchments[it] > most)
                    .or(donor);
                is_in_lake |= drainage.is_lake[it];
            }
        }
        let is_open = is_in_lake || drainage.is_sea(node);
        let ahead = self.way(node, drainage.receiver(node));
        let behind = donor.map_or(-ahead, |it| self.way(node, it));
        // Corners are cut, which hides the grid.
        let cut = match is_open {
            true => Vec2::ZERO,
            false => ((ahead + behind) * 0.2).clamp_length_max(0.2),
        };
        Junction {
            position: self.way(start, node) + cut,
            direction: match is_open {
                true => ahead.normalize_or_zero(),
                // Calm rivers swing through a junction, so that their bends go on from reach to reach.
                false => {
                    let swing = (0.5 + 1.3 * self.calm(node)) * (unit(self.bits(node), 4) - 0.5);
                    let passing = ahead.normalize_or_zero() - behind.normalize_or_zero();
                    (passing + passing.perp() * swing).normalize_or_zero()
                }
            },
            donor: donor.filter(|_| !is_open),
            is_open,
        }
    }

    /// How gently the river falls at a node, from 0 for a torrent to 1.
    fn calm(&self, node: usize) -> f32 {
        let drainage = self.drainage;
        let fall = drainage.heights[node] - drainage.heights[drainage.receiver(node)];
        smoothstep(0.05, 0.006, fall as f32 / self.cell())
    }

    /// The wavelength of meanders, in metres.
    fn wavelength(&self, node: usize) -> f32 {
        (19.0 * self.half_width(node)).max(70.0)
    }

    /// How far they swing to either side.
    fn sweep(&self, node: usize) -> f32 {
        (0.24 * self.wavelength(node)).min(0.16 * self.cell()) * (0.25 + 0.75 * self.calm(node))
    }

    pub(super) fn floodplain(&self, node: usize) -> f32 {
        self.sweep(node) * (1.0 + 0.5 * self.calm(node))
    }

    /// A cubic curve through both junctions, with meanders laid across it. In metres from the node.
    pub(super) fn line(&self, node: usize, meanders: bool) -> Vec<Vec2> {
        let (from, to) = (
            self.junction(node, node),
            self.junction(self.drainage.receiver(node), node),
        );
        let (chord, cell, bits) = (to.position - from.position, self.cell(), self.bits(node));
        let length = chord.length();
        let arrival = if to.donor == Some(node) {
            to.direction * length
        } else {
            chord
        };
        let handles = [
            from.position + from.direction * length / 3.0,
            to.position - arrival / 3.0,
        ];
        let waves = length * cell / (self.wavelength(node) * (0.85 + 0.6 * unit(bits, 0)));
        let (sweep, count) = match meanders {
            true => (
                self.sweep(node) / cell * (0.55 + 0.45 * unit(bits, 1)),
                1.3 * length * cell / STEP,
            ),
            false => (0.0, 0.0),
        };
        let count = count.ceil().clamp(6.0, 256.0) as usize;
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
            (mix(a, b) + (b - a).normalize_or_zero().perp() * aside) * cell
        };
        (0..=count).map(point).collect()
    }
}
