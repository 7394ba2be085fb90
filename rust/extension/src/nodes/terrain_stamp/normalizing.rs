//! Whether a stamp's map is stretched from 0 to 1, so that one in metres makes no tower.

use godot::classes::Engine;
use godot::prelude::*;
use terrain_core::raster::Raster;

use super::TerrainStamp;
use crate::binding::deferred;
use crate::resources::height_map::HeightMap;
use crate::state::shapers::Shaping;

/// A map with values farther from 0 is taken to be in metres.
const MOST_OF_A_PICTURE: f32 = 2.0;

/// The scale and the offset that take its lowest value to 0 and its highest to 1.
pub fn stretch_of(raster: &Raster) -> [f64; 2] {
    let (low, high) = raster.range();
    let scale = if low < high {
        (f64::from(high) - f64::from(low)).recip()
    } else {
        0.0
    };
    [scale, -f64::from(low) * scale]
}

impl TerrainStamp {
    pub(super) fn normalizes(&self) -> bool {
        self.normalizing
            .unwrap_or_else(|| !self.has_own_scale && self.has_metres() && !self.is_as_stored())
    }

    fn has_metres(&self) -> bool {
        let map = self.height_map.as_ref().and_then(HeightMap::read);
        let range = map.map(|it| it.raster.range());
        range.is_some_and(|(low, high)| high.max(-low) > MOST_OF_A_PICTURE)
    }

    /// Whether a scene has just made it. A node that is made now gets its owner only in a tree.
    fn is_as_stored(&self) -> bool {
        let node = self.base();
        !self.has_entered && (node.get_owner().is_some() || !node.get_scene_file_path().is_empty())
    }

    /// Scenes store `normalize_map` only when it is on, so one that does not name it has it off.
    pub(super) fn keep_stored_relief(&mut self) {
        if self.height_map.is_some() && self.is_as_stored() {
            self.normalizing.get_or_insert(false);
        }
        self.has_entered = true;
    }

    pub(super) fn take_map(&mut self, map: Option<Gd<HeightMap>>) {
        self.has_had_metres |= self.has_metres();
        let is_new = std::mem::replace(&mut self.height_map, map) != self.height_map;
        // A stamp that has shown a map in metres unstretched has a scale for metres. It stays
        // unstretched for the next map, and after an undo.
        let is_settled = self.has_had_metres && self.normalizing == Some(false);
        if !is_new || !self.has_entered || is_settled {
            return;
        }
        self.normalizing
            .take_if(|it| !*it || self.height_map.is_none());
        if Engine::singleton().is_editor_hint() {
            // Fixes the choice, or the first drag of `height_scale` would raise a tower. It is
            // deferred so that a script can set the scale first.
            deferred::call(&self.to_gd(), |mut this| {
                let this = &mut *this.bind_mut();
                if this.has_metres() && this.height_scale.abs() > MOST_OF_A_PICTURE.into() {
                    this.normalizing.get_or_insert(true);
                    this.publish();
                }
            });
        }
    }
}
