//! A texture array whose layers are replaced one at a time, the one partial update that every
//! renderer has.
//!
//! Once two threads have uploaded at the same time, a `RenderingDevice` spreads a new array's data
//! over several queues and submits only the last layer's. The others arrive late or never. So
//! there an array is made empty, and then filled.
//!
//! Nothing is cleared, so a layer is undefined until it is stored. Direct3D 12 clears through a
//! kind of view that sRGB formats lack, and loses the device.

use godot::classes::image::Format;
use godot::classes::rendering_device::{DataFormat, TextureType, TextureUsageBits};
use godot::classes::{
    Image, ImageTexture, RdTextureFormat, RdTextureView, RenderingDevice, RenderingServer,
    Texture2DArray, Texture2DArrayRd, TextureLayered,
};
use godot::prelude::*;

use crate::servers::pixels::Pixels;
use crate::servers::renderer::{Adapter, Renderer};

#[derive(Clone, Copy)]
pub enum Texel {
    TwoFloats,
    FourHalves,
    FourBytes,
    /// Four bytes for a `source_color` uniform.
    Color,
}

impl Texel {
    fn format(self) -> Format {
        match self {
            Self::TwoFloats => Format::RGF,
            Self::FourBytes | Self::Color => Format::RGBA8,
            Self::FourHalves => Format::RGBAH,
        }
    }

    /// An array's own format, and then any other that it is viewed in.
    fn views(self, is_compressed: bool) -> Vec<DataFormat> {
        let [plain, srgb] = match is_compressed {
            true => [DataFormat::BC3_UNORM_BLOCK, DataFormat::BC3_SRGB_BLOCK],
            false => [DataFormat::R8G8B8A8_UNORM, DataFormat::R8G8B8A8_SRGB],
        };
        match self {
            Self::TwoFloats => vec![DataFormat::R32G32_SFLOAT],
            Self::FourHalves => vec![DataFormat::R16G16B16A16_SFLOAT],
            Self::FourBytes => vec![plain, srgb],
            // `Texture2DArrayRD` decodes sRGB only if that is the texture's own format.
            Self::Color => vec![srgb, plain],
        }
    }

    /// Any thread may make them.
    pub fn pixels(self, size: Vector2i, bytes: &[u8]) -> Pixels {
        Pixels::from_bytes(size, self.format(), bytes)
    }
}

/// A picture of four bytes a texel or of BC3 blocks, as near to the GPU as a worker can take it.
pub struct Layer {
    image: Gd<Image>,
    uploaded: Option<Gd<ImageTexture>>,
}

// SAFETY: each value holds the only reference to its image and texture, and the renderer takes
// calls that create and free textures from any thread.
unsafe impl Send for Layer {}

impl Layer {
    pub fn new(image: Gd<Image>) -> Self {
        let uploaded = device().and_then(|_| ImageTexture::create_from_image(&image));
        Self { image, uploaded }
    }
}

pub struct TextureArray {
    texture: Gd<TextureLayered>,
    /// What `texture` shows, and does not own. Compatibility has none.
    on_device: Option<Rid>,
    size: Vector2i,
}

impl TextureArray {
    pub fn empty(size: Vector2i, layers: usize, texel: Texel) -> Self {
        match device() {
            Some(device) => Self::on(device, size, layers, 1, texel, false),
            None => {
                let blank = Image::create_empty(size.x, size.y, false, texel.format());
                Self::of_images(std::iter::repeat_n(blank, layers).flatten(), size)
            }
        }
    }

    /// The layers have one size and format. `None` if there are none.
    pub fn of(layers: &[Layer], texel: Texel) -> Option<Self> {
        let first = &layers.first()?.image;
        let (size, mipmaps) = (first.get_size(), first.get_mipmap_count() + 1);
        let Some(device) = device() else {
            let images = layers.iter().map(|layer| layer.image.clone());
            return Some(Self::of_images(images, size));
        };
        let is_compressed = first.is_compressed();
        let array = Self::on(device, size, layers.len(), mipmaps, texel, is_compressed);
        // Metal copies blocks only between views of one format.
        let as_srgb = is_compressed && matches!(texel, Texel::Color);
        // Of a mipmap that is smaller than a block, Direct3D copies the block and the others its texels.
        let copies_blocks = is_compressed && Adapter::current().is_direct3d;
        let least = if copies_blocks { 4 } else { 1 };
        let server = RenderingServer::singleton();
        let (to, corner) = (array.on_device?, Vector3::ZERO);
        for (index, layer) in (0..).zip(layers) {
            let uploaded = layer.uploaded.as_ref()?.get_rid();
            let from = server
                .texture_get_rd_texture_ex(uploaded)
                .srgb(as_srgb)
                .done();
            for mip in 0..mipmaps {
                let [width, height] = [size.x, size.y].map(|it| (it >> mip).max(least));
                let extent = Vector3i::new(width, height, 1);
                let copy = vslice![from, to, corner, corner, extent, mip, mip, 0, index];
                call_device("texture_copy", copy);
            }
        }
        Some(array)
    }

    fn of_images(images: impl Iterator<Item = Gd<Image>>, size: Vector2i) -> Self {
        let mut texture = Texture2DArray::new_gd();
        texture.create_from_images(&images.collect::<Array<_>>());
        Self {
            texture: texture.upcast(),
            on_device: None,
            size,
        }
    }

    fn on(
        mut device: Gd<RenderingDevice>,
        size: Vector2i,
        layers: usize,
        mipmaps: i32,
        texel: Texel,
        is_compressed: bool,
    ) -> Self {
        // `Texture2DArrayRD` refuses a single layer.
        let layers = layers.max(2) as u32;
        let views = texel.views(is_compressed);
        let mut format = RdTextureFormat::new_gd();
        format.set_texture_type(TextureType::TYPE_2D_ARRAY);
        format.set_format(views[0]);
        for view in views {
            format.add_shareable_format(view);
        }
        format.set_width(size.x as u32);
        format.set_height(size.y as u32);
        format.set_array_layers(layers);
        format.set_mipmaps(mipmaps as u32);
        format.set_usage_bits(
            TextureUsageBits::SAMPLING_BIT
                | TextureUsageBits::CAN_UPDATE_BIT
                | TextureUsageBits::CAN_COPY_TO_BIT,
        );
        let rid = device.texture_create(&format, &RdTextureView::new_gd());
        let mut texture = Texture2DArrayRd::new_gd();
        // Made on demand, which must not race with a render thread that is setting it.
        texture.get_rid();
        texture.set_texture_rd_rid(rid);
        Self {
            texture: texture.upcast(),
            on_device: Some(rid),
            size,
        }
    }

    pub fn rid(&self) -> Rid {
        self.texture.get_rid()
    }

    pub fn size(&self) -> Vector2i {
        self.size
    }

    /// For an array without mipmaps.
    pub fn store(&mut self, layer: usize, pixels: Pixels) {
        RenderingServer::singleton().texture_2d_update(
            self.rid(),
            &pixels.into_image(),
            layer as i32,
        );
    }
}

impl Drop for TextureArray {
    fn drop(&mut self) {
        if let Some(rid) = self.on_device {
            call_device("free_rid", vslice![rid]);
        }
    }
}

fn device() -> Option<Gd<RenderingDevice>> {
    // Under Compatibility the texture compressor makes a device, which then passes for the main one.
    let device = RenderingServer::singleton().get_rendering_device();
    device.filter(|_| Renderer::current() != Renderer::Compatibility)
}

/// For the methods that only the render thread may call.
fn call_device(method: &str, arguments: &[Variant]) {
    if let Some(device) = device() {
        let call = Callable::from_object_method(&device, method).bind(arguments);
        RenderingServer::singleton().call_on_render_thread(&call);
    }
}
