//! The `TerrainBiome` node. What it does to the ground is in `terrain_core::field` and `terrain_core::ground`.

use godot::classes::MeshInstance3D;
use godot::classes::notify::Node3DNotification;
use godot::init::is_main_thread;
use godot::prelude::*;

use crate::binding::deferred;
use crate::binding::problems::Problems;
use crate::binding::settings::{ObjectList, Shared};
use crate::binding::threads::Listing;
use crate::resources::ground_layer::GroundLayer;
use crate::resources::layers;
use crate::state::biomes::BiomeState;
use crate::state::shapers::{OUTSIDERS, Shaping};
use crate::state::terrain_link::{NO_TERRAIN, TerrainLink, TerrainRef};

/// A kind of landscape, such as forest or desert, with its own heights, ground layers and plants.
///
/// It applies wherever its [member mask] allows, across the whole endless terrain, and blends into
/// its neighbours. A [TerrainScatter] that is a descendant of this node grows only inside the
/// biome. Where biomes overlap, the one that comes later in the scene tree lies on top. The node's
/// position does not matter, so you can save a biome as a scene and add it to any terrain.
///
/// ```gdscript
/// var heights := TerrainMask.new()
/// heights.min_value = 40.0
/// heights.softness = 20.0
/// var scree := GroundLayer.new()
/// scree.built_in = GroundLayer.BUILT_IN_SCREE
///
/// var tops := TerrainBiome.new()
/// tops.mask = heights
/// tops.add_ground_layer(scree)
/// terrain.add_child(tops)
/// print(terrain.get_biome(player.global_position) == tops)
/// ```
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct TerrainBiome {
    /// The terrain that this biome is part of. If it is empty, the nearest [ClipmapTerrain] among
    /// this node's ancestors is used, or else one among its siblings.
    #[export]
    #[var(set)]
    terrain: TerrainRef,
    /// A disabled biome has no effect, and its scatters grow nothing.
    #[export]
    #[init(val = Shared::new(true))]
    enabled: Shared<bool>,
    /// Where the biome applies. This is a [TerrainMask], or a height layer whose height is clamped
    /// to 0..1. If it is empty, the biome is everywhere. The mask measures the ground as it is
    /// before any biome, stamp, path or edit. Its softness sets the width of the border.
    #[export]
    #[var(hint = RESOURCE_TYPE, hint_string = layers::MASK_CLASSES)]
    mask: Shared<Option<Gd<Resource>>>,
    /// Layers that change the heights inside the biome, applied from first to last. Their masks
    /// measure the same ground as [member mask]. River beds are not changed.
    #[export]
    #[var(hint = TYPE_STRING, hint_string = "24/17:NoiseComponent,HeightMapLayer,CurveLayer,LayerGroup")]
    height_layers: ObjectList,
    /// Ground layers that cover the terrain's own inside the biome, each on top of those before it.
    /// A layer with no slope limits leaves the terrain's cliffs visible. A terrain and its biomes
    /// can have 32 layers in total.
    #[export]
    #[var(hint = TYPE_STRING, hint_string = "24/17:GroundLayer")]
    ground_layers: ObjectList,

    /// While it is in a tree.
    state: Option<Listing<BiomeState>>,
    link: TerrainLink,
    problems: Problems,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for TerrainBiome {
    fn on_notification(&mut self, what: Node3DNotification) {
        use Node3DNotification as N;
        match what {
            N::ENTER_TREE | N::EXTENSION_RELOADED | N::PATH_RENAMED
                if self.base().is_inside_tree() =>
            {
                let (id, name) = (self.base().instance_id(), self.base().get_name());
                let lists = [&self.height_layers, &self.ground_layers].map(Clone::clone);
                let register =
                    || BiomeState::register(id, self.enabled.clone(), self.mask.clone(), lists);
                self.state
                    .get_or_insert_with(register)
                    .name
                    .set(name.to_string());
                self.publish();
            }
            N::EXIT_TREE => {
                self.link = TerrainLink::default();
                self.state.take().inspect(|it| it.join(None));
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.problems.lines().collect()
    }
}

#[godot_api]
impl TerrainBiome {
    /// Appends a layer to [member height_layers].
    #[func]
    fn add_height_layer(&mut self, layer: Option<Gd<Resource>>) {
        self.height_layers.push(&layer.to_variant());
    }

    /// Appends a layer to [member ground_layers].
    #[func]
    fn add_ground_layer(&mut self, layer: Option<Gd<GroundLayer>>) {
        self.ground_layers.push(&layer.to_variant());
    }

    #[func]
    fn set_terrain(&mut self, terrain: Option<Gd<MeshInstance3D>>) {
        self.terrain.set(terrain);
        self.publish();
    }
}

impl TerrainBiome {
    /// Later in the frame, as a terrain that is added after it is no mistake.
    fn report(&mut self) {
        let (mut found, node) = (Problems::default(), self.to_gd());
        if (self.state.as_ref()).is_some_and(|it| it.terrain().is_none() && !it.is_edited_alone()) {
            found.add(NO_TERRAIN);
        }
        self.problems.report_on(found, &node);
    }
}

#[godot_dyn]
impl Shaping for TerrainBiome {
    fn publish(&mut self) {
        let Some(state) = &self.state else {
            return;
        };
        let id = state.id;
        let later = move |work: fn(&mut Self)| {
            deferred::call_by_id(id, move |mut it: Gd<Self>| work(&mut it.bind_mut()));
        };
        if !is_main_thread() {
            return later(Self::publish);
        }
        let mut node = self.base().clone();
        let terrain = self.link.resolve(&node, &self.terrain);
        state.join(terrain.as_ref());
        node.add_to_group(OUTSIDERS);
        later(Self::report);
    }
}

impl Drop for TerrainBiome {
    fn drop(&mut self) {
        self.state.take().inspect(|it| it.join(None));
    }
}
