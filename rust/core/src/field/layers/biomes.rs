//! Regions with heights of their own, which lie on a field's layers and under its river beds.
//!
//! Every mask here reads the ground below all biomes, without edits. So heights, ground and plants
//! find the same borders, and no biome or brush moves another's.

use glam::DVec2;

use super::site::Site;
use super::stack::{Below, Samples};
use crate::field::{BATCH, Blend, Field, Layer, Mask, Source, Stack};
use crate::math::{Area, Bounds, in_reach};

pub const MAX_BIOMES: usize = 32;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Biome {
    /// `None` is everywhere.
    pub mask: Option<Mask>,
    /// Applied to the ground below.
    pub layers: Vec<Layer>,
}

/// Later ones lie on top.
#[derive(Clone, Debug, PartialEq)]
pub struct Biomes(pub Vec<Biome>);

impl Biomes {
    /// Hands `found` the index and the shares of each biome from the last down to `lowest`, until
    /// nothing is left to share.
    fn each_share(&self, site: &Site, lowest: usize, mut found: impl FnMut(usize, &[f32])) {
        let (left, shares) = (&mut [1.0; BATCH], &mut [0.0; BATCH]);
        let (left, shares) = (&mut left[..site.xs.len()], &mut shares[..site.xs.len()]);
        let mut measured = Vec::new();
        for (index, biome) in self.0.iter().enumerate().skip(lowest).rev() {
            match &biome.mask {
                Some(mask) => mask.over_sharing(site, Some(&mut measured), shares),
                None => shares.fill(1.0),
            }
            for (share, left) in shares.iter_mut().zip(&mut *left) {
                *share *= *left;
                *left -= *share;
            }
            found(index, shares);
            if left.iter().all(|&it| it == 0.0) {
                break;
            }
        }
    }

    /// `out` is given the site's heights, as each biome changes them by its share.
    pub(crate) fn shape(&self, site: &Site, out: &mut [f32]) {
        out.copy_from_slice(site.heights());
        let Some(lowest) = self.0.iter().position(|it| !it.layers.is_empty()) else {
            return;
        };
        self.each_share(site, lowest, |index, shares| {
            let layers = &self.0[index].layers;
            if layers.is_empty() {
                return;
            }
            site.part(
                |at| shares[at] > 0.0,
                |points, part| {
                    let heights = &mut [0.0; BATCH][..points.len()];
                    heights.copy_from_slice(part.heights());
                    layers.iter().for_each(|it| it.apply_on(part, heights));
                    for ((&at, height), below) in points.iter().zip(heights).zip(part.heights()) {
                        out[at] += (*height - below) * shares[at];
                    }
                },
            );
        });
    }

    pub(crate) fn layers(&self) -> impl Iterator<Item = &Layer> {
        self.0.iter().flat_map(|it| &it.layers)
    }

    pub(crate) fn masks(&self) -> impl Iterator<Item = &Mask> {
        self.0.iter().flat_map(|it| &it.mask)
    }

    pub(crate) fn bounds_over(&self, below: Bounds, area: Area) -> Bounds {
        let own =
            |it: &Biome| (it.layers.iter()).fold(below, |below, it| it.bounds_over(below, area));
        self.0.iter().map(own).fold(below, Bounds::union)
    }
}

impl Stack {
    /// These layers in the world of `seed`, under `biomes`. It shares the erosions of `older`.
    pub fn in_world(&self, seed: u64, biomes: Vec<Biome>, older: Option<&Self>) -> Self {
        if seed == 0 && biomes.is_empty() {
            return self.clone();
        }
        let top = (!biomes.is_empty()).then_some(Layer {
            source: Source::Biomes(Biomes(biomes)),
            blend: Blend::Replace,
            mask: None,
        });
        let mut layers = Vec::from_iter(self.iter().cloned().chain(top));
        layers.iter_mut().for_each(|it| it.reseed(seed));
        let world = Self::new(layers, self.sea_level(), older.or(Some(self)));
        older.filter(|it| **it == world).cloned().unwrap_or(world)
    }

    pub fn biomes(&self) -> &[Biome] {
        biomes_of(self).map_or(&[], |it| &it.0)
    }
}

fn biomes_of(layers: &[Layer]) -> Option<&Biomes> {
    match &layers.last()?.source {
        Source::Biomes(biomes) => Some(biomes),
        _ => None,
    }
}

impl<'a> Below<'a> {
    pub fn biomes(self) -> Option<&'a Biomes> {
        biomes_of(&self.stack.layers)
    }

    /// See [`Biomes::each_share`].
    pub fn each_biome(
        self,
        xs: &[f64],
        zs: &[f64],
        lowest: usize,
        found: impl FnMut(usize, &[f32]),
    ) {
        if let Some(biomes) = self.biomes() {
            let count = self.stack.layers.len() - 1;
            biomes.each_share(&Self { count, ..self }.site(xs, zs), lowest, found);
        }
    }

    /// Finishes the `heights` of all the other layers. Biomes read the ground with its river beds, and
    /// those are cut again into what they make of it, so that no biome dams a river.
    pub fn carve_in_biomes(self, xs: &[f64], zs: &[f64], heights: &mut [f32]) {
        let Some(biomes) = self.biomes().filter(|it| it.layers().next().is_some()) else {
            return self.carve(xs, zs, heights);
        };
        let (carved, shaped) = (&mut [0.0; BATCH][..xs.len()], &mut [0.0; BATCH][..xs.len()]);
        carved.copy_from_slice(heights);
        self.carve(xs, zs, carved);
        biomes.shape(&Site::over(self, xs, zs, Some(carved)), shaped);
        if shaped == carved {
            return heights.copy_from_slice(carved);
        }
        for (height, (shaped, carved)) in heights.iter_mut().zip(shaped.iter().zip(carved)) {
            // Adding nothing would still turn -0 into 0.
            if shaped != carved {
                *height = Blend::Add.of(*height, shaped - *carved);
            }
        }
        self.carve(xs, zs, heights);
    }
}

impl Field {
    /// For each biome, its share at each point.
    pub fn biome_shares(&self, xs: &[f64], zs: &[f64]) -> Vec<Vec<f32>> {
        let mut all = vec![vec![0.0; xs.len()]; self.layers.biomes().len()];
        for (batch, (xs, zs)) in xs.chunks(BATCH).zip(zs.chunks(BATCH)).enumerate() {
            (self.top(&Samples::default())).each_biome(xs, zs, 0, |biome, shares| {
                all[biome][batch * BATCH..][..shares.len()].copy_from_slice(shares);
            });
        }
        all
    }

    /// The share of each biome at a position. They sum to 1 at most.
    pub fn biome_shares_at(&self, position: DVec2) -> Vec<f32> {
        match in_reach(position) {
            true => self.biome_shares(&[position.x], &[position.y]).concat(),
            false => Vec::new(),
        }
    }

    /// The one with the greatest share, unless the ground of no biome has more.
    pub fn biome(&self, position: DVec2) -> Option<usize> {
        let shares = self.biome_shares_at(position);
        let bare = 1.0 - shares.iter().sum::<f32>();
        let strongest = shares
            .into_iter()
            .enumerate()
            .max_by(|a, b| a.1.total_cmp(&b.1));
        strongest.filter(|it| it.1 >= bare).map(|it| it.0)
    }
}
