//! Takes height files and pictures that are dragged over the ground, or onto a terrain's node.
//!
//! The editor would make a picture the terrain's material, and import it again compressed. So for
//! the length of such a drag a control lies over each view, and leaves only props to the editor.

use godot::classes::notify::NodeNotification;
use godot::classes::{
    Camera3D, Control, EditorInterface, EditorPlugin, GeometryInstance3D, IControl, IEditorPlugin,
    MeshInstance3D, RenderingServer, Tree, control::LayoutPreset,
};
use godot::prelude::*;

use super::floors::{self, pick_nearest};
use super::height_file::{self, Kind};
use crate::binding::tree::{descendants, is_within};
use crate::editor::files::dragged_files;
use crate::editor::scene::scene_root;
use crate::editor::view::{camera_under, ray};
use crate::state::terrain::{Terrain, TerrainState};
use crate::state::viewer::editor::viewports;

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct TerrainFileDropPlugin {
    targets: Vec<Gd<TerrainDropTarget>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for TerrainFileDropPlugin {
    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            NodeNotification::DRAG_BEGIN => drop(self.cover()),
            NodeNotification::DRAG_END | NodeNotification::EXIT_TREE => self.uncover(),
            _ => {}
        }
    }
}

impl TerrainFileDropPlugin {
    fn cover(&mut self) -> Option<()> {
        let terrains = Some(floors::terrains()).filter(|it| !it.is_empty())?;
        let data = self.base().get_viewport()?.gui_get_drag_data();
        let paths = dragged_files(&data)?;
        let kinds: Vec<Kind> = paths.iter().map(|it| Kind::of(it)).collect();
        if kinds.contains(&Kind::Prop) || kinds.iter().all(|it| *it == Kind::Other) {
            return None;
        }
        let are_heights = kinds.iter().all(|it| *it == Kind::Heights);

        let surface = |view: Gd<godot::classes::Viewport>| {
            let children = view.get_parent()?.get_parent()?.get_children();
            children
                .iter_shared()
                .find(|it| it.get_class() == "Control")
        };
        let base = EditorInterface::singleton().get_base_control()?;
        let docks = descendants::<Node>(&base, "SceneTreeDock");
        let trees = docks.iter().flat_map(|it| descendants(it, "Tree"));
        // On the node, a picture may be meant as its splat map or colour map.
        let trees = trees.filter(|_| are_heights);
        for mut parent in viewports().filter_map(surface).chain(trees) {
            let mut target = Gd::from_init_fn(|base| TerrainDropTarget {
                paths: paths.clone(),
                are_heights,
                base,
            });
            target.set_anchors_preset(LayoutPreset::FULL_RECT);
            // A notification is going down the tree, which cannot change meanwhile.
            parent.call_deferred("add_child", vslice![target]);
            self.targets.push(target);
        }
        // The editor picks by gizmos, and a terrain's is a flat sheet that may lie before a prop.
        terrains.iter().for_each(|it| it.node().clear_gizmos());
        Some(())
    }

    fn uncover(&mut self) {
        if !self.targets.is_empty() {
            (floors::terrains().iter()).for_each(|it| it.node().update_gizmos());
        }
        let targets = self.targets.drain(..).filter(Gd::is_instance_valid);
        targets.for_each(|mut it| it.queue_free());
    }
}

#[derive(GodotClass)]
#[class(tool, init, internal, base = Control)]
struct TerrainDropTarget {
    paths: Vec<String>,
    are_heights: bool,
    base: Base<Control>,
}

#[godot_api]
impl IControl for TerrainDropTarget {
    fn has_point(&self, point: Vector2) -> bool {
        Rect2::new(Vector2::ZERO, self.base().get_size()).contains_point(point)
            && self.terrain_at(point).is_some()
    }

    fn can_drop_data(&self, _point: Vector2, _data: Variant) -> bool {
        true
    }

    fn drop_data(&mut self, point: Vector2, _data: Variant) {
        if let Some(terrain) = self.terrain_at(point) {
            let paths = self.paths.clone();
            // Reading a file may draw frames, in which the editor asks `has_point`.
            let _reentrant = self.base_mut();
            height_file::add_layers(&terrain, &paths);
        }
    }
}

impl TerrainDropTarget {
    fn terrain_at(&self, point: Vector2) -> Option<Terrain> {
        let parent = self.base().get_parent_control()?;
        if let Ok(tree) = parent.clone().try_cast::<Tree>() {
            let path: NodePath = tree
                .get_item_at_position(point)?
                .get_metadata(0)
                .try_to()
                .ok()?;
            return TerrainState::of(tree.get_node_or_null(&path)?.instance_id());
        }
        let camera = camera_under(&parent)?;
        let hit = pick_nearest(&floors::grounds(), &camera, point);
        let (from, far) = ray(&camera, point)?;
        if !self.are_heights && meets_prop(&camera, from, hit.map_or(far, |it| it.1))? {
            return None;
        }
        (floors::terrains().into_iter()).nth(hit.map_or(0, |it| it.0))
    }
}

/// Whether a line meets something that the editor can give a material to.
fn meets_prop(camera: &Camera3D, from: Vector3, to: Vector3) -> Option<bool> {
    let root = scene_root()?;
    let server = RenderingServer::singleton();
    let near = server.instances_cull_ray_ex(from, to);
    let near = near.scenario(camera.get_world_3d()?.get_scenario()).done();
    let ids = (near.as_slice().iter()).filter_map(|&id| InstanceId::try_from_i64(id));
    let mut props = ids
        .filter(|&id| TerrainState::of(id).is_none())
        .flat_map(Gd::<GeometryInstance3D>::try_from_instance_id)
        .filter(|it| it.is_visible_in_tree() && is_within(&it.clone().upcast(), &root));
    Some(props.any(|prop| {
        let mesh = prop.clone().try_cast::<MeshInstance3D>().ok();
        let triangles = mesh.and_then(|it| it.get_mesh()?.generate_triangle_mesh());
        let (from, to) = (prop.to_local(from), prop.to_local(to));
        triangles.is_none_or(|it| !it.intersect_segment(from, to).is_empty())
    }))
}
