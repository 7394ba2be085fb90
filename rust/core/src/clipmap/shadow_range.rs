//! Which ground no shadow map of a sun reaches. It is drawn without reading any.

use glam::Vec3;

/// A camera with perspective.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Eye {
    pub position: Vec3,
    pub forward: Vec3,
    /// Of the angle from `forward` to the farthest corner of its picture.
    pub corner_cosine: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ShadowRange {
    pub eyes: Vec<Eye>,
    /// Shadow maps end at this depth.
    pub depth: f32,
}

impl ShadowRange {
    /// Whether any eye might see a part of this box within the range.
    pub fn reaches(&self, min: Vec3, max: Vec3) -> bool {
        self.eyes.iter().any(|eye| {
            let (min, max) = (min - eye.position, max - eye.position);
            let depth = (min * eye.forward).min(max * eye.forward).element_sum();
            let distance = min.max(-max).max(Vec3::ZERO).length();
            depth.max(distance * eye.corner_cosine) < self.depth
        })
    }
}
