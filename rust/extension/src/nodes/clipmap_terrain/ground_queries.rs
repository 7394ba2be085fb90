//! Questions about what covers the ground. Like those in `queries`, any thread may ask them.

use glam::Vec3Swizzles;
use godot::classes::Image;
use godot::classes::image::Format;
use godot::prelude::*;

use super::ClipmapTerrain;
use crate::binding::convert::precise_xz;
use crate::resources::ground_layer::GroundLayer;
use crate::resources::height_field::BakeArea;
use crate::state::biomes::BiomeNode;

#[godot_api(secondary)]
impl ClipmapTerrain {
    /// The layer that shows most at a global position, whose own height is ignored, with paint, paths,
    /// masks and the splat map. It is `null` in a hole. The built-in layers are named Grass, Rock,
    /// Sand, Snow and Dirt, and changing them has no effect.
    ///
    /// ```gdscript
    /// var ground := terrain.get_ground_layer(player.global_position)
    /// if ground and ground.resource_name == "Snow":
    ///     print("crunch")
    /// ```
    #[func(gd_self)]
    fn get_ground_layer(this: Gd<Self>, position: Vector3) -> Option<Gd<GroundLayer>> {
        let state = Self::state_of(&this);
        let (ground, covering) = (state.ground_of(&this), state.queried_covering());
        let weights = (covering.cover).weights_at(&ground.field, ground.to_field_xz(position))?;
        state.ground_layer(&covering, covering.cover.strongest(&weights))
    }

    /// Each [GroundLayer] that shows at a global position, with its share. The shares sum to 1. In a
    /// hole the dictionary is empty.
    #[func(gd_self)]
    fn get_ground_weights(this: Gd<Self>, position: Vector3) -> VarDictionary {
        let state = Self::state_of(&this);
        let (ground, covering) = (state.ground_of(&this), state.queried_covering());
        let weights = (covering.cover).weights_at(&ground.field, ground.to_field_xz(position));
        let mut shares = VarDictionary::new();
        for (index, weight) in weights.into_iter().flatten().enumerate() {
            if weight > 0.0
                && let Some(layer) = state.ground_layer(&covering, index)
            {
                // A layer may be in the list twice.
                let earlier = shares.get(&layer).map_or(0.0, |it| it.to::<f32>());
                shares.set(&layer, earlier + weight);
            }
        }
        shares
    }

    /// The [TerrainBiome] that has the greatest share at a global position, whose own height is ignored.
    /// It is `null` where more of the ground is in no biome.
    #[func(gd_self)]
    fn get_biome(this: Gd<Self>, position: Vector3) -> BiomeNode {
        let (ground, listed) = Self::state_of(&this).ground_and_biomes(&this);
        let index = ground.field.biome(ground.to_field_xz(position));
        BiomeNode(index.and_then(|it| listed.biomes.get(it)?.node()))
    }

    /// Each [TerrainBiome] at a global position with its share, for fading sounds or weather across a
    /// border. The shares sum to 1 at most.
    #[func(gd_self)]
    fn get_biome_weights(this: Gd<Self>, position: Vector3) -> VarDictionary {
        let (ground, listed) = Self::state_of(&this).ground_and_biomes(&this);
        let found = ground.field.biome_shares_at(ground.to_field_xz(position));
        let mut shares = VarDictionary::new();
        for (biome, share) in listed.biomes.iter().zip(found).filter(|it| it.1 > 0.0) {
            biome.node().inspect(|it| shares.set(it, share));
        }
        shares
    }

    /// The ground's colours from above and without light, for a minimap, as an image in
    /// [constant Image.FORMAT_RGBA8]. Each layer has its average colour, [member color_map] lies over
    /// them, and holes are transparent. The pixels lie as those of [method bake_image] do.
    ///
    /// Only the main thread can fetch a texture's pixels, so if it waits for another thread that is
    /// the first to bake since a texture changed, that logs an error and leaves the texture out.
    #[func(gd_self)]
    fn bake_color_image(
        this: Gd<Self>,
        origin: Vector2,
        size: Vector2i,
        step: f64,
    ) -> Option<Gd<Image>> {
        let state = Self::state_of(&this);
        let (ground, covering) = (state.ground_of(&this), state.queried_covering());
        let origin = precise_xz(origin) - ground.origin.xz();
        let area = BakeArea::checked("ClipmapTerrain.bake_color_image", origin, size, step)?;
        let (colors, columns) = (state.covering.colors(&covering), size.x as usize);
        let (cover, field) = (&covering.cover, &ground.field);
        area.image(Format::RGBA8, |row, bytes| {
            let pixel = |at: usize| glam::USizeVec2::new(at % columns, row + at / columns);
            let position = |at| origin + pixel(at).as_dvec2() * step;
            colors.bake(cover, field, position, bytes.as_chunks_mut().0);
        })
    }
}
