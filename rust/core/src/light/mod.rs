//! How much of the sun and of the sky the land hides from each place in view.
//!
//! The ground is kept in a few nested squares of heights, the cascades. Each gives a picture that
//! `light.gdshaderinc` reads.

mod cascade;
mod holes;
mod shadow;

use std::sync::Arc;

use glam::{DVec2, Vec3};
use half::f16;
use half::slice::HalfFloatSliceExt;
use half::vec::HalfFloatVecExt;

use crate::field::Field;
use cascade::Cascade;
pub use shadow::PENUMBRA;

/// Texels across a cascade.
pub const SIDE: usize = 256;
pub const MAX_CASCADES: usize = 8;
/// A cascade is read this many of its texels from the viewer. The rest is room for the viewer to move.
pub const USED: f64 = 112.0;
/// A cascade follows the viewer once that is this many texels from its middle.
const SLACK: f64 = 8.0;
/// The finest texels are about this many metres wide. Smaller shadows are left to the engine.
const FINEST: f64 = 4.0;

/// Cells between the texels of each cascade, from the finest. Each doubles the last.
pub fn strides(reach: f64, cell_size: f64) -> Vec<i64> {
    let coarsest = reach / USED / cell_size;
    let halvings = libm::log2(coarsest / (FINEST / cell_size).max(1.0)).round();
    let halvings = (halvings as usize).min(MAX_CASCADES - 1);
    let finest = (coarsest / f64::from(1 << halvings)).ceil().max(1.0) as i64;
    (0..=halvings).map(|it| finest << it).collect()
}

/// Where a cascade lies.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Place {
    /// The position of texel `SIDE / 2` along both axes.
    pub middle: DVec2,
    /// Metres between texels.
    pub spacing: f64,
    /// What its heights count from.
    pub height: f32,
}

impl Place {
    fn suits(&self, viewer: DVec2) -> bool {
        (viewer - self.middle).abs().max_element() <= SLACK * self.spacing
    }

    /// The place nearest to `viewer` around which this and all coarser cascades can be read.
    pub fn held(&self, viewer: DVec2) -> DVec2 {
        let room = (SIDE as f64 / 2.0 - USED - 2.0) * self.spacing;
        viewer.clamp(self.middle - room, self.middle + room)
    }
}

pub struct Picture {
    pub cascade: usize,
    pub place: Place,
    /// For each texel: by how many radians the ground's horizon hides the sun, the height at which
    /// the shadow ends, how many metres its edge fades to each side, and the share of sky that is hidden.
    /// They are the bits of half floats.
    pub texels: Vec<u16>,
}

/// What the pictures are wanted for.
#[derive(Clone)]
pub struct Outlook {
    pub field: Arc<Field>,
    pub strides: Vec<i64>,
    pub viewer: DVec2,
    /// The direction to the sun.
    pub sun: Option<Vec3>,
}

/// The cascades, from the finest. Clones share them.
#[derive(Clone, Default)]
pub struct Relief {
    cascades: Vec<Arc<Cascade>>,
    field: Option<Arc<Field>>,
    sun: Option<Vec3>,
}

impl Relief {
    pub fn cascades(&self) -> usize {
        self.cascades.len()
    }

    /// Whether no cascade needs to follow the viewer.
    pub fn suits(&self, viewer: DVec2) -> bool {
        self.cascades.iter().all(|it| it.place.suits(viewer))
    }

    /// Gives the pictures that differ from the last, coarsest first.
    pub fn update(&mut self, outlook: &Outlook) -> Vec<Picture> {
        let older = self.field.replace(outlook.field.clone());
        let older = older.filter(|it| !Arc::ptr_eq(it, &outlook.field));
        let dirty = &older.map_or(Vec::new(), |it| outlook.field.shape_changes_since(&it));
        let mut old = std::mem::take(&mut self.cascades);
        let mut has_new_light = std::mem::replace(&mut self.sun, outlook.sun) != outlook.sun;
        let (mut has_new_ground, mut pictures) = (false, Vec::new());
        if old.len() != outlook.strides.len() {
            old.clear();
        }
        for (index, &stride) in outlook.strides.iter().enumerate().rev() {
            let last = old.get(index).filter(|it| it.stride == stride);
            let coarser = self.cascades.first().map(Arc::as_ref);
            let (mut cascade, is_reshaped) = Cascade::follow(last, outlook, stride, dirty);
            has_new_ground |= is_reshaped;
            has_new_light |= is_reshaped;
            let is_new = last.is_none_or(|it| !Arc::ptr_eq(it, &cascade));
            if is_new || has_new_ground {
                Arc::make_mut(&mut cascade).find_sky(coarser);
            }
            if is_new || has_new_light {
                pictures.push(Picture {
                    cascade: index,
                    place: cascade.place,
                    texels: self.texels(&cascade, index == 0),
                });
            }
            self.cascades.insert(0, cascade);
        }
        pictures
    }

    /// The picture of a cascade that is finer than all in `self.cascades` so far.
    fn texels(&self, cascade: &Cascade, is_finest: bool) -> Vec<u16> {
        let mut texels = vec![[0.0; 4]; SIDE * SIDE];
        // The engine's shadow maps draw the shadows of bumps, and more sharply.
        let lift = f32::from(is_finest) * 0.12 * cascade.place.spacing as f32;
        shadow::cast(cascade, &self.cascades, self.sun, lift, &mut texels);
        for (texel, &hidden) in texels.iter_mut().zip(&cascade.hidden_sky) {
            texel[3] = hidden;
        }
        let mut halves = vec![f16::ZERO; 4 * texels.len()];
        halves.convert_from_f32_slice(texels.as_flattened());
        halves.reinterpret_into()
    }
}
