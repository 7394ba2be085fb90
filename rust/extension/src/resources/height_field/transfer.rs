//! Edits on their way to and from scripts and files.

use godot::global::Error;
use godot::prelude::*;
use terrain_core::field::{Anchors, Features, Packet, Sculpt, StoredError, TextError};
use terrain_core::math::{Area, MAX_DISTANCE};

use crate::binding::convert::precise_xz;
use crate::platform::workers;

/// An area that is left out. Not the empty rectangle, which `Rect2.intersection` gives for a miss.
pub const WHOLE_FIELD: Rect2 = Rect2::new(
    Vector2::splat(-MAX_DISTANCE as f32),
    Vector2::splat(2.0 * MAX_DISTANCE as f32),
);

/// Small work is done on the spot, as the workers may all be busy.
fn run<R: Send>(is_small: bool, work: impl FnOnce() -> R + Send) -> R {
    match is_small {
        true => work(),
        false => workers::pool().install(work),
    }
}

pub fn encode(mut packet: Packet, paths: &Features) -> PackedByteArray {
    (packet.sections.iter_mut()).for_each(|section| section.sculpt.name_paths(paths));
    run(packet.is_small(), || packet.to_bytes()).into()
}

pub fn decode(bytes: &PackedByteArray) -> Result<Packet, StoredError> {
    let bytes = bytes.as_slice();
    run(Packet::is_small_bytes(bytes), || Packet::from_bytes(bytes))
}

pub fn encode_text(mut sculpt: Sculpt, anchors: Anchors, paths: &Features) -> GString {
    sculpt.name_paths(paths);
    GString::from(&run(sculpt.is_small(), || sculpt.to_text(anchors)))
}

pub fn decode_text(text: &str) -> Result<(Anchors, Vec<Sculpt>), TextError> {
    run(Sculpt::is_small_text(text), || Sculpt::from_text(text))
}

pub fn error_code(error: &StoredError) -> Error {
    match error {
        StoredError::Foreign | StoredError::Newer(_) => Error::ERR_FILE_UNRECOGNIZED,
        StoredError::Damaged => Error::ERR_FILE_CORRUPT,
        StoredError::Full => Error::ERR_INVALID_DATA,
    }
}

/// `None` stands for everything.
pub fn read_area(method: &str, area: Rect2) -> Result<Option<Area>, ()> {
    if !area.is_finite() {
        godot_error!("SculptLayer.{method}: area is {area}, but must be finite.");
        return Err(());
    }
    if area.size == Vector2::ZERO {
        return Ok(Some(Area::NOWHERE));
    }
    let [min, size] = [area.abs().position, area.abs().size].map(precise_xz);
    let max = min + size;
    Ok((area != WHOLE_FIELD).then_some(Area { min, max }))
}
