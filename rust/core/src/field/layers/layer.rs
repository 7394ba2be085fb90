//! One step of a field: a source of heights, and how it meets the ground below.

use super::site::Site;
use super::stack::{Below, Samples};
use crate::erosion::Erosion;
use crate::field::{BATCH, Biomes, MAX_HEIGHT, Mask, Mosaic, PlacedMap, Remap, Stack};
use crate::math::{Area, Bounds, seed_shift};
use crate::noise::Noise;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Blend {
    #[default]
    Add,
    Multiply,
    Min,
    Max,
    Replace,
}

impl Blend {
    /// In the order of their numbers, which scenes and saves store.
    pub const ALL: [Self; 5] = [
        Self::Add,
        Self::Multiply,
        Self::Min,
        Self::Max,
        Self::Replace,
    ];

    #[inline]
    pub fn of(self, below: f32, value: f32) -> f32 {
        let blended = match self {
            Self::Add => below + value,
            Self::Multiply => below * value,
            // Not `f32::min`: which zero it gives for -0 and 0 depends on the processor.
            Self::Min if value < below => value,
            Self::Max if value > below => value,
            Self::Min | Self::Max => below,
            Self::Replace => value,
        };
        blended.clamp(-MAX_HEIGHT, MAX_HEIGHT)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    Noise {
        noise: Noise,
        amplitude: f32,
        offset: f32,
    },
    Map(PlacedMap),
    Mosaic(PlacedMap<Mosaic>),
    /// Stacked over flat ground of their own.
    Group(Stack),
    /// A function of the ground below.
    Remap(Remap),
    /// The ground below, eroded. Its stack gives it the sea level.
    Erosion(Erosion),
    /// The ground below, as they change it. Only a field's last layer can be this.
    Biomes(Biomes),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    pub source: Source,
    pub blend: Blend,
    pub mask: Option<Mask>,
}

impl Layer {
    pub fn new(source: Source) -> Self {
        Self {
            blend: match source {
                Source::Erosion(_) => Blend::Replace,
                _ => Blend::Add,
            },
            source,
            mask: None,
        }
    }

    /// Blends this layer into at most `BATCH` heights, which are those of `below`.
    pub(crate) fn apply(&self, below: Below, xs: &[f64], zs: &[f64], heights: &mut [f32]) {
        let known = &mut [0.0; BATCH][..heights.len()];
        known.copy_from_slice(heights);
        self.apply_on(&Site::over(below, xs, zs, Some(known)), heights);
    }

    /// Blends it into `heights`, while its mask reads the site's ground.
    pub(super) fn apply_on(&self, site: &Site, heights: &mut [f32]) {
        let values = &mut [0.0; BATCH][..heights.len()];
        if self.covers(Area::EVERYWHERE) {
            self.values(site, Some(heights), values);
            for (height, &value) in heights.iter_mut().zip(&*values) {
                *height = self.blend.of(*height, value);
            }
            return;
        }
        let weights = &mut [0.0; BATCH][..heights.len()];
        self.weights(site, weights);
        if weights.iter().all(|&weight| weight == 0.0) {
            return;
        }
        self.values(site, Some(heights), values);
        for ((height, &value), &weight) in heights.iter_mut().zip(&*values).zip(&*weights) {
            // The same bits as when the whole batch is skipped above.
            if weight > 0.0 {
                *height = *height * (1.0 - weight) + self.blend.of(*height, value) * weight;
            }
        }
    }

    /// Gives every noise and erosion in it the seed that it has in another world. World 0 is as it is.
    pub(super) fn reseed(&mut self, world: u64) {
        if world == 0 {
            return;
        }
        self.mask.iter_mut().for_each(|it| it.reseed(world));
        match &mut self.source {
            Source::Noise { noise, .. } => noise.shift_seed(seed_shift(world) as i32),
            Source::Erosion(erosion) => erosion.seed ^= seed_shift(world),
            Source::Group(stack) => *stack = stack.in_world(world, Vec::new(), None),
            Source::Biomes(biomes) => {
                for biome in &mut biomes.0 {
                    biome.mask.iter_mut().for_each(|it| it.reseed(world));
                    biome.layers.iter_mut().for_each(|it| it.reseed(world));
                }
            }
            Source::Map(_) | Source::Mosaic(_) | Source::Remap(_) => {}
        }
    }

    /// Whether it counts in full all over `area`.
    #[inline]
    fn covers(&self, area: Area) -> bool {
        self.mask.is_none()
            && match &self.source {
                Source::Map(map) => map.covers(area),
                Source::Mosaic(map) => map.covers(area),
                _ => true,
            }
    }

    /// `reached` is what a curve reads, if that is not the site's ground.
    fn values(&self, site: &Site, reached: Option<&[f32]>, out: &mut [f32]) {
        let (xs, zs) = (site.xs, site.zs);
        match &self.source {
            Source::Noise {
                noise,
                amplitude,
                offset,
            } => {
                noise.sample(xs, zs, out);
                for value in out {
                    *value = *value * amplitude + offset;
                }
            }
            Source::Map(map) => map.sample(xs, zs, out),
            Source::Mosaic(map) => map.sample(xs, zs, out),
            Source::Group(stack) => {
                let (below, samples) = (site.layers(), Samples::default());
                stack
                    .top(below.cell_size, below.spacing, &samples)
                    .sample(xs, zs, out);
            }
            Source::Erosion(_) => site.layers().erode(xs, zs, site.heights(), out),
            Source::Biomes(biomes) => biomes.shape(site, out),
            Source::Remap(remap) => remap.map(reached.unwrap_or_else(|| site.heights()), out),
        }
    }

    fn weights(&self, site: &Site, out: &mut [f32]) {
        match &self.mask {
            None => out.fill(1.0),
            Some(mask) => mask.over(site, out),
        }
        match &self.source {
            Source::Map(map) => map.fade(site.xs, site.zs, out),
            Source::Mosaic(map) => map.fade(site.xs, site.zs, out),
            _ => {}
        }
    }

    /// Its height with nothing below it, for a mask. Its own mask still reads the site's ground.
    pub(super) fn over_flat_ground(&self, site: &Site, out: &mut [f32]) {
        let values = &mut [0.0; BATCH][..out.len()];
        self.weights(site, out);
        self.values(site, None, values);
        for (weight, value) in out.iter_mut().zip(values) {
            *weight *= *value;
        }
    }

    /// Outside this, the layer changes nothing.
    pub fn area(&self) -> Area {
        match &self.source {
            Source::Map(map) => map.area(),
            Source::Mosaic(map) => map.area(),
            Source::Group(stack) if self.blend == Blend::Add => {
                let areas = stack.iter().map(Self::area);
                areas.reduce(Area::union).unwrap_or(Area::EVERYWHERE)
            }
            _ => Area::EVERYWHERE,
        }
    }

    /// The rectangle of its map, or of the first map in its group.
    pub fn pixel_area(&self) -> Option<Area> {
        match &self.source {
            Source::Map(map) => Some(map.pixel_area()),
            Source::Mosaic(map) => Some(map.pixel_area()),
            Source::Group(stack) => stack.iter().find_map(Self::pixel_area),
            _ => None,
        }
    }

    /// How far from a point the ground below can change it, in metres.
    pub(crate) fn reach(&self, cell_size: f64) -> f64 {
        let own = match &self.source {
            Source::Erosion(erosion) => erosion.reach(),
            Source::Biomes(biomes) => {
                let masks = biomes.masks().map(|it| it.reach(cell_size));
                let layers = biomes.layers().map(|it| it.reach(cell_size));
                masks.chain(layers).fold(0.0, f64::max)
            }
            _ => 0.0,
        };
        own + self.mask.as_ref().map_or(0.0, |it| it.reach(cell_size))
    }

    pub(crate) fn has_rivers(&self) -> bool {
        matches!(self.source, Source::Erosion(it) if it.river_density > 0.0)
    }

    /// An erosion in its group or its mask counts too.
    pub(crate) fn has_erosion(&self) -> bool {
        let own = match &self.source {
            Source::Erosion(_) => true,
            Source::Group(stack) => stack.has_erosion(),
            _ => false,
        };
        own || self
            .mask
            .iter()
            .flat_map(Mask::layers)
            .any(Self::has_erosion)
    }

    /// The radius, in cells, of each neighbourhood of the ground below that it reads.
    pub(super) fn radii(&self, cell_size: f64) -> Vec<i64> {
        (self.mask.as_ref()).map_or(Vec::new(), |it| it.radii(cell_size))
    }

    /// The most [`Stack::samples_a_point`] of a group in it or in its mask.
    pub(super) fn samples_a_point(&self, cell_size: f64) -> u64 {
        let own = match &self.source {
            Source::Group(stack) => Stack::samples_a_point(stack, cell_size),
            _ => 1,
        };
        let masking = self.mask.iter().flat_map(Mask::layers);
        masking
            .map(|it| it.samples_a_point(cell_size))
            .fold(own, u64::max)
    }

    /// The bounds of `layers` over flat ground in `area`.
    pub(super) fn bounds_of(layers: &[Self], area: Area) -> Bounds {
        (layers.iter()).fold(Bounds::of([0.0]), |below, layer| {
            layer.bounds_over(below, area)
        })
    }

    /// The bounds of the ground in `area` once this layer is applied.
    pub(crate) fn bounds_over(&self, below: Bounds, area: Area) -> Bounds {
        let own = match &self.source {
            Source::Noise {
                noise,
                amplitude,
                offset,
            } => Bounds::of(range_in(noise, area).map(|value| value * amplitude + offset)),
            Source::Map(map) => map.bounds_in(area),
            Source::Mosaic(map) => map.bounds_in(area),
            Source::Group(stack) => stack.bounds_in(area),
            Source::Remap(remap) => remap.bounds_over(below),
            Source::Erosion(erosion) => erosion.bounds_over(below),
            Source::Biomes(biomes) => biomes.bounds_over(below, area),
        };
        // Each blend is monotonic in either argument, so its extremes lie at the corners.
        let corners = [below.low, below.high]
            .into_iter()
            .flat_map(|below| [own.low, own.high].map(|own| self.blend.of(below, own)));
        if self.covers(area) {
            Bounds::of(corners)
        } else {
            Bounds::of(corners).union(below)
        }
    }
}

/// The lowest and highest value that `noise` can have in `area`, by its steepest slope.
fn range_in(noise: &Noise, area: Area) -> [f32; 2] {
    let most = noise.bound();
    let radius = area.min.distance(area.max) / 2.0;
    let spread = noise.steepest().map(|it| (it * radius) as f32);
    let Some(spread) = spread.filter(|&it| it < most && area != Area::EVERYWHERE) else {
        return [-most, most];
    };
    let (middle, mut value) = (area.min.midpoint(area.max), [0.0]);
    noise.sample(&[middle.x], &[middle.y], &mut value);
    [
        (value[0] - spread).max(-most),
        (value[0] + spread).min(most),
    ]
}
