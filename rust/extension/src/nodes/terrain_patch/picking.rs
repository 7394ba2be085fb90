//! Makes a new mesh ready to be clicked in the editor.

use godot::classes::{ArrayMesh, WorkerThreadPool};
use godot::prelude::*;

/// Builds the tree by which the editor finds a mesh under the mouse, on one of Godot's threads.
/// The editor would otherwise do so when it first shows the mesh, and stand still for seconds.
pub struct Picking {
    pub mesh: Gd<ArrayMesh>,
    task: i64,
}

impl Picking {
    pub fn start(mesh: Gd<ArrayMesh>) -> Self {
        // Bound only to keep the mesh alive, should the patch be freed meanwhile.
        let build = mesh
            .callable("generate_triangle_mesh")
            .unbind(1)
            .bind(vslice![mesh]);
        let task = WorkerThreadPool::singleton().add_task(&build);
        Self { mesh, task }
    }

    /// True once, when it is done.
    pub fn finish(&mut self) -> bool {
        let mut pool = WorkerThreadPool::singleton();
        let is_done = pool.is_task_completed(self.task);
        if is_done {
            pool.wait_for_task_completion(self.task);
        }
        is_done
    }
}
