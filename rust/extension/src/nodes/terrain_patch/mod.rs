//! The `TerrainPatch` node. Its geometry is in `terrain_core::meshes`.

mod picking;
mod surface;

use std::sync::Arc;

use glam::DVec2;
use godot::classes::notify::Node3DNotification;
use godot::classes::{ArrayMesh, EditorInterface, IMeshInstance3D, MeshInstance3D};
use godot::prelude::*;
use terrain_core::field::Field;
use terrain_core::math::in_reach;
use terrain_core::meshes::{MAX_MESH_SIDE, Patch};

use crate::binding::convert::precise_xz;
use crate::binding::deferred;
use crate::binding::pause;
use crate::binding::signals;
use crate::platform::workers::{self, Jobs};
use crate::resources::height_field::{self, HeightField};
use crate::state::terrain_link::{TerrainLink, TerrainRef};
use crate::state::viewer;
use picking::Picking;
use surface::Surface;

/// An ordinary static mesh of part of a terrain or a [HeightField], for lightmaps, glTF export and any material.
///
/// The mesh changes only when it is generated, and is saved with the scene. Patches that share an
/// edge and a [member triangle_size] meet without a seam in position or lighting.
///
/// ```gdscript
/// var patch := TerrainPatch.new()
/// patch.height_field = field
/// patch.vertex_count = Vector2i(257, 257)
/// patch.max_error = 0.1
/// patch.generate()
/// add_child(patch)
/// ```
#[derive(GodotClass)]
#[class(tool, init, base = MeshInstance3D)]
pub struct TerrainPatch {
    /// The terrain to make a mesh of, with its stamps and paths. If both this and
    /// [member height_field] are empty, the nearest [ClipmapTerrain] among this node's ancestors or
    /// siblings is used. If there is none, the patch shows the default hills.
    #[export]
    terrain: TerrainRef,
    /// The shape of the ground, unless [member terrain] is set.
    #[export]
    height_field: Option<Gd<HeightField>>,
    /// The X and Z in the field of the patch's first vertex. It extends toward +X and +Z.
    #[export]
    #[var(hint = NONE, hint_string = "suffix:m")]
    base_world_position: Vector2,
    /// The distance between vertices.
    #[export(range = (0.05, 16.0, 0.001, or_greater, suffix = "m"))]
    #[init(val = 1.0)]
    triangle_size: f64,
    /// The number of vertices along X and Z. Each must be at least 2, and there can be up to 2049
    /// by 2049 in total.
    #[export]
    #[init(val = Vector2i::new(129, 129))]
    vertex_count: Vector2i,
    /// Simplifies the mesh if it is above 0. Triangles are merged as long as the mesh stays within
    /// this distance of every vertex of the grid. The edge of the patch keeps all its vertices.
    #[export(range = (0.0, 4.0, 0.001, or_greater, suffix = "m"))]
    max_error: f64,
    /// Puts the first vertex at this node's X and Z, which keeps the mesh precise when the patch
    /// comes from far away in the field. If it is off, the node's position is the origin of the
    /// field, as for a terrain.
    #[export]
    start_at_node: bool,
    /// Calls [method generate_in_background].
    #[export_tool_button(fn = Self::generate_in_background, name = "Generate", icon = "MeshInstance3D")]
    _generate_button: PhantomVar<Callable>,

    jobs: Jobs<Surface>,
    /// Each with whether it is still wanted. Godot's tasks cannot be cancelled.
    picking: Vec<(Picking, bool)>,
    base: Base<MeshInstance3D>,
}

#[godot_api]
impl IMeshInstance3D for TerrainPatch {
    fn on_notification(&mut self, what: Node3DNotification) {
        pause::work_through(self, what);
        if what == Node3DNotification::INTERNAL_PROCESS {
            self.collect();
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let empty = self.base().get_mesh().is_none();
        let hint = empty.then(|| "There is no mesh yet. Press Generate.".to_owned());
        self.read()
            .err()
            .or(hint)
            .iter()
            .map(GString::from)
            .collect()
    }
}

#[godot_api]
impl TerrainPatch {
    /// Emitted when the mesh from [method generate_in_background] has been set.
    #[signal]
    fn generated();

    /// Builds [member MeshInstance3D.mesh] now, using all cores, and returns it. If a setting is
    /// invalid, it logs an error, keeps the old mesh and returns `null`.
    #[func]
    fn generate(&mut self) -> Option<Gd<ArrayMesh>> {
        let (patch, field) = self.begin()?;
        let mesh = workers::pool()
            .install(|| Surface::new(patch, &field))
            .into_mesh();
        self.pass_on_material(mesh.clone());
        self.base_mut().set_mesh(&mesh);
        self.base_mut().update_configuration_warnings();
        Some(mesh)
    }

    /// Like [method generate], but returns at once. In a later frame, while the node is in the
    /// tree, it sets the mesh and emits [signal generated]. Calling either method again cancels
    /// this call.
    #[func]
    fn generate_in_background(&mut self) {
        if let Some((patch, field)) = self.begin() {
            self.jobs.spawn(move || Surface::new(patch, &field));
            self.base_mut().set_process_internal(true);
        }
    }
}

impl TerrainPatch {
    fn read(&self) -> Result<Patch, String> {
        let (count, step, max_error) = (self.vertex_count, self.triangle_size, self.max_error);
        if count.x.min(count.y) < 2 || count.x as u64 * count.y as u64 > MAX_MESH_SIDE.pow(2) {
            return Err(format!(
                "vertex_count is {count}, but must be at least 2 each way and at most {MAX_MESH_SIDE} by {MAX_MESH_SIDE} in all. Use several patches for more."
            ));
        }
        if !(0.001..=1e5).contains(&step) {
            return Err(format!(
                "triangle_size is {step:?}, but must be from 0.001 to 100000."
            ));
        }
        if !(0.0..).contains(&max_error) {
            return Err(format!(
                "max_error is {max_error:?}, but must be 0 or more."
            ));
        }
        let base = self.base_world_position;
        let corner = precise_xz(base);
        let count = glam::USizeVec2::new(count.x as usize, count.y as usize);
        if !(in_reach(corner) && in_reach(corner + count.as_dvec2() * step)) {
            return Err(format!(
                "base_world_position is {base}, which puts the patch beyond the field."
            ));
        }
        Ok(Patch {
            corner,
            offset: if self.start_at_node {
                DVec2::ZERO
            } else {
                corner
            },
            step,
            count,
            max_error: max_error as f32,
        })
    }

    /// What to make, in place of any mesh that is on its way.
    fn begin(&mut self) -> Option<(Patch, Arc<Field>)> {
        let refuse = |problem: &String| godot_error!("{}: {problem}", self.title());
        let patch = self.read().inspect_err(refuse).ok()?;
        self.jobs = Jobs::default();
        self.picking
            .iter_mut()
            .for_each(|(_, wanted)| *wanted = false);
        Some((patch, self.field()))
    }

    fn field(&self) -> Arc<Field> {
        let node = self.base();
        let terrain = match (self.terrain.state(), &self.height_field) {
            (None, Some(field)) => return HeightField::state_of(field).refresh(),
            (None, None) if node.is_inside_tree() => {
                TerrainLink::default().resolve(&node, &self.terrain)
            }
            (terrain, _) => terrain,
        };
        let terrain = terrain.inspect(|it| it.poll());
        terrain.map_or_else(height_field::default_hills, |it| it.ground().field)
    }

    fn title(&self) -> String {
        format!("TerrainPatch {}", self.base().get_name())
            .trim()
            .into()
    }

    fn collect(&mut self) {
        let editing = viewer::is_edited(&self.base());
        let mut ready = self.jobs.take().map(Surface::into_mesh);
        if let Some(mesh) = ready.take_if(|_| editing) {
            self.picking.push((Picking::start(mesh), true));
        }
        for (picking, wanted) in self.picking.extract_if(.., |(picking, _)| picking.finish()) {
            ready = ready.or(wanted.then_some(picking.mesh));
        }
        if self.jobs.has_failed() {
            self.generate_in_background();
        }
        let waiting = self.jobs.outstanding() > 0 || !self.picking.is_empty();
        self.base_mut().set_process_internal(waiting);
        let Some(mesh) = ready else {
            return;
        };
        self.pass_on_material(mesh.clone());
        match editing {
            true => self.set_mesh_with_undo(&mesh),
            false => self.base_mut().set_mesh(&mesh),
        }
        self.base_mut().update_configuration_warnings();
        // Outside this notification, as a handler may free the node.
        deferred::call(&self.to_gd(), |this| {
            signals::emit(this.instance_id(), "generated", &[])
        });
    }

    /// This also marks the scene as unsaved.
    fn set_mesh_with_undo(&mut self, mesh: &Gd<ArrayMesh>) {
        let guard = self.base_mut();
        let node: Gd<MeshInstance3D> = guard.clone();
        if let Some(mut history) = EditorInterface::singleton().get_editor_undo_redo() {
            history.create_action("Generate Terrain Patch");
            history.add_do_property(&node, "mesh", &mesh.to_variant());
            history.add_undo_property(&node, "mesh", &node.get_mesh().to_variant());
            history.commit_action();
        }
    }

    fn pass_on_material(&self, mut new: Gd<ArrayMesh>) {
        if let Some(old) = self.base().get_mesh()
            && old.get_surface_count().min(new.get_surface_count()) > 0
        {
            new.surface_set_material(0, old.surface_get_material(0).as_ref());
        }
    }
}
