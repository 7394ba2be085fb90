//! What queries remember about each terrain in a tree. It is kept outside the nodes, because
//! borrowing a node makes a system call, which costs twice as much as all the rest of a query.

use std::sync::{Arc, LazyLock, Mutex, PoisonError, Weak};

use glam::DVec2;
use godot::prelude::*;
use rustc_hash::FxHashMap;
use terrain_core::field::{Field, Recent};

use super::ClipmapTerrain;
use crate::binding::convert::precise;
use crate::binding::settings;
use crate::state::ground::Ground;
use crate::state::shapers;

static MEMOS: LazyLock<Mutex<FxHashMap<InstanceId, Memo>>> = LazyLock::new(Mutex::default);

#[derive(Default)]
struct Memo {
    /// The terrain's own field in that epoch of the settings. Weak, so that old maps are freed.
    field: Weak<Field>,
    epoch: u64,
    recent: Recent,
}

/// `None` also while another thread is here: threads do not wait for one another.
fn with<T>(terrain: InstanceId, read: impl FnOnce(&mut Memo) -> T) -> Option<T> {
    MEMOS.try_lock().ok()?.get_mut(&terrain).map(read)
}

pub fn begin(terrain: InstanceId) {
    let mut memos = MEMOS.lock().unwrap_or_else(PoisonError::into_inner);
    memos.entry(terrain).or_default();
}

pub fn end(terrain: InstanceId) {
    let mut memos = MEMOS.lock().unwrap_or_else(PoisonError::into_inner);
    memos.remove(&terrain);
}

/// Exactly [`ClipmapTerrain::ground`].
pub fn ground(terrain: &Gd<ClipmapTerrain>) -> Ground {
    let (id, epoch) = (terrain.instance_id_unchecked(), settings::epoch());
    let Some(known) = with(id, |memo| {
        memo.field.upgrade().filter(|_| memo.epoch == epoch)
    }) else {
        return terrain.bind().ground();
    };
    let field = known.unwrap_or_else(|| {
        let field = terrain.bind().own_field();
        with(id, |memo| {
            (memo.field, memo.epoch) = (Arc::downgrade(&field), epoch)
        });
        field
    });
    let origin = precise(terrain.get_global_position());
    shapers::shaped(id, Ground { field, origin })
}

/// Exactly [`Field::height`].
pub fn height(terrain: &Gd<ClipmapTerrain>, ground: &Ground, position: DVec2) -> f32 {
    let recall = |memo: &mut Memo| memo.recent.height(&ground.field, position);
    with(terrain.instance_id_unchecked(), recall).unwrap_or_else(|| ground.field.height(position))
}
