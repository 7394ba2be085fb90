//! The land on a grid, in those tiles that a search may need.

use glam::{DVec2, DVec3, I64Vec2, Vec2, Vec3Swizzles};
use rayon::prelude::*;

use super::road::Spot;
use super::{Land, Road};
use crate::field::{Field, Grid};
use crate::math::{Area, Span, split};
use crate::water::Kind;

/// Nodes along a tile.
const SIDE: i64 = 16;
const TILE: usize = (SIDE * SIDE) as usize;
/// Roads cut through whatever erosion makes that is smaller than this, in metres.
const SMALLEST_FORM: f64 = 16.0;
/// Land that is less high above water than this counts as its shore, in metres.
const MARSH: f32 = 0.7;
/// The toll where a shoulder would reach an obstacle, and where an earlier search has failed.
const VERGE_TOLL: f32 = 3.0;
const AVOIDED_TOLL: f32 = 30.0;

#[derive(Clone, Copy)]
struct Node {
    height: f32,
    gradient: Vec2,
    /// Also on a ridge, where the gradient is 0.
    slope: f32,
    /// Infinite where no road can be.
    toll: f32,
}

/// A round piece of what a road keeps away from.
struct Obstacle {
    center: DVec2,
    radius: f64,
    /// False for what is only dear: another road, or land so low that there may be puddles.
    is_barrier: bool,
}

pub struct Survey {
    /// Metres between nodes.
    pub pitch: f64,
    tiles: Span,
    /// For each of those, the index of its first node. Those that are left out share the first tile.
    starts: Vec<u32>,
    /// The key of each tile but that first.
    keys: Vec<I64Vec2>,
    nodes: Vec<Node>,
}

impl Survey {
    /// A survey of all that lies within `detour` metres of the line between the ends.
    pub fn coarse(land: &Land, road: Road, pitch: f64, ends: [DVec2; 2], detour: f64) -> Self {
        let line = Vec::from_iter((0..=8).map(|at| ends[0].lerp(ends[1], f64::from(at) / 8.0)));
        Self::new(land, pitch, &line, detour, [0.0, road.width / 2.0])
    }

    /// A survey of all that lies within `room` metres of `line`.
    pub fn fine(land: &Land, road: Road, line: &[DVec3], room: f64) -> Self {
        let line = Vec::from_iter(line.iter().map(|it| it.xz()));
        let length: f64 = line.windows(2).map(|it| it[0].distance(it[1])).sum();
        let pitch = (length / 400.0).clamp(0.3 * road.step(), road.step());
        Self::new(
            land,
            pitch,
            &line,
            room,
            [road.width / 2.0, road.clearance() / 2.0],
        )
    }

    /// A road's middle must keep the first of `margins` from obstacles, and should keep the second.
    fn new(land: &Land, pitch: f64, line: &[DVec2], room: f64, margins: [f64; 2]) -> Self {
        let side = SIDE as f64 * pitch;
        let tiles = Area::holding(line.iter().copied())
            .grown(room)
            .squares(side);
        let (mut starts, mut keys) = (vec![0; tiles.count() as usize], Vec::new());
        for &place in line {
            for key in Area::around(place, room).squares(side).iter() {
                let (area, start) = (Area::square(key, side), &mut starts[tiles.index_of(key)]);
                if *start == 0 && place.clamp(area.min, area.max).distance(place) <= room {
                    keys.push(key);
                    *start = (keys.len() * TILE) as u32;
                }
            }
        }
        let stride = (pitch.max(SMALLEST_FORM) / land.field.cell_size) as i64;
        let likeness = land.bare.for_stride(stride);
        let sampled: Vec<_> = (keys
            .par_iter()
            .map(|&key| sample(&land.field, &likeness, pitch, key)))
        .collect();
        let heights = sampled.iter().flat_map(|it| it.0.iter().copied());
        let heights = [f32::NAN; TILE].into_iter().chain(heights);
        let node = |height| Node {
            height,
            gradient: Vec2::ZERO,
            slope: 0.0,
            toll: f32::INFINITY,
        };
        let mut survey = Self {
            pitch,
            tiles,
            starts,
            keys,
            nodes: heights.map(node).collect(),
        };
        (TILE..survey.count()).for_each(|index| survey.measure(index));
        // No step between two open nodes can cross an obstacle.
        let [least, wanted] = margins.map(|it| it + 0.71 * pitch);
        for &Obstacle {
            center,
            radius,
            is_barrier,
        } in sampled.iter().flat_map(|it| &it.1)
        {
            survey.each_near(center, radius + wanted, |node, distance| {
                let is_closed = is_barrier && distance < radius + least;
                node.toll = node
                    .toll
                    .max(if is_closed { f32::INFINITY } else { VERGE_TOLL });
            });
        }
        survey
    }

    /// Opens a node, unless it lies at the survey's edge.
    fn measure(&mut self, index: usize) {
        let node = self.place(index);
        let height = |node: I64Vec2| self.nodes[self.index(node)].height;
        // Each side by itself, or a sharp ridge would count as level.
        let rises = I64Vec2::AXES.map(|way| [way, -way].map(|it| height(node + it) - height(node)));
        let squared: f32 = rises.as_flattened().iter().map(|it| it * it).sum();
        let slope = (squared / 2.0).sqrt() / self.pitch as f32;
        if slope.is_finite() {
            let gradient = Vec2::from(rises.map(|it| (it[0] - it[1]) / (2.0 * self.pitch as f32)));
            self.nodes[index] = Node {
                gradient,
                slope,
                toll: 1.0 + slope * slope,
                ..self.nodes[index]
            };
        }
    }

    fn each_near(&mut self, center: DVec2, reach: f64, change: impl Fn(&mut Node, f64)) {
        for node in Area::around(center, reach).vertices(self.pitch).iter() {
            let (distance, index) = (self.position(node).distance(center), self.index(node));
            if distance <= reach {
                change(&mut self.nodes[index], distance);
            }
        }
    }

    /// Makes the land around a place dear.
    pub fn avoid(&mut self, place: DVec2) {
        self.each_near(place, 3.0 * self.pitch, |node, _| node.toll += AVOIDED_TOLL);
    }

    /// One more than the highest [`Self::index`].
    pub fn count(&self) -> usize {
        self.nodes.len()
    }

    #[inline]
    pub fn index(&self, node: I64Vec2) -> usize {
        let (key, inside) = (node >> SIDE.ilog2(), node & (SIDE - 1));
        match self.tiles.contains(key) {
            true => {
                self.starts[self.tiles.index_of(key)] as usize
                    + (inside.y * SIDE + inside.x) as usize
            }
            false => 0,
        }
    }

    /// The node that has an index.
    #[inline]
    pub fn place(&self, index: usize) -> I64Vec2 {
        let inside = (index % TILE) as i64;
        self.keys[index / TILE - 1] * SIDE + I64Vec2::new(inside % SIDE, inside / SIDE)
    }

    #[inline]
    pub fn gradient(&self, index: usize) -> Vec2 {
        self.nodes[index].gradient
    }

    #[inline]
    pub fn position(&self, node: I64Vec2) -> DVec2 {
        node.as_dvec2() * self.pitch
    }

    /// The node with an index. Its toll is infinite if it is closed.
    #[inline]
    pub fn node(&self, index: usize) -> Spot {
        let Node {
            height,
            slope,
            toll,
            ..
        } = self.nodes[index];
        Spot {
            height: height.into(),
            slope: slope.into(),
            toll: toll.into(),
        }
    }

    /// The indices of the four nodes around a place, and their weights.
    #[inline]
    pub fn around(&self, place: DVec2) -> [(usize, f64); 4] {
        let ((x, u), (z, v)) = (split(place.x / self.pitch), split(place.y / self.pitch));
        let index = |right: i64, down: i64| self.index(I64Vec2::new(x + right, z + down));
        [
            (index(0, 0), (1.0 - u) * (1.0 - v)),
            (index(1, 0), u * (1.0 - v)),
            (index(0, 1), (1.0 - u) * v),
            (index(1, 1), u * v),
        ]
    }

    /// The land between the nodes [`Self::around`] a place. The toll is that of the nearest.
    #[inline]
    pub fn between(&self, around: [(usize, f64); 4]) -> Spot {
        let nearest = around
            .iter()
            .fold(around[0], |best, it| if it.1 > best.1 { *it } else { best });
        let height = |&(index, weight): &(usize, f64)| f64::from(self.nodes[index].height) * weight;
        Spot {
            height: around.iter().map(height).sum(),
            ..self.node(nearest.0)
        }
    }

    /// The land at `to`, if a road can come there from `from`, which is at most a few nodes away.
    /// Near one of the `ends` it may go where the nodes are closed, if the land itself is clear.
    #[inline]
    pub fn arrive(
        &self,
        land: &Land,
        road: Road,
        ends: [DVec2; 2],
        [from, to]: [DVec2; 2],
    ) -> Option<Spot> {
        let spot = self.between(self.around(to));
        let checks = (from.distance(to) / self.pitch) as i32 + 1;
        let is_open = |at: i32| {
            let node = from.lerp(to, f64::from(at) / f64::from(checks)) / self.pitch + 0.5;
            self.nodes[self.index(I64Vec2::new(split(node.x).0, split(node.y).0))]
                .toll
                .is_finite()
        };
        if spot.height.is_nan() {
            None
        } else if spot.toll.is_finite() && (0..checks).all(is_open) {
            Some(spot)
        } else {
            let toll = 2.0 * f64::from(VERGE_TOLL);
            (road.is_approach(to, ends) && land.is_clear(from, to)).then_some(Spot { toll, ..spot })
        }
    }
}

/// The heights of a tile's nodes, and the obstacles in it.
fn sample(field: &Field, likeness: &Field, pitch: f64, key: I64Vec2) -> (Vec<f32>, Vec<Obstacle>) {
    let grid = Grid::of(Span::group(key, SIDE));
    let ((xs, zs), area) = (
        grid.positions(pitch),
        Area::square(key, SIDE as f64 * pitch),
    );
    let mut heights = vec![0.0; TILE];
    likeness.sample(&xs, &zs, &mut heights);

    let places = Vec::from_iter(xs.iter().zip(&zs).map(|(&x, &z)| DVec2::new(x, z)));
    let mut surfaces = [None; TILE];
    field.water_surfaces(&xs, &zs, &mut surfaces);
    let pond = |at: usize| {
        let (above, center, radius) = (heights[at] - surfaces[at]?.level, places[at], 0.25 * pitch);
        (above < MARSH).then_some(Obstacle {
            center,
            radius,
            is_barrier: above < 0.0,
        })
    };
    let mut obstacles = Vec::from_iter((0..TILE).filter_map(pond));
    let roads = field
        .edits
        .paths
        .road_heights(&places, 0.5 * pitch, &[])
        .into_iter()
        .zip(&places);
    let beside = |(road, &center): (Option<f64>, &DVec2)| {
        road.map(|_| Obstacle {
            center,
            radius: 0.0,
            is_barrier: false,
        })
    };
    obstacles.extend(roads.filter_map(beside));

    // Rivers and holes may lie between the nodes.
    for (reach, _) in field.reaches(area) {
        for pair in reach.stations().windows(2) {
            let (from, to) = (reach.position(&pair[0]), reach.position(&pair[1]));
            // Only the middle of a lake's arm is sure to be wet.
            let half_width = if reach.kind == Kind::River {
                pair[0].half_width
            } else {
                0.0
            };
            let count = (4.0 * from.distance(to) / pitch).ceil().max(1.0);
            let centers = (0..count as usize).map(|at| from.lerp(to, at as f64 / count));
            let radius = f64::from(half_width) + 0.02 * pitch;
            obstacles.extend(centers.filter(|&it| area.has(it)).map(|center| Obstacle {
                center,
                radius,
                is_barrier: true,
            }));
        }
    }
    if field.may_have_holes_in(area) {
        let side = pitch / 2.0;
        for square in Span::group(key, 2 * SIDE)
            .iter()
            .map(|it| Area::square(it, side))
        {
            if field
                .holes(Grid::of(square.squares(field.cell_size)))
                .is_some()
            {
                let center = square.min.midpoint(square.max);
                obstacles.push(Obstacle {
                    center,
                    radius: 0.5 * side + field.cell_size,
                    is_barrier: true,
                });
            }
        }
    }
    (heights, obstacles)
}
