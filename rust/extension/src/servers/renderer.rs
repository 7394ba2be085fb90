//! Which of Godot's renderers draws, and on what.

use std::sync::LazyLock;

use godot::classes::RenderingServer;
use godot::classes::rendering_device::DeviceType;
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

/// What the graphics adapter is and can do.
pub struct Adapter {
    /// Whether it samples BC3 blocks.
    pub has_s3tc: bool,
    /// Whether it rasterises on the CPU.
    pub is_software: bool,
    pub is_direct3d: bool,
}

impl Adapter {
    pub fn current() -> &'static Self {
        static CURRENT: LazyLock<Adapter> = LazyLock::new(|| {
            let server = RenderingServer::singleton();
            // OpenGL tells no type.
            let name = server.get_video_adapter_name();
            let software = ["llvmpipe", "softpipe", "SwiftShader", "Basic Render"];
            Adapter {
                has_s3tc: server.has_os_feature("s3tc"),
                is_software: server.get_video_adapter_type() == DeviceType::CPU
                    || software.into_iter().any(|it| name.contains(it)),
                is_direct3d: server.get_current_rendering_driver_name() == "d3d12",
            }
        });
        &CURRENT
    }
}

/// The render layer of the cameras that take impostors' pictures. The inspector cannot set it, so
/// `light.gdshaderinc` can rely on it to leave out far shadows.
pub const STUDIO_LAYER: u32 = 1 << 31;
