//! Generated textures that all nodes share, such as leaves and bark.

use godot::classes::{ImageTexture, Texture2D};
use godot::prelude::*;
use parking_lot::Mutex;

use super::pixels::Pixels;
use crate::platform::workers::Jobs;

/// Nodes share textures by name, and the last one frees them.
static SHARED: Mutex<Vec<(String, InstanceId)>> = Mutex::new(Vec::new());

fn shared(name: &str) -> Option<Gd<Texture2D>> {
    let id = SHARED.lock().iter().find(|it| it.0 == name)?.1;
    Gd::try_from_instance_id(id).ok()
}

/// `pixels` is called unless some node has the texture of that name.
pub fn shared_texture(name: &str, pixels: impl FnOnce() -> Pixels) -> Option<Gd<Texture2D>> {
    shared(name).or_else(|| {
        let texture = ImageTexture::create_from_image(&pixels().into_image())?;
        SHARED.lock().retain(|it| it.0 != name);
        SHARED.lock().push((name.into(), texture.instance_id()));
        Some(texture.upcast())
    })
}

/// A shared texture that is made on a worker.
#[derive(Default)]
pub struct LazyTexture {
    name: String,
    job: Jobs<Pixels>,
    texture: Option<Gd<Texture2D>>,
}

impl LazyTexture {
    /// Call it once a frame. It gives the previous texture until the one of that name has been
    /// made.
    pub fn get(
        &mut self,
        name: &str,
        pixels: impl FnOnce() -> Pixels + Send + 'static,
    ) -> Option<Gd<Texture2D>> {
        if self.name != name || self.job.has_failed() {
            (self.name, self.job) = (name.into(), Jobs::default());
            match shared(name) {
                Some(texture) => self.texture = Some(texture),
                None => self.job.spawn(pixels),
            }
        }
        if let Some(pixels) = self.job.take() {
            self.texture = shared_texture(name, || pixels);
        }
        self.texture.clone()
    }

    pub fn is_settled(&self) -> bool {
        self.job.outstanding() == 0
    }
}
