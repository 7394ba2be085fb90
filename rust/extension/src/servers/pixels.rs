//! Engine images that pass between the main thread and a worker.

use std::sync::mpsc::channel;
use std::time::Duration;

use godot::classes::image::{Format, Interpolation};
use godot::classes::{Image, Texture2D};
use godot::init::is_main_thread;
use godot::prelude::*;
use terrain_core::ground::textures::{Picture, bc3};

use crate::binding::deferred;

const PATIENCE: Duration = Duration::from_secs(5);

/// Whether it changes without a signal.
pub fn is_live(texture: &Gd<Texture2D>) -> bool {
    texture.is_class("ViewportTexture") || texture.is_class("AnimatedTexture")
}

/// An image that nothing else refers to. Copies share their bytes until one is changed.
pub struct Pixels(Gd<Image>);

// SAFETY: each value holds the only reference to its image, and images belong to no thread.
unsafe impl Send for Pixels {}

impl Clone for Pixels {
    fn clone(&self) -> Self {
        Self::copy_of(&self.0)
    }
}

impl From<Picture> for Pixels {
    fn from(picture: Picture) -> Self {
        let size = Vector2i::new(picture.width as i32, picture.height as i32);
        Self::from_bytes(size, Format::RGBA8, picture.pixels.as_flattened())
    }
}

impl Pixels {
    pub fn from_bytes(size: Vector2i, format: Format, bytes: &[u8]) -> Self {
        let mut image = Image::new_gd();
        image.set_data(size.x, size.y, false, format, &bytes.into());
        Self(image)
    }

    pub fn of(texture: &Gd<Texture2D>) -> Option<Self> {
        texture
            .get_image()
            .filter(|image| !image.is_empty())
            .as_ref()
            .map(Self::copy_of)
    }

    /// [`Self::of`] for any thread. The renderer answers only on the main one, which may itself be
    /// waiting for the caller, so this gives up after a while and logs why.
    pub fn fetch(texture: &Gd<Texture2D>) -> Option<Self> {
        if is_main_thread() {
            return Self::of(texture);
        }
        let (id, (sender, answer)) = (texture.instance_id(), channel());
        deferred::run(move || {
            let texture = Gd::try_from_instance_id(id).ok();
            _ = sender.send(texture.as_ref().and_then(Self::of));
        });
        answer.recv_timeout(PATIENCE).unwrap_or_else(|_| {
            godot_error!(
                "{texture} is left out: only the main thread can read its pixels, and that has not ended a frame in {PATIENCE:?}. Do not make it wait for this thread, or make the call once on the main thread first."
            );
            None
        })
    }

    pub fn copy_of(image: &Gd<Image>) -> Self {
        let mut copy = Image::new_gd();
        copy.copy_from(image);
        Self(copy)
    }

    /// A square of four bytes a texel, with all its mipmaps.
    pub fn with_own_mipmaps(side: usize, bytes: &[u8]) -> Self {
        let mut image = Image::new_gd();
        image.set_data(side as i32, side as i32, true, Format::RGBA8, &bytes.into());
        Self(image)
    }

    pub fn bytes(&self) -> PackedByteArray {
        self.0.get_data()
    }

    pub fn into_image(self) -> Gd<Image> {
        self.0
    }

    pub fn with_mipmaps(mut self) -> Self {
        self.0.generate_mipmaps();
        self
    }

    /// In BC3 blocks, for a square of four bytes a texel whose side is a power of two.
    pub fn compressed(mut self, content: bc3::Content) -> Self {
        let (side, bytes) = (self.0.get_width(), self.bytes());
        let blocks = bc3::compress(side as usize, bytes.as_slice().as_chunks().0, content);
        let has_mipmaps = self.0.has_mipmaps();
        (self.0).set_data(
            side,
            side,
            has_mipmaps,
            Format::DXT5,
            &blocks.as_slice().into(),
        );
        self
    }

    /// Gives all images one size and format, for an array. If they have that already, they stay
    /// compressed.
    pub fn alike(all: Vec<Self>) -> Option<Vec<Self>> {
        let kind = |Self(image): &Self| (image.get_size(), image.get_format(), image.has_mipmaps());
        if all.iter().all(|it| kind(it) == kind(&all[0])) {
            return Some(all);
        }
        let sides = all.iter().map(|it| it.0.get_width().max(it.0.get_height()));
        let side = sides.max()? as usize;
        let resized = |it: Self| Some(Self::from(it.picture(Some(side))?).with_mipmaps());
        all.into_iter().map(resized).collect()
    }

    /// As 8-bit colour, and as a square of `side` if that is given. Godot logs a format that it
    /// cannot decompress.
    pub fn picture(self, side: Option<usize>) -> Option<Picture> {
        let mut image = self.0;
        image.clear_mipmaps();
        if image.is_compressed() && image.decompress() != godot::global::Error::OK {
            return None;
        }
        image.convert(Format::RGBA8);
        if let Some(side) = side.map(|side| side as i32) {
            let shrinks = image.get_width().max(image.get_height()) > side;
            let filter = if shrinks {
                Interpolation::TRILINEAR
            } else {
                Interpolation::BILINEAR
            };
            image.resize_ex(side, side).interpolation(filter).done();
            image.clear_mipmaps();
        }
        Some(Picture {
            width: image.get_width() as usize,
            height: image.get_height() as usize,
            pixels: image.get_data().as_slice().as_chunks().0.to_vec(),
        })
    }
}
