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
    /// Returns the ground layer that shows most above or below a global position, or `null` in a
    /// hole. Use it to choose footstep sounds, for example. Paint, paths, masks and the splat map
    /// all count. The built-in layers are named Grass, Rock, Sand, Snow and Dirt, and changing them
    /// has no effect.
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

    /// Returns a dictionary from each [GroundLayer] that shows at a global position to its weight.
    /// The weights add up to 1. In a hole the dictionary is empty.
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

    /// Returns the [TerrainBiome] with the greatest weight above or below a global position.
    /// Returns `null` if the weight that is left for no biome is greater.
    #[func(gd_self)]
    fn get_biome(this: Gd<Self>, position: Vector3) -> BiomeNode {
        let (ground, listed) = Self::state_of(&this).ground_and_biomes(&this);
        let index = ground.field.biome(ground.to_field_xz(position));
        BiomeNode(index.and_then(|it| listed.biomes.get(it)?.node()))
    }

    /// Returns a dictionary from each [TerrainBiome] at a global position to its weight, for fading
    /// sounds or weather across a border. The weights add up to 1 at most.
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

    /// Returns the unlit colours of the ground, seen from above, as an image in
    /// [constant Image.FORMAT_RGBA8]. Use it for a minimap. Each layer is drawn in its average
    /// colour with [member color_map] on top, and holes are transparent. The arguments are the same
    /// as for [method bake_image].
    ///
    /// You may call it from another thread, but the main thread must not block while it waits for
    /// the result. Only the main thread can read a new or changed texture, so such a texture would
    /// be left out, with an error.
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
