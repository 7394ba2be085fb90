//! The splat map and the colour map, laid over an area of the field.

use std::sync::Arc;

use godot::classes::Texture2D;
use godot::prelude::*;
use terrain_core::field::Field;
use terrain_core::ground::textures::Picture;
use terrain_core::ground::{Splat, mapped_area};
use terrain_core::math::{Area, in_reach};

use crate::binding::connection::Freshness;
use crate::binding::convert::precise_xz;
use crate::binding::problems::Problems;
use crate::platform::workers::Jobs;
use crate::resources::ground_layer::is_overdue;
use crate::servers::pixels::Pixels;
use crate::servers::rid::rid_of;
use crate::servers::uniforms::Uniforms;

pub struct MapSettings {
    pub splat: Option<Gd<Texture2D>>,
    pub color: Option<Gd<Texture2D>>,
    pub color_strength: f64,
    pub area: Rect2,
}

/// The splat map's pixels, which tell plants where each layer is.
struct SplatCopy {
    texture: Gd<Texture2D>,
    freshness: Freshness,
    job: Jobs<Option<Picture>>,
    picture: Option<Arc<terrain_core::ground::LazyPicture>>,
}

#[derive(Default)]
pub struct Maps {
    area: Option<Area>,
    splat: Option<SplatCopy>,
}

impl Maps {
    pub fn is_settled(&self) -> bool {
        self.splat
            .as_ref()
            .is_none_or(|splat| splat.job.outstanding() == 0)
    }

    pub fn splat(&self, layers: [Option<usize>; 4]) -> Option<Splat> {
        Some(Splat {
            picture: self.splat.as_ref()?.picture.clone()?,
            area: self.area?,
            layers,
        })
    }

    /// True when [`Self::splat`] has changed.
    pub fn update(
        &mut self,
        settings: MapSettings,
        field: &Field,
        uniforms: &mut Uniforms,
        problems: &mut Problems,
    ) -> bool {
        let mut usable = |property: &str, texture: Option<Gd<Texture2D>>| {
            let texture = texture?;
            if texture.get_width() == 0 && is_overdue(&texture) {
                problems.add(format!(
                    "{property} has no pixels, and is left out. Check its file."
                ));
                return None;
            }
            Some(texture)
        };
        let (splat, color) = (
            usable("splat_map", settings.splat),
            usable("color_map", settings.color),
        );
        let area = (splat.is_some() || color.is_some())
            .then(|| read_area(settings.area, field, problems))
            .flatten();
        let strength = problems.number(
            "color_map_strength",
            settings.color_strength,
            0.0..=1.0,
            1.0,
        );
        let (splat, color) = (
            splat.filter(|_| area.is_some()),
            color.filter(|_| area.is_some()),
        );

        uniforms.set("_splat_map", rid_of(splat.as_ref()));
        uniforms.set("_color_map", rid_of(color.as_ref()));
        uniforms.set(
            "_map_strengths",
            Vector2::new(
                splat.as_ref().map_or(0.0, |_| 1.0),
                color.map_or(0.0, |_| strength as f32),
            ),
        );
        if let Some(area) = area {
            let (corner, rate) = (area.min.as_vec2(), (area.max - area.min).recip().as_vec2());
            uniforms.set(
                "_map_place",
                Vector4::new(corner.x, corner.y, rate.x, rate.y),
            );
        }

        let moved = std::mem::replace(&mut self.area, area) != area;
        let dropped = self.splat.take_if(|copy| {
            Some(&copy.texture) != splat.as_ref()
                || copy.freshness.is_stale()
                || copy.job.has_failed()
        });
        self.splat = self.splat.take().or_else(|| splat.map(SplatCopy::start));
        let arrived = self.splat.as_mut().and_then(|copy| {
            copy.job.take().map(|picture| {
                copy.picture = Some(Arc::new(terrain_core::ground::LazyPicture::new(Box::new(
                    || picture,
                ))))
            })
        });
        moved || dropped.is_some() || arrived.is_some()
    }
}

impl SplatCopy {
    fn start(texture: Gd<Texture2D>) -> Self {
        let (mut freshness, mut job) = (Freshness::default(), Jobs::default());
        let pixels = Pixels::of(&texture);
        freshness.watch(&texture);
        job.spawn(move || pixels?.picture(None));
        Self {
            texture,
            freshness,
            job,
            picture: None,
        }
    }
}

fn read_area(rect: Rect2, field: &Field, problems: &mut Problems) -> Option<Area> {
    let [min, max] = [rect.position, rect.end()].map(precise_xz);
    let area = if rect.size == Vector2::ZERO {
        mapped_area(field)
    } else {
        Some(Area { min, max })
    };
    let area = area
        .filter(|area| in_reach(area.min) && in_reach(area.max) && area.min.cmplt(area.max).all());
    if area.is_none() {
        problems.add("map_area must be the rectangle that splat_map and color_map cover, unless the field has a HeightMapLayer.");
    }
    area
}
