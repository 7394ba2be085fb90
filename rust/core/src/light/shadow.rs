//! The land's shadows, found along lines that run away from the sun.
//!
//! The horizon of each point on a line touches the convex hull of those before it, so one sweep finds
//! them all (Timonen and Westerholm 2010).

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::SIDE;
use super::cascade::{Cascade, between};

/// The radians to each side over which a shadow fades. The sun's own disc would show the texels.
pub const PENUMBRA: f32 = 0.015;
/// Limits to the angle, so that an edge at a crest lies midway between two texels.
const ANGLES: [f32; 2] = [-0.12, 0.12];
/// What a half float holds.
const HIGHEST: f32 = 60_000.0;
const LIT: [f32; 4] = [ANGLES[0], -HIGHEST, 1.0, 0.0];

/// The ground so far along one line. A point is its metres along that, and its height.
struct Sweep {
    /// The slope of the sun's rays.
    slope: f32,
    hull: Vec<Vec2>,
    /// The point whose shadow reaches highest.
    caster: Vec2,
}

impl Sweep {
    fn start(&mut self) {
        self.hull.clear();
        self.caster = Vec2::new(0.0, -1e30);
    }

    fn shadow_height(&self, along: f32) -> f32 {
        self.caster.y - (along - self.caster.x) * self.slope
    }

    /// Goes on to `point`, and gives the first three values of a texel at the height `ground` there.
    #[inline]
    fn pass(&mut self, point: Vec2, ground: f32) -> Vec3 {
        while let [.., before, last] = self.hull[..]
            && (last - before).perp_dot(point - before) >= 0.0
        {
            self.hull.pop();
        }
        let rise = |it: &Vec2| (it.y - ground) / (point.x - it.x);
        let angle = (self.hull.last()).map_or(ANGLES[0], |it| {
            let rise = rise(it);
            (rise - self.slope) / ((1.0 + self.slope * self.slope) * (1.0 + rise * rise)).sqrt()
        });
        let (height, distance) = (self.shadow_height(point.x), point.x - self.caster.x);
        self.hull.push(point);
        if point.y >= height {
            self.caster = point;
        }
        Vec3::new(
            angle.clamp(ANGLES[0], ANGLES[1]),
            height.clamp(-HIGHEST, HIGHEST),
            (distance * PENUMBRA).clamp(0.5, HIGHEST),
        )
    }
}

/// Sets the first three values of each texel. The `coarser` cascades have the ground beyond this one.
pub(super) fn cast(
    cascade: &Cascade,
    coarser: &[Arc<Cascade>],
    sun: Option<Vec3>,
    lift: f32,
    texels: &mut [[f32; 4]],
) {
    let Some(sun) = sun.filter(|it| it.xz().length() > 1e-3) else {
        let is_night = sun.is_some_and(|it| it.y < 0.0);
        return texels.fill(if is_night {
            [ANGLES[1], HIGHEST, 1.0, 0.0]
        } else {
            LIT
        });
    };
    let (toward, slope) = (sun.xz().normalize(), sun.y / sun.xz().length());
    // Lines cross one row in each step, along the axis that they follow most.
    let axis = usize::from(toward.y.abs() > toward.x.abs());
    let drift = -toward[1 - axis] / toward[axis].abs();
    let step = cascade.place.spacing as f32 / toward[axis].abs();
    let row_of = |steps: usize| {
        if toward[axis] > 0.0 {
            SIDE - 1 - steps
        } else {
            steps
        }
    };
    let [row_length, column_length] = if axis == 1 { [SIDE, 1] } else { [1, SIDE] };
    let highest = coarser
        .iter()
        .fold(f32::MIN, |most, it| most.max(it.bounds.high));
    let reach = (highest - cascade.bounds.low) / (slope - 4.0 * PENUMBRA).max(1e-3);

    let mut sweep = Sweep {
        slope,
        hull: Vec::new(),
        caster: Vec2::ZERO,
    };
    let (mut outside, mut last_line) = (Vec::new(), [Vec3::ZERO; SIDE]);
    let spread = (drift * SIDE as f32) as i32;
    for line in (-spread).min(0) - 2..=SIDE as i32 + (-spread).max(0) + 1 {
        sweep.start();
        for (steps, last_line) in last_line.iter_mut().enumerate() {
            // Every line has the same fraction in a row, so two that follow each other span a texel.
            let drifted = drift * steps as f32 + SIDE as f32;
            let (column, way) = (
                line + drifted as i32 - SIDE as i32,
                drifted - (drifted as i32) as f32,
            );
            if !(-1..SIDE as i32).contains(&column) {
                continue;
            }
            let (row, along) = (row_of(steps), steps as f32 * step);
            if sweep.hull.is_empty() {
                let mut entry = Vec2::splat(column as f32 + way);
                entry[axis] = row as f32;
                ground_toward(cascade, coarser, entry, toward, reach, &mut outside);
                for point in outside.drain(..).rev() {
                    sweep.pass(Vec2::new(along - point.x, point.y), point.y);
                }
            }
            let index = |column: i32| {
                row * row_length + column.clamp(0, SIDE as i32 - 1) as usize * column_length
            };
            let [height, crest] = [&*cascade.heights, &cascade.crests].map(|values| {
                let [near, far] = [column, column + 1].map(|it| values[index(it)]);
                near + (far - near) * way - cascade.place.height
            });
            let own = sweep.pass(Vec2::new(along, crest), height + lift);
            let before = std::mem::replace(last_line, own);
            if column >= 0 {
                texels[index(column)] = own.lerp(before, way).extend(0.0).to_array();
            }
        }
    }
}

/// Adds the distance and height of each sample on the way to the sun from a texel at the edge.
fn ground_toward(
    cascade: &Cascade,
    coarser: &[Arc<Cascade>],
    entry: Vec2,
    toward: Vec2,
    reach: f32,
    points: &mut Vec<Vec2>,
) {
    let mut distance = 0.0;
    for outer in coarser {
        let (start, spacing) = (
            outer.texel(cascade.position(entry)),
            outer.place.spacing as f32,
        );
        while distance < reach
            && let Some(height) =
                between(&outer.crests, start + toward * (distance / spacing + 1.0))
        {
            distance += spacing;
            points.push(Vec2::new(distance, height - cascade.place.height));
        }
    }
}
