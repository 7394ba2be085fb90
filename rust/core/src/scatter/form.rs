//! The ways in which copies are drawn, and between which distances.

use glam::{Affine3A, Mat3, Vec3};

use super::Plant;

/// One form fades into the next within this share of their border's distance, as in the shader.
pub const BAND: f32 = 0.06;

/// What a MultiMesh holds for each plant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    /// A transform, which is scaled on the CPU to fade the plant.
    Plain,
    /// Also the custom data that `copy.gdshaderinc` reads.
    Custom,
    /// Also white. Without a colour, Compatibility multiplies those of vertices by black.
    Colored,
    /// Like `Custom`, for impostors. Their MultiMeshes never change their mesh.
    Card,
}

impl Format {
    pub fn floats(self) -> usize {
        match self {
            Self::Plain => 12,
            Self::Custom | Self::Card => 16,
            Self::Colored => 20,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    /// One of a kind's meshes, and where it lies in the kind's space.
    Part { kind: usize, offset: Affine3A },
    /// For each kind that has an impostor, its layer of the atlas and the inverse of its own basis,
    /// which the pictures include.
    Impostors(Vec<Option<(u8, Mat3)>>),
}

/// One way in which copies are drawn.
#[derive(Clone, Debug, PartialEq)]
pub struct Form {
    pub subject: Subject,
    pub format: Format,
    /// The distances between which it shows.
    pub range: [f32; 2],
    /// Whether its copies are gathered around the viewer, and not by chunks.
    pub is_near: bool,
    /// Whether it is drawn for its shadow alone.
    pub is_shadow: bool,
}

impl Form {
    /// All the copies of a kind, as one mesh.
    pub fn whole(kind: usize, format: Format) -> Self {
        Self {
            subject: Subject::Part {
                kind,
                offset: Affine3A::IDENTITY,
            },
            format,
            range: [0.0, f32::INFINITY],
            is_near: false,
            is_shadow: false,
        }
    }

    /// Whether it can show at any distance from `nearest` to `farthest`.
    pub fn shows_between(&self, nearest: f32, farthest: f32) -> bool {
        farthest >= self.range[0] * (1.0 - BAND) && nearest <= self.range[1] * (1.0 + BAND)
    }

    pub(super) fn draws(&self, plant: &Plant) -> bool {
        match &self.subject {
            Subject::Part { kind, .. } => *kind == usize::from(plant.kind),
            Subject::Impostors(layers) => {
                matches!(layers.get(usize::from(plant.kind)), Some(Some(_)))
            }
        }
    }

    pub(super) fn offset(&self) -> Affine3A {
        match self.subject {
            Subject::Part { offset, .. } => offset,
            Subject::Impostors(_) => Affine3A::IDENTITY,
        }
    }

    /// Where a copy's origin lies in the space of its mesh.
    pub fn origin(&self) -> Vec3 {
        self.offset().inverse().translation.into()
    }
}
