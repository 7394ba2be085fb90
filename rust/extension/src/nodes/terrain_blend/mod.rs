//! The `TerrainBlend` node.

mod multimesh;
mod outsiders;
mod overrides;

use std::collections::BTreeMap;
use std::sync::mpsc::{Receiver, channel};

use godot::classes::notify::Node3DNotification;
use godot::classes::{GeometryInstance3D, Texture2D};
use godot::prelude::*;

use crate::binding::connection::Connection;
use crate::binding::pause;
use crate::binding::problems::Problems;
use crate::binding::tree::descendants;
use crate::blending::{Blender, Fade};
use crate::state::terrain_link::{NO_TERRAIN, TerrainLink, TerrainRef};
use crate::state::tick::{self, Phase};
use crate::state::viewer;
use outsiders::Outsiders;
use overrides::MaterialOverride;

/// Meshes that are checked for new materials in one frame. Nodes do not signal that.
const CHECKS_PER_FRAME: usize = 32;

/// Nodes of this add-on that draw with shaders of their own and are not meant to blend.
const PASSED_OVER: [&str; 5] = [
    "ClipmapTerrain",
    "ProceduralFern",
    "ProceduralTree",
    "TerrainScatter",
    "TerrainBlend",
];

/// Blends the meshes among its descendants into the terrain, so that they have no hard edge at the
/// ground.
///
/// Near the ground, meshes take on the terrain's material and lighting, on any slope. Higher up
/// they keep their own look. Their materials are never changed.
///
/// ```gdscript
/// var blend := TerrainBlend.new()
/// blend.blend_size = 0.8
/// blend.add_child(preload("res://boulder.glb").instantiate())
/// terrain.add_child(blend)
/// ```
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct TerrainBlend {
    /// The terrain to blend into. If it is empty, the nearest [ClipmapTerrain] among this node's
    /// ancestors is used, or else one among its siblings.
    #[export]
    terrain: TerrainRef,
    /// The height over which the ground fades into the object.
    #[export(range = (0.01, 5.0, 0.01, or_greater, suffix = "m"))]
    #[init(val = 0.5)]
    blend_size: f64,
    /// How far above the ground the fade starts.
    #[export(range = (-2.0, 2.0, 0.01, or_greater, or_less, suffix = "m"))]
    blend_offset: f64,
    /// A texture that makes the fade uneven. The object shows through sooner where the red channel
    /// is bright. If it is empty, noise is used.
    #[export]
    transition_mask: Option<Gd<Texture2D>>,
    /// The width of one repeat of [member transition_mask].
    #[export(range = (0.1, 32.0, 0.01, or_greater, suffix = "m"))]
    #[init(val = 4.0)]
    transition_mask_size: f64,

    link: TerrainLink,
    /// Tells of every node that enters or leaves the scene tree.
    traffic: Option<([Connection; 2], Receiver<InstanceId>)>,
    meshes: BTreeMap<InstanceId, MaterialOverride>,
    last_checked: Option<InstanceId>,
    outsiders: Outsiders,
    blender: Blender,
    problems: Problems,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for TerrainBlend {
    fn on_notification(&mut self, what: Node3DNotification) {
        use Node3DNotification as N;
        pause::work_through(self, what);
        match what {
            N::ENTER_TREE | N::EXTENSION_RELOADED => self.base_mut().set_process_internal(true),
            N::INTERNAL_PROCESS => tick::schedule(Phase::Dependants, &self.to_gd(), |mut this| {
                this.bind_mut().update()
            }),
            N::EXIT_TREE => {
                self.meshes.clear();
                (self.traffic, self.link, self.outsiders, self.blender) = Default::default();
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.problems.lines().collect()
    }
}

impl TerrainBlend {
    fn update(&mut self) {
        let node = self.base().clone();
        if !node.is_inside_tree() || viewer::is_headless() {
            return;
        }
        let mut problems = Problems::default();
        let terrain = self.link.resolve(&node, &self.terrain);
        if terrain.is_none() {
            problems.add(NO_TERRAIN);
        }
        let fade = Fade {
            size: problems.number("blend_size", self.blend_size, 0.001..=1000.0, 0.5) as f32,
            offset: problems.number("blend_offset", self.blend_offset, -1000.0..=1000.0, 0.0)
                as f32,
            mask: self.transition_mask.clone(),
            mask_size: problems.number(
                "transition_mask_size",
                self.transition_mask_size,
                0.01..=2048.0,
                4.0,
            ) as f32,
        };
        self.follow_tree(&node);
        self.outsiders.follow(&node);
        self.check_some();
        self.blender.update(terrain, &fade, &mut problems);
        self.problems.report_on(problems, &node);
    }

    fn follow_tree(&mut self, node: &Gd<Node3D>) {
        let mut moved = Vec::new();
        let (_, traffic) = self.traffic.get_or_insert_with(|| {
            let below = descendants::<Node>(node, "GeometryInstance3D");
            moved.extend(below.iter().map(Gd::instance_id));
            let (sender, traffic) = channel();
            let connect = |signal| Connection::to_channel(&node.get_tree(), signal, sender.clone());
            (["node_added", "node_removed"].map(connect), traffic)
        });
        moved.extend(traffic.try_iter());
        for id in moved {
            self.meshes.remove(&id);
            if let Some(mesh) = Gd::try_from_instance_id(id)
                .ok()
                .filter(|mesh| blends(node, mesh))
            {
                self.meshes
                    .entry(id)
                    .or_insert(MaterialOverride::new(mesh))
                    .update(&mut self.blender, &mut self.outsiders);
            }
        }
    }

    fn check_some(&mut self) {
        for (_, mesh) in next_few(&mut self.meshes, &mut self.last_checked) {
            mesh.update(&mut self.blender, &mut self.outsiders);
        }
    }
}

/// This frame's share of `nodes`, which starts after `last` and moves that on.
fn next_few<'a, T>(
    nodes: &'a mut BTreeMap<InstanceId, T>,
    last: &mut Option<InstanceId>,
) -> Vec<(&'a InstanceId, &'a mut T)> {
    use std::ops::Bound::{Excluded, Unbounded};
    let rest = nodes.range_mut((last.map_or(Unbounded, Excluded), Unbounded));
    let few: Vec<_> = rest.take(CHECKS_PER_FRAME).collect();
    *last = few.get(CHECKS_PER_FRAME - 1).map(|it| *it.0);
    few
}

/// Whether `mesh` is below `node`, with nothing in between that looks after its own meshes.
fn blends(node: &Gd<Node3D>, mesh: &Gd<GeometryInstance3D>) -> bool {
    let line = std::iter::successors(Some(mesh.clone().upcast::<Node>()), |node| {
        node.get_parent()
    });
    let mut between = line.take_while(|step| step.instance_id() != node.instance_id());
    node.is_ancestor_of(mesh)
        && !between.any(|step| PASSED_OVER.iter().any(|&class| step.is_class(class)))
}
