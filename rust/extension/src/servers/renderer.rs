//! Which of Godot's renderers draws.

use std::sync::LazyLock;

use godot::classes::RenderingServer;
use godot::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Renderer {
    ForwardPlus,
    Mobile,
    Compatibility,
}

impl Renderer {
    pub fn current() -> Self {
        static CURRENT: LazyLock<Renderer> = LazyLock::new(|| {
            let method = RenderingServer::singleton().get_current_rendering_method();
            match method.to_string().as_str() {
                "gl_compatibility" => Renderer::Compatibility,
                "mobile" => Renderer::Mobile,
                _ => Renderer::ForwardPlus,
            }
        });
        *CURRENT
    }
}

/// Beyond those that the inspector can give a camera. By it `light.gdshaderinc` knows to cast no shadow here.
pub const STUDIO_LAYER: u32 = 1 << 31;
