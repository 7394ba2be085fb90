//! Questions about the ground. They are answered from the field, so they need nothing drawn,
//! and never borrow the node, so any thread may ask.

use glam::Vec3Swizzles;
use godot::classes::Image;
use godot::prelude::*;

use super::ClipmapTerrain;
use crate::binding::convert::{engine, precise_xz};
use crate::resources::height_field::BakeArea;

#[godot_api(secondary)]
impl ClipmapTerrain {
    /// Returns the global height of the ground above or below a global position, or `NAN` in a
    /// hole. It works at any distance, needs no collision, and may be called from any thread.
    #[func(gd_self)]
    fn get_height(this: Gd<Self>, position: Vector3) -> f32 {
        let state = Self::state_of(&this);
        let ground = state.ground_of(&this);
        ground.world_height(state.height(&ground.field, ground.to_field_xz(position)))
    }

    /// Returns the normal of the ground's triangle above or below a global position, as a physics
    /// ray would find it.
    #[func(gd_self)]
    fn get_normal(this: Gd<Self>, position: Vector3) -> Vector3 {
        let ground = Self::state_of(&this).ground_of(&this);
        let (_, normal) = ground.field.height_and_normal(ground.to_field_xz(position));
        engine(normal)
    }

    /// Returns the result of [method get_height] for each position. This is much faster than
    /// calling that method in a loop.
    #[func(gd_self)]
    fn get_heights(this: Gd<Self>, positions: PackedVector3Array) -> PackedFloat32Array {
        let (ground, positions) = (Self::state_of(&this).ground_of(&this), positions.as_slice());
        let mut heights = PackedFloat32Array::new();
        heights.resize(positions.len());
        let out = heights.as_mut_slice();
        ground
            .field
            .heights(|index| ground.to_field_xz(positions[index]), out);
        for height in out {
            *height = ground.world_height(*height);
        }
        heights
    }

    /// Finds where the line between two global positions first enters the ground from above.
    /// Returns a dictionary with `position` and `normal`, or an empty one if the line misses. It
    /// needs no collision.
    #[func(gd_self)]
    fn intersect_ray(this: Gd<Self>, from: Vector3, to: Vector3) -> VarDictionary {
        let ground = Self::state_of(&this).ground_of(&this);
        let mut result = VarDictionary::new();
        match ground
            .field
            .intersect_ray(ground.to_field(from), ground.to_field(to))
        {
            Ok(Some(hit)) => {
                result.set("position", ground.to_world(hit.position));
                result.set("normal", engine(hit.normal));
            }
            Ok(None) => {}
            Err(error) => godot_warn!("ClipmapTerrain.intersect_ray: {error}"),
        }
        result
    }

    /// Returns the global heights as an image in [constant Image.FORMAT_RF], using all cores.
    /// Stamps, paths and edits are included, and holes are filled. The pixel at x, y holds the
    /// height at the global X and Z of `origin + Vector2(x, y) * step`. Each side can have up to
    /// 16,384 pixels.
    #[func(gd_self)]
    fn bake_image(this: Gd<Self>, origin: Vector2, size: Vector2i, step: f64) -> Option<Gd<Image>> {
        let ground = Self::state_of(&this).ground_of(&this);
        let origin = precise_xz(origin) - ground.origin.xz();
        let area = BakeArea::checked("ClipmapTerrain.bake_image", origin, size, step)?;
        area.heights(&ground.field, ground.origin.y)
    }
}
