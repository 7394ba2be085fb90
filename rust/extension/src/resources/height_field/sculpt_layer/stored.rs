//! How scenes and resources hold a layer's edits: as lines that Git can merge, or else as bytes.

use std::hash::{BuildHasher, RandomState};

use godot::prelude::*;
use terrain_core::field::{Anchors, Features, Packet, Sculpt, Section};

use super::SculptLayer;
use crate::resources::height_field::transfer::{decode, decode_text, encode, encode_text};

pub(super) const BYTES: &str = "_data";
pub(super) const TEXT: &str = "_edits";

/// Stored data that is damaged or too new, kept so that saving loses nothing.
#[derive(Clone)]
pub(super) struct Unread {
    pub bytes: PackedByteArray,
    is_text: bool,
    pub why: String,
}

pub(super) fn random_anchors() -> Anchors {
    Anchors(RandomState::new().hash_one(()) as u32)
}

impl SculptLayer {
    /// The property that is saved. Text is for one layer, and not for those of a whole field.
    pub(super) fn stored_property(&self) -> &'static str {
        match self.holds_a_field() || self.unread.as_ref().is_some_and(|it| !it.is_text) {
            true => BYTES,
            false => TEXT,
        }
    }

    /// With labels and paths as they are now.
    fn current_sections(&self) -> (Vec<Section>, Features) {
        let mut sections = self.sections();
        let Some(terrain) = self.fields().next().and_then(|it| it.user()) else {
            return (sections, self.paths.clone());
        };
        (sections.iter_mut()).for_each(|section| terrain.relabel(&mut section.sculpt));
        (sections, terrain.paths())
    }

    pub(super) fn write_bytes(&self) -> PackedByteArray {
        if let Some(unread) = &self.unread {
            return unread.bytes.clone();
        } else if self.is_blank() {
            return PackedByteArray::new();
        }
        let (sections, paths) = self.current_sections();
        encode(Packet::whole(sections), &paths)
    }

    pub(super) fn write_text(&self) -> GString {
        if self.stored_property() != TEXT {
            return GString::new();
        } else if let Some(unread) = &self.unread {
            return unread.bytes.get_string_from_utf8();
        }
        let (mut sections, paths) = self.current_sections();
        encode_text(sections.swap_remove(0).sculpt, self.anchors, &paths)
    }

    pub(super) fn read_bytes(&mut self, bytes: PackedByteArray) {
        self.forget_edits();
        match (!bytes.is_empty()).then(|| decode(&bytes)) {
            None => {}
            Some(Ok(Packet { sections, .. })) => {
                // Two branches that each turn these into text then differ only in their edits.
                self.anchors = Anchors::of(bytes.as_slice());
                // `enabled` and `blend_mode` are stored as properties too.
                match <[Section; 1]>::try_from(sections) {
                    Ok([only]) => self.sculpt = only.sculpt,
                    Err(sections) => self.held = sections,
                }
            }
            Some(Err(error)) => self.keep_unread(bytes, false, error.to_string()),
        }
        self.notifier.notify();
    }

    pub(super) fn read_text(&mut self, text: &GString) {
        self.forget_edits();
        let bytes = text.to_utf8_buffer();
        let read = || decode_text(&String::from_utf8_lossy(bytes.as_slice()));
        match (!bytes.is_empty()).then(read) {
            None => {}
            Some(Ok((anchors, sculpts))) => {
                self.anchors = anchors;
                match <[Sculpt; 1]>::try_from(sculpts) {
                    Ok([only]) => self.sculpt = only,
                    Err(sculpts) => {
                        self.held = sculpts.into_iter().map(Section::of).collect();
                        self.is_overfull = true;
                    }
                }
            }
            Some(Err(error)) => self.keep_unread(bytes, true, error.to_string()),
        }
        self.notifier.notify();
    }

    fn forget_edits(&mut self) {
        (self.sculpt, self.held) = (Sculpt::default(), Vec::new());
        (self.unread, self.is_overfull) = (None, false);
    }

    fn keep_unread(&mut self, bytes: PackedByteArray, is_text: bool, why: String) {
        let path = self.base().get_path();
        godot_error!(
            "SculptLayer {path}: {why}. It reads as empty, and saving keeps the data as it is."
        );
        self.unread = Some(Unread {
            bytes,
            is_text,
            why,
        });
    }

    /// Whether it holds nothing, readable or not.
    pub fn is_blank(&self) -> bool {
        self.sculpt.is_empty() && !self.holds_a_field() && self.is_readable()
    }

    /// Gives copies of `layer` that hold the merged edits that it has no room for.
    pub fn split_overfull(layer: &mut Gd<Self>) -> Vec<Gd<Self>> {
        let sculpts: Vec<Sculpt> = {
            let mut own = layer.bind_mut();
            if !std::mem::take(&mut own.is_overfull) {
                return Vec::new();
            }
            own.held.drain(..).map(|it| it.sculpt).collect()
        };
        let more = (1..).zip(&sculpts[1..]).map(|(number, sculpt)| {
            let mut copy = Self::copy_of(layer);
            let mut own = copy.bind_mut();
            (own.sculpt, own.anchors.0) = (sculpt.clone(), own.anchors.0.wrapping_add(number));
            drop(own);
            copy
        });
        let more = more.collect();
        layer.bind_mut().set_sculpt(sculpts[0].clone());
        more
    }
}
