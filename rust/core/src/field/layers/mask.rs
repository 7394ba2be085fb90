//! How much a layer, a kind of ground or a plant counts at each place, from 0 to 1.

use super::site::Site;
use super::stack::{Below, Samples, Stack};
use crate::erosion::MAX_WATER_DISTANCE;
use crate::field::{BATCH, Field, Layer, Source};
use crate::math::ease;
use crate::memo::Version;

/// Ground that is flatter than this many degrees faces less and less in any direction.
const FACELESS_SLOPE: f32 = 3.0;

/// Metres to each side over which the slope is measured that tells how far a lake or the sea is.
const SHORE_RADIUS: f64 = 4.0;

/// The most metres by which shelter makes ground count as higher, or exposure as lower.
pub const MAX_SHELTER: f32 = 150.0;

/// Metres to each side over which hollows are found that suit a snow line.
pub const SNOW_RADIUS: f64 = 24.0;

/// The heights over flat ground of the layers that masks have measured at one site.
type Measured<'a> = Vec<(&'a Layer, Vec<f32>)>;

/// What a mask measures. A radius is in metres, and is rounded to one or more whole cells.
#[derive(Clone, Debug, PartialEq)]
pub enum Measure {
    Height,
    /// In degrees.
    Slope {
        radius: f64,
    },
    /// One over the radius of the dome that fits the ground. It is below zero in a hollow.
    Curvature {
        radius: f64,
    },
    /// The compass bearing of the way down: 0 toward -Z and 90 toward +X.
    Facing {
        radius: f64,
    },
    /// Its height over flat ground.
    Layer(Layer),
    /// How much water runs over it, from 0 to 1.
    Flow,
    /// How deeply erosion has buried it, from 0 to 1.
    Sediment,
    /// In metres, up to [`MAX_WATER_DISTANCE`].
    WaterDistance {
        counts_sea: bool,
    },
    /// The height as snow feels it: greater in hollows and on slopes that face -Z.
    SnowHeight {
        radius: f64,
    },
    /// The share of the field's biome with this index.
    Biome(usize),
    /// Another mask, over the ground that so many of the field's layers make.
    Below(usize, Box<Mask>),
    /// Another mask, over the ground that a group makes.
    InGroup(Stack, Box<Mask>),
}

/// The values that count. Each border lies in the middle of a fade that is `softness` wide.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Band {
    /// Infinite where it is open.
    pub min: f32,
    pub max: f32,
    pub softness: f32,
    pub invert: bool,
}

#[derive(Clone, Debug, PartialEq)]
struct Factor {
    measure: Measure,
    /// `None` takes the value itself as the weight.
    band: Option<Band>,
}

/// A product of factors.
#[derive(Clone, Debug, PartialEq)]
pub struct Mask(Vec<Factor>, Version);

impl Band {
    pub fn between(min: f32, max: f32, softness: f32) -> Self {
        Self {
            min,
            max,
            softness,
            invert: false,
        }
    }

    /// For a value that lies this far inside the nearest border.
    #[inline]
    fn weight(self, inside: f32) -> f32 {
        match self.softness > 0.0 {
            true => ease(0.5 + inside / self.softness),
            false => f32::from(inside >= 0.0),
        }
    }

    #[inline]
    fn along_line(self, value: f32) -> f32 {
        self.weight((value - self.min).min(self.max - value))
    }

    /// Clockwise from `min` to `max`, where an open end is north.
    fn around_circle(self, bearing: f32) -> f32 {
        let closed = |limit: f32, north: f32| if limit.is_finite() { limit } else { north };
        let (from, to) = (closed(self.min, 0.0), closed(self.max, 360.0));
        if to - from >= 360.0 {
            return 1.0;
        }
        let half = (to - from).rem_euclid(360.0) / 2.0;
        let off_middle = (bearing - from - half + 180.0).rem_euclid(360.0) - 180.0;
        self.weight(half - off_middle.abs())
    }
}

impl Measure {
    /// Cells from a point to the neighbours that it reads.
    fn radius(&self, cell_size: f64) -> Option<i64> {
        let radius = match *self {
            Self::Slope { radius }
            | Self::Curvature { radius }
            | Self::Facing { radius }
            | Self::SnowHeight { radius } => radius,
            Self::WaterDistance { .. } => SHORE_RADIUS,
            Self::Height
            | Self::Layer(_)
            | Self::Flow
            | Self::Sediment
            | Self::Biome(_)
            | Self::Below(..)
            | Self::InGroup(..) => {
                return None;
            }
        };
        Some(((radius / cell_size + 0.5) as i64).max(1))
    }
}

fn slope_degrees([x, z]: [f32; 2]) -> f32 {
    libm::atanf((x * x + z * z).sqrt()).to_degrees()
}

/// Shelter takes four more samples, so it is found only where it can matter to `band`.
fn snow_heights(site: &Site, radius: i64, band: Band, out: &mut [f32]) {
    let heights = site.heights();
    out.copy_from_slice(heights);
    let reach = MAX_SHELTER + band.softness / 2.0;
    let is_near = |at: usize| {
        [band.min, band.max]
            .iter()
            .any(|it| (heights[at] - it).abs() <= reach)
    };
    // From afar, the hollows that count are those that can be seen.
    let radius = radius.max((site.layers().spacing.min(1000.0) / site.cell_size()) as i64);
    site.part(is_near, |points, part| {
        let [north, bends] = &mut [(); 2].map(|_| vec![0.0; points.len()]);
        part.map_gradients(radius, north, |[_, z]| (z / 0.6).clamp(-1.0, 1.0));
        part.curvatures(radius, bends);
        let metres = (radius as f64 * site.cell_size()) as f32;
        for ((&at, north), bend) in points.iter().zip(north).zip(bends) {
            out[at] += MAX_SHELTER * (0.4 * *north - 0.6 * (6.0 * *bend * metres).clamp(-1.0, 1.0));
        }
    });
}

impl Factor {
    /// The metres beyond which water makes no difference to it.
    fn water_reach(&self) -> f32 {
        let (Measure::WaterDistance { .. }, Some(band)) = (&self.measure, self.band) else {
            return 0.0;
        };
        let limits = [band.min, band.max].into_iter().filter(|it| it.is_finite());
        (limits.fold(0.0, f32::max) + band.softness / 2.0 + 0.5).min(MAX_WATER_DISTANCE)
    }

    fn weights<'a>(&'a self, site: &Site, measured: Option<&mut Measured<'a>>, out: &mut [f32]) {
        let radius = self.measure.radius(site.cell_size()).unwrap_or_default();
        match &self.measure {
            Measure::Height => out.copy_from_slice(site.heights()),
            Measure::Layer(layer) => {
                let mut known = measured.iter().flat_map(|it| it.iter());
                if let Some((_, values)) = known.find(|it| it.0 == layer) {
                    out.copy_from_slice(values);
                } else {
                    layer.over_flat_ground(site, out);
                    measured
                        .into_iter()
                        .for_each(|it| it.push((layer, out.to_vec())));
                }
            }
            Measure::SnowHeight { .. } => {
                snow_heights(site, radius, self.band.expect("it was made with one"), out)
            }
            &Measure::Biome(own) => {
                out.fill(0.0);
                site.layers()
                    .each_biome(site.xs, site.zs, own, |biome, shares| {
                        if biome == own {
                            out.copy_from_slice(shares);
                        }
                    });
            }
            &Measure::Below(count, ref mask) => {
                let below = Below {
                    count,
                    ..site.layers()
                };
                mask.over(&below.site(site.xs, site.zs), out);
            }
            Measure::InGroup(group, mask) => {
                let samples = Samples::default();
                let top = group.top(site.cell_size(), site.layers().spacing, &samples);
                mask.over(&top.site(site.xs, site.zs), out);
            }
            Measure::Flow => site.flows(out),
            Measure::Sediment => site.sediments(out),
            &Measure::WaterDistance { counts_sea } => {
                site.water_distances(radius, self.water_reach(), counts_sea, out)
            }
            Measure::Slope { .. } => site.map_gradients(radius, out, slope_degrees),
            Measure::Curvature { .. } => site.curvatures(radius, out),
            Measure::Facing { .. } => site.map_gradients(radius, out, |[x, z]| {
                let bearing = libm::atan2f(-x, z).to_degrees();
                let weight = self.band.map_or(1.0, |band| band.around_circle(bearing));
                weight * ease(slope_degrees([x, z]) / FACELESS_SLOPE)
            }),
        }
        let Some(band) = self.band else {
            return out.iter_mut().for_each(|it| *it = it.clamp(0.0, 1.0));
        };
        if !matches!(self.measure, Measure::Facing { .. }) {
            out.iter_mut().for_each(|it| *it = band.along_line(*it));
        }
        if band.invert {
            out.iter_mut().for_each(|it| *it = 1.0 - *it);
        }
    }
}

impl Mask {
    /// The measure itself, clamped to 0..1.
    pub fn of(measure: Measure) -> Self {
        let band = None;
        Self(vec![Factor { measure, band }], Version::fresh())
    }

    /// The layer's height over flat ground, clamped to 0..1.
    pub fn of_layer(layer: Layer) -> Self {
        Self::of(Measure::Layer(layer))
    }

    /// The share of the field's biome with this index.
    pub fn of_biome(index: usize) -> Self {
        Self::of(Measure::Biome(index))
    }

    /// If a layer or a biome of `field` has this mask, one that reads the ground as it is below that.
    pub fn as_used_in(self, field: &Field) -> Self {
        self.as_used_among(&field.layers).unwrap_or(self)
    }

    fn as_used_among(&self, layers: &[Layer]) -> Option<Self> {
        let is_in = |mask: &Option<Self>| {
            (mask.iter()).any(|it| it.0.windows(self.0.len()).any(|run| run == self.0))
        };
        let in_group = |layer: &Layer| {
            let Source::Group(group) = &layer.source else {
                return None;
            };
            let mask = Box::new(self.as_used_among(group)?);
            Some(Self::of(Measure::InGroup(group.clone(), mask)))
        };
        layers.iter().enumerate().find_map(|(count, layer)| {
            let biomes = match &layer.source {
                Source::Biomes(biomes) => &biomes.0[..],
                _ => &[],
            };
            let mut users = [layer]
                .into_iter()
                .chain(biomes.iter().flat_map(|it| it.layers.iter()));
            if biomes.iter().any(|it| is_in(&it.mask)) || users.clone().any(|it| is_in(&it.mask)) {
                return Some(Self::of(Measure::Below(count, Box::new(self.clone()))));
            }
            users.find_map(in_group)
        })
    }

    /// Gives its noises the seeds that they have in another world.
    pub fn reseed(&mut self, world: u64) {
        self.1 = Version::fresh();
        for factor in &mut self.0 {
            if let Measure::Layer(layer) = &mut factor.measure {
                layer.reseed(world);
            }
        }
    }

    pub fn new(measure: Measure, mut band: Band) -> Self {
        // Level ground is wholly inside a range that starts at 0 degrees, not on its border. So is
        // what lies at either end of any other measure that has ends.
        let most = match measure {
            Measure::Slope { .. } => Some(90.0),
            Measure::Flow | Measure::Sediment => Some(1.0),
            Measure::WaterDistance { .. } => Some(MAX_WATER_DISTANCE),
            _ => None,
        };
        if most.is_some() && band.min <= 0.0 {
            band.min = f32::NEG_INFINITY;
        }
        if most.is_some_and(|most| band.max >= most) {
            band.max = f32::INFINITY;
        }
        let band = Some(band);
        Self(vec![Factor { measure, band }], Version::fresh())
    }

    /// Counts only as far as both do.
    pub fn times(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        Self(self.0, Version::fresh())
    }

    pub(crate) fn version(&self) -> Version {
        self.1
    }

    /// How far from a point the ground can change its weight, in metres.
    pub fn reach(&self, cell_size: f64) -> f64 {
        let ground = self.radii(cell_size).into_iter().max().unwrap_or(0) as f64 * cell_size;
        let water = self.0.iter().map(|it| f64::from(it.water_reach()));
        water
            .chain(self.layers().map(|it| it.reach(cell_size)))
            .fold(ground, f64::max)
    }

    /// The radius, in cells, of each neighbourhood of the ground that it reads.
    pub(super) fn radii(&self, cell_size: f64) -> Vec<i64> {
        let own = self.0.iter().filter_map(|it| it.measure.radius(cell_size));
        own.chain(self.layers().flat_map(|it| it.radii(cell_size)))
            .collect()
    }

    pub(crate) fn layers(&self) -> impl Iterator<Item = &Layer> {
        self.0.iter().filter_map(|factor| match &factor.measure {
            Measure::Layer(layer) => Some(layer),
            _ => None,
        })
    }

    /// The weights over the finished ground, for ground layers and plants.
    pub fn sample(&self, ground: &Field, xs: &[f64], zs: &[f64], out: &mut [f32]) {
        Self::sample_each(&[self], ground, xs, zs, None, |_, first, weights| {
            out[first..][..weights.len()].copy_from_slice(weights);
        });
    }

    /// [`Self::sample`] for several masks, which share their samples of the ground. `found` is
    /// given the index of a mask, that of a point, and the weights from that point on. `heights` are
    /// the ground's at the points, if they are known.
    pub fn sample_each(
        masks: &[&Self],
        ground: &Field,
        xs: &[f64],
        zs: &[f64],
        heights: Option<&[f32]>,
        mut found: impl FnMut(usize, usize, &[f32]),
    ) {
        let mut weights = [0.0; BATCH];
        for (batch, (xs, zs)) in xs.chunks(BATCH).zip(zs.chunks(BATCH)).enumerate() {
            let samples = Samples::default();
            let heights = heights.map(|it| &it[batch * BATCH..][..xs.len()]);
            let site = Site::on(ground, &samples, xs, zs, heights);
            let weights = &mut weights[..xs.len()];
            for (index, mask) in masks.iter().enumerate() {
                mask.over(&site, weights);
                found(index, batch * BATCH, weights);
            }
        }
    }

    pub(crate) fn over(&self, site: &Site, out: &mut [f32]) {
        self.over_sharing(site, None, out);
    }

    /// [`Self::over`] for one of several masks, which share the layers that they have `measured`.
    pub(super) fn over_sharing<'a>(
        &'a self,
        site: &Site,
        mut measured: Option<&mut Measured<'a>>,
        out: &mut [f32],
    ) {
        self.0[0].weights(site, measured.as_deref_mut(), out);
        for factor in &self.0[1..] {
            if out.iter().all(|&weight| weight == 0.0) {
                return;
            }
            let more = &mut [0.0; BATCH][..out.len()];
            factor.weights(site, measured.as_deref_mut(), more);
            out.iter_mut()
                .zip(more)
                .for_each(|(weight, more)| *weight *= *more);
        }
    }
}
