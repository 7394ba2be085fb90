//! The pictures of a scatter's kinds: taken, kept, and handed to the impostors' shader.

mod canopy;
mod studio;
mod surface;

use std::sync::Arc;

use godot::classes::{Mesh, QuadMesh, RenderingServer, ShaderMaterial};
use godot::prelude::*;
use terrain_core::scatter::impostor::{Atlas, SIDE};

use super::sources::{Maker, Part, generated};
use crate::platform::workers::Jobs;
use crate::servers::pixels::Pixels;
use crate::servers::texture_array::{Layer, Texel, TextureArray};
use crate::servers::uniforms::{Uniforms, shader_material};
use studio::{Frame, Studio};
use surface::surface_of;

/// The length of the shader's arrays. Each takes 4 MB.
pub const MAX_IMPOSTORS: usize = 32;
/// A material must have been still for so many frames before its pictures are taken again.
const CALM_FRAMES: u32 = 20;

/// A kind of which pictures are needed.
#[derive(Clone, PartialEq)]
pub struct Portrait {
    /// Each with the kind's own basis.
    pub parts: Vec<(Transform3D, Part)>,
    /// The distances between which its impostor shows.
    pub range: [f32; 2],
    pub shadow_start: f32,
    /// Its share of the copies, if it counts for the canopy.
    pub canopy_share: f32,
}

struct Taken {
    atlas: Atlas,
    frame: Frame,
}

struct Entry {
    portrait: Portrait,
    taken: Option<Arc<Taken>>,
    is_current: bool,
}

type Upload = (Vec<Arc<Taken>>, [Vec<Layer>; 2]);

/// It outlasts hiding the scatter, and changes to its settings.
#[derive(Default)]
pub struct Impostors {
    card: Option<(Gd<Mesh>, Gd<ShaderMaterial>)>,
    uniforms: Uniforms,
    entries: Vec<Entry>,
    /// For the first entry that is not current and not being developed.
    studio: Option<(usize, Studio)>,
    developing: Vec<(usize, Jobs<Option<Taken>>)>,
    uploading: Jobs<Upload>,
    /// What the arrays hold, layer by layer.
    shown: Vec<Arc<Taken>>,
    arrays: [Option<TextureArray>; 2],
    /// The revision of the materials, and for how many frames it has lasted if pictures are older.
    revision: (u64, Option<u32>),
    shadow_distance: f32,
}

impl Impostors {
    pub fn card(&mut self) -> (Gd<Mesh>, Gd<ShaderMaterial>) {
        let card = self.card.get_or_insert_with(|| {
            let (mut quad, material) = (QuadMesh::new_gd(), shader_material("impostor"));
            quad.set_size(Vector2::splat(2.0));
            self.uniforms.supply(&material);
            (quad.upcast(), material)
        });
        card.clone()
    }

    pub fn material(&self) -> Option<&Gd<ShaderMaterial>> {
        self.card.as_ref().map(|it| &it.1)
    }

    pub fn is_settled(&self) -> bool {
        // No picture can be taken while nothing is drawn.
        self.is_shown() || !RenderingServer::singleton().is_render_loop_enabled()
    }

    fn is_shown(&self) -> bool {
        let is_shown = |(entry, shown): (&Entry, &Arc<Taken>)| {
            entry.is_current
                && entry
                    .taken
                    .as_ref()
                    .is_some_and(|it| Arc::ptr_eq(it, shown))
        };
        self.entries.len() == self.shown.len() && self.entries.iter().zip(&self.shown).all(is_shown)
    }

    /// Keeps the pictures that it has of these. With `are_outdated`, they are taken again.
    pub fn set_portraits(
        &mut self,
        portraits: &[Portrait],
        shadow_distance: f32,
        are_outdated: bool,
    ) {
        let entry = |portrait: &Portrait| {
            let known = self
                .entries
                .iter()
                .find(|it| it.portrait.parts == portrait.parts);
            Entry {
                portrait: portrait.clone(),
                taken: known.and_then(|it| it.taken.clone()),
                is_current: known.is_some_and(|it| it.is_current) && !are_outdated,
            }
        };
        self.entries = portraits.iter().map(entry).collect();
        (self.studio, self.developing, self.uploading) = Default::default();
        self.shadow_distance = shadow_distance;
        self.publish();
    }

    /// Frees the studio's viewports, for a scatter that no longer draws.
    pub fn pause(&mut self) {
        self.studio = None;
    }

    /// For once a frame. `revision` changes with the look of the materials. `is_ground_ready` once
    /// the terrain has the textures that rocks take.
    pub fn advance(&mut self, revision: u64, is_ground_ready: bool) {
        let calm = if self.revision.0 == revision {
            self.revision.1.map(|it| it + 1)
        } else {
            Some(0)
        };
        let has_pictures = self.studio.is_some()
            || !self.developing.is_empty()
            || self.entries.iter().any(|it| it.is_current);
        self.revision = (revision, calm.filter(|_| has_pictures));
        if self.is_shown() && self.revision.1.take_if(|it| *it >= CALM_FRAMES).is_some() {
            self.entries.iter_mut().for_each(|it| it.is_current = false);
        }
        if !self.is_shown() {
            self.take_pictures(is_ground_ready);
            self.upload();
        }
    }

    fn take_pictures(&mut self, is_ground_ready: bool) {
        self.developing.retain_mut(|(index, job)| match job.take() {
            Some(taken) => {
                let entry = &mut self.entries[*index];
                (entry.is_current, entry.taken) = (taken.is_some(), taken.map(Arc::new));
                false
            }
            None => !job.has_failed(),
        });
        if let Some((index, studio)) = &mut self.studio
            && let Some(pictures) = studio.step()
        {
            let (frame, mut job) = (studio.frame, Jobs::default());
            job.spawn(move || {
                Some(Taken {
                    atlas: develop(pictures)?,
                    frame,
                })
            });
            self.developing.push((*index, job));
            self.studio = None;
        }
        let is_ready = |part: &Part| match &part.maker {
            Maker::Generated(node) if node.is_instance_valid() => {
                is_ground_ready && generated(node).is_some_and(|it| it.dyn_bind().is_textured())
            }
            _ => true,
        };
        let is_due = |(index, entry): &(usize, &Entry)| {
            !entry.is_current
                && self.developing.iter().all(|it| it.0 != *index)
                && entry.portrait.parts.iter().all(|it| is_ready(&it.1))
        };
        if self.studio.is_none() {
            let next = self.entries.iter().enumerate().find(is_due);
            self.studio = next.map(|(index, it)| (index, Studio::new(&it.portrait.parts)));
        }
    }

    fn upload(&mut self) {
        if let Some((shown, [colors, normals])) = self.uploading.take() {
            let arrays = [
                TextureArray::of(&colors, Texel::Color),
                TextureArray::of(&normals, Texel::FourBytes),
            ];
            for (name, array) in ["_colors", "_surface_normals"].into_iter().zip(&arrays) {
                self.uniforms
                    .set(name, array.as_ref().map_or(Rid::Invalid, TextureArray::rid));
            }
            (self.shown, self.arrays) = (shown, arrays);
            return self.publish();
        }
        let taken = self
            .entries
            .iter()
            .map(|it| it.taken.clone().filter(|_| it.is_current));
        if (self.uploading.has_failed() || self.uploading.outstanding() == 0)
            && let Some(taken) = taken.collect::<Option<Vec<_>>>()
        {
            self.uploading.spawn(move || {
                let layer = |side, bytes: &[u8]| {
                    Layer::new(Pixels::with_own_mipmaps(side, bytes).into_image())
                };
                let pixels = taken.iter().map(|it| it.atlas.pixels());
                let layers = pixels
                    .map(|[colors, normals]| (layer(SIDE, &colors), layer(SIDE / 2, &normals)));
                let (colors, normals): (Vec<Layer>, Vec<Layer>) = layers.unzip();
                (taken, [colors, normals])
            });
        }
    }

    /// Until there are new pictures, a layer shows those that it had.
    fn publish(&mut self) {
        let mut rows = [[Vector4::ZERO; MAX_IMPOSTORS]; 4];
        for (layer, (entry, taken)) in self.entries.iter().zip(&self.shown).enumerate() {
            let (Frame { center, radius }, portrait) = (taken.frame, &entry.portrait);
            let (extent, [begin, end]) = (
                taken.atlas.extent * radius,
                portrait.range.map(|it| it.min(1e9)),
            );
            rows[0][layer] = Vector4::new(center.x, center.y, center.z, radius);
            rows[1][layer] = Vector4::new(extent.x, extent.y, begin, end);
            rows[2][layer] = surface_of(portrait);
            rows[3][layer] = Vector4::new(
                portrait.shadow_start.min(1e9),
                self.shadow_distance,
                0.0,
                0.0,
            );
        }
        for (name, row) in ["_centers", "_extents", "_surfaces", "_shadows"]
            .into_iter()
            .zip(rows)
        {
            self.uniforms.set(name, PackedVector4Array::from(row));
        }
    }
}

fn develop(pictures: Vec<Pixels>) -> Option<Atlas> {
    let pictures = pictures
        .into_iter()
        .map(|it| it.picture(None).filter(|it| it.pixels.len() == SIDE * SIDE));
    let pictures: Vec<_> = pictures.collect::<Option<_>>()?;
    let passes = Vec::from_iter(pictures.iter().map(|it| it.pixels.as_flattened()));
    Some(Atlas::new(&passes.try_into().ok()?))
}
