//! Plants as a MultiMesh holds them.

use glam::{Affine3A, DVec3, Mat3, Vec2, Vec2Swizzles, Vec3};

use super::fade::WHOLE;
use super::{Form, Format, Plant, Subject};
use crate::math::smoothstep;
use crate::orthographic::Eye;

/// Plants are switched on in this many steps, as each change has the server update the instance.
const STEPS: usize = 8;
/// The size of a plant at `distance`, from 1 to 0.
pub fn growth(distance: f32, vanishes_at: f32) -> f32 {
    smoothstep(vanishes_at, vanishes_at * WHOLE, distance)
}

/// Plants in one form, those seen from farthest first.
pub struct Batch {
    pub form: usize,
    pub format: Format,
    /// The positions in `buffer`, `low` and `high` are relative to this.
    pub anchor: DVec3,
    pub low: Vec3,
    pub high: Vec3,
    /// The greatest scale and lean of a plant.
    largest: f32,
    lean: f32,
    /// Whether X is negated in `buffer`. The renderer turns faces over for a whole batch only.
    pub is_mirrored: bool,
    pub count: usize,
    /// The distance at which each plant of a plain batch vanishes, in metres.
    pub vanishing: Vec<f32>,
    /// Where the first plant of each step vanishes. Searching `vanishing` would miss the cache.
    steps: [f32; STEPS],
    /// Padded to one of few sizes, so that MultiMeshes can be used again.
    pub buffer: Vec<f32>,
}

impl Batch {
    /// The batches of a form for plants that are sorted by rank. `vanishing` is each rank's share of `radius`.
    pub(super) fn of(
        (index, form): (usize, &Form),
        plants: Vec<&Plant>,
        vanishing: &[f32],
        radius: f32,
    ) -> impl Iterator<Item = Self> {
        let flip = form.offset().matrix3.determinant();
        let turns_over = matches!(form.subject, Subject::Part { .. });
        let (mirrored, others): (Vec<&Plant>, _) =
            (plants.into_iter()).partition(|it| turns_over && it.basis.determinant() * flip < 0.0);
        let groups = [(false, others), (true, mirrored)].into_iter();
        groups
            .filter(|it| !it.1.is_empty())
            .map(move |(is_mirrored, plants)| {
                let mut batch = Self {
                    form: index,
                    format: form.format,
                    // Whole metres stay exact in the engine's f32 far from the origin.
                    anchor: plants[0].position.round(),
                    low: Vec3::MAX,
                    high: Vec3::MIN,
                    largest: 0.0,
                    lean: 0.0,
                    is_mirrored,
                    count: plants.len(),
                    vanishing: Vec::new(),
                    steps: [0.0; STEPS],
                    buffer: Vec::new(),
                };
                let step = (plants.len().next_power_of_two() / 8).max(16);
                let floats = plants.len().next_multiple_of(step) * form.format.floats();
                batch.buffer.reserve_exact(floats);
                let share = |plant: &Plant| vanishing[usize::from(plant.rank)];
                plants
                    .iter()
                    .for_each(|it| batch.push(form, it, share(it), radius));
                let firsts = plants.iter().step_by(plants.len().div_ceil(STEPS));
                (batch.steps.iter_mut().zip(firsts))
                    .for_each(|(step, it)| *step = share(it) * radius);
                batch.buffer.resize(floats, 0.0);
                batch
            })
    }

    #[inline]
    fn push(&mut self, form: &Form, plant: &Plant, vanishing: f32, radius: f32) {
        let at = (plant.position - self.anchor).as_vec3();
        (self.low, self.high) = (self.low.min(at), self.high.max(at));
        (self.largest, self.lean) = (self.largest.max(plant.scale), self.lean.max(plant.lean));
        let (whole, offset) = match &form.subject {
            Subject::Part { offset, .. } => (plant.layer, *offset),
            Subject::Impostors(layers) => {
                let (layer, upright) = layers[usize::from(plant.kind)].unwrap_or_default();
                (layer, Affine3A::from_mat3(upright))
            }
        };
        let place = Affine3A::from_mat3_translation(plant.basis, at) * offset;
        for (axis, sign) in self.mirror().to_array().into_iter().enumerate() {
            let row = place.matrix3.row(axis).extend(place.translation[axis]);
            self.buffer.extend((row * sign).to_array());
        }
        match form.format {
            Format::Plain => return self.vanishing.push(vanishing * radius),
            Format::Colored => self.buffer.extend([1.0; 4]),
            Format::Custom | Format::Card => {}
        }
        // Clear of the next whole number, as Compatibility keeps only 16 bits of each.
        let packed = f32::from(whole) + 0.95 * plant.random;
        self.buffer
            .extend([vanishing, packed, plant.normal.x, plant.normal.z]);
    }

    /// The corners of its instance's box. An upright copy at scale 1 reaches `reach.x` sideways, and
    /// `reach.y` up or down.
    pub fn bounds(&self, reach: Vec2) -> [Vec3; 2] {
        let leaning = (reach + reach.yx() * self.lean).min(Vec2::splat(reach.length()));
        let reach = leaning.xyx() * self.largest + 0.01;
        [self.low - reach, self.high + reach].map(|it| it * self.mirror())
    }

    /// The scale that its instance needs.
    pub fn mirror(&self) -> Vec3 {
        Vec3::ONE.with_x(if self.is_mirrored { -1.0 } else { 1.0 })
    }

    /// The distance from `viewer`, relative to the anchor, that no plant is nearer than.
    pub fn nearest(&self, viewer: impl Into<Eye>) -> f32 {
        let (viewer, low, high) = (viewer.into(), self.low, self.high);
        viewer.distance(viewer.position.clamp(low, high) - viewer.position)
    }

    pub fn farthest(&self, viewer: Eye) -> f32 {
        let [low, high] = [self.low, self.high].map(|it| (it - viewer.position).abs());
        viewer.distance(low.max(high))
    }

    /// The most that any plant's distance differs between two viewers, or a little more.
    pub fn shift(&self, one: Eye, other: Eye) -> f32 {
        let moved = one.position.distance(other.position);
        match (one.spread, other.spread) {
            (None, None) => moved,
            (Some(a), Some(b)) => {
                let is_inside =
                    self.farthest(one) == a.distance && self.farthest(other) == b.distance;
                let edge = moved + (a.radius - b.radius).abs();
                (a.distance - b.distance).abs() + if is_inside { 0.0 } else { edge }
            }
            _ => f32::INFINITY,
        }
    }

    /// How many plants, from the first, must be drawn for all that can show at `distance`.
    pub fn showing(&self, distance: f32) -> usize {
        let all = self.count;
        let steps = self.steps.iter().filter(|&&far| far > distance).count();
        (steps * all.div_ceil(STEPS)).min(all)
    }

    /// Whether no plant has begun to shrink, or is out of the form's range.
    pub fn is_whole(&self, form: &Form, viewer: Eye) -> bool {
        let soonest = self.vanishing.last().copied().unwrap_or_default();
        self.farthest(viewer) <= form.range[1].min(soonest * WHOLE)
            && self.nearest(viewer) >= form.range[0]
    }

    /// Scales a copy of a `Plain` buffer as `viewer` should see it. Unless it `fades`, plants in
    /// range stay whole.
    pub fn shrink(&self, form: &Form, viewer: Eye, fades: bool, buffer: &mut [f32]) {
        let origin = form.origin();
        for (rows, &far) in buffer.chunks_exact_mut(12).zip(&self.vanishing) {
            let basis = Mat3::from_cols_array(&[0, 4, 8, 1, 5, 9, 2, 6, 10].map(|at| rows[at]));
            let to_root = basis * origin;
            let root = Vec3::new(rows[3], rows[7], rows[11]) + to_root;
            let distance = viewer.distance(root * self.mirror() - viewer.position);
            let size = match (form.range[0]..form.range[1]).contains(&distance) {
                true if fades => growth(distance, far),
                shows => f32::from(shows),
            };
            for (axis, row) in rows.chunks_exact_mut(4).enumerate() {
                row[..3].iter_mut().for_each(|it| *it *= size);
                row[3] += to_root[axis] * (1.0 - size);
            }
        }
    }
}
