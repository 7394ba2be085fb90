//! The properties that make one kind of rock, and some sets of them.

use godot::prelude::*;

use super::ProceduralRock;
use crate::binding::presets::form;

form! {
    ProceduralRock;
    height: f64,
    width: f64,
    roundness: f64,
}

pub const BOULDER: Form = Form {
    height: 1.2,
    width: 1.9,
    roundness: 0.25,
};

const STONE: Form = Form {
    height: 0.18,
    width: 2.2,
    roundness: 0.75,
};

const SLAB: Form = Form {
    height: 0.5,
    width: 5.5,
    roundness: 0.08,
};

const CRAG: Form = Form {
    height: 4.0,
    width: 0.95,
    roundness: 0.02,
};

const PRESETS: [(i32, Form); 4] = [
    (ProceduralRock::PRESET_BOULDER, BOULDER),
    (ProceduralRock::PRESET_STONE, STONE),
    (ProceduralRock::PRESET_SLAB, SLAB),
    (ProceduralRock::PRESET_CRAG, CRAG),
];
