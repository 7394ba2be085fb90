//! The tools, as the toolbar offers them.

use godot::global::Key;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Raise,
    Lower,
    Smooth,
    Flatten,
    Ramp,
    Terrace,
    Roughen,
    Erode,
    Hole,
    Paint,
    Tint,
    Wet,
    Plant,
    Erase,
    Place,
}

use Mode::*;

/// In the order of the enum, so that `mode as usize` is an index.
pub const MODES: [Mode; 15] = [
    Raise, Lower, Smooth, Flatten, Ramp, Terrace, Roughen, Erode, Hole, Paint, Tint, Wet, Plant,
    Erase, Place,
];

impl Mode {
    pub fn key(self) -> Option<Key> {
        Some(match self {
            Raise => Key::KEY_1,
            Lower => Key::KEY_2,
            Smooth => Key::KEY_3,
            Flatten => Key::KEY_4,
            Paint => Key::KEY_5,
            Hole => Key::KEY_6,
            Ramp => Key::KEY_7,
            Plant => Key::KEY_8,
            Erase => Key::KEY_9,
            Place => Key::KEY_0,
            Terrace | Roughen | Erode | Tint | Wet => return None,
        })
    }

    pub fn help(self) -> &'static str {
        match self {
            Raise => "Raise the ground. Ctrl lowers it.",
            Lower => "Lower the ground. Ctrl raises it.",
            Smooth => "Even out bumps.",
            Flatten => {
                "Level the ground to where the stroke starts, or to a height. Ctrl picks one."
            }
            Ramp => "Drag from one end of an even slope to the other. Esc gives it up.",
            Terrace => "Cut slopes into level steps.",
            Roughen => "Add bumps and hollows. Ctrl takes them away.",
            Erode => "Let rain cut gullies into slopes.",
            Hole => "Open a hole. Ctrl closes it.",
            Paint => "Paint a ground layer. Ctrl takes paint away.",
            Tint => "Colour the ground. Ctrl takes tint away.",
            Wet => "Make the ground wet. Ctrl dries it.",
            Plant => "Plant copies of a TerrainScatter's children. Ctrl erases them.",
            Erase => "Erase a TerrainScatter's copies.",
            Place => "Place one copy with each click.",
        }
    }

    /// An SVG path of lines, in a square of 16.
    pub fn icon(self) -> &'static str {
        match self {
            Raise => "M1 14c4 0 3.5-4 7-4s3 4 7 4M8 7V1.5M5.5 4 8 1.5 10.5 4",
            Lower => "M1 10c4 0 3.5 4.5 7 4.5S11 10 15 10M8 1.5V9M5.5 6.5 8 9l2.5-2.5",
            Smooth => "M1 6l2.5-4 3 4.5L9.5 2l3 4L15 3M1 13.5c3 0 4-2.5 7-2.5s4 2.5 7 2.5",
            Flatten => "M1 14l3-5h8l3 5M8 1.5V6M6 4l2 2 2-2",
            Ramp => "M1.5 13.5h13v-10z",
            Terrace => "M1 14h4v-4h4V6h4V2h2",
            Roughen => "M1 12l2-5 2 4 2.5-8 2.5 10 2-7 1.5 4L15 8",
            Erode => "M1 14 6.5 3l3 5M6 14l1.5-3-1-2M10 14h5l-3-4M11 1.5l-.5 2M14.5 4 14 6",
            Hole => "M1 5h4v8M15 5h-4v8M5 5c0-2.5 6-2.5 6 0",
            Paint => "M14.5 1.5 7.5 8.5M6 9c-3 0-2 4-4.5 5.5C6 15 8 13 7.5 10.5z",
            Tint => {
                "M5 5a3 3 0 1 0 6 0 3 3 0 1 0-6 0M1.5 11a3 3 0 1 0 6 0 3 3 0 1 0-6 0m7 0a3 3 0 1 0 6 0 3 3 0 1 0-6 0"
            }
            Wet => "M8 1.5C6 5 3.5 7 3.5 10a4.5 4.5 0 0 0 9 0C12.5 7 10 5 8 1.5z",
            Plant => "M5 2 1.5 11h7zM5 11v3.5M11.5 5.5 9.5 11h5zM12 11v3.5",
            Erase => "M5.5 3 1.5 11.5h8zM5.5 11.5v3M10.5 2l4 4M14.5 2l-4 4",
            Place => "M5.5 3 1.5 11.5h8zM5.5 11.5v3M12.5 1.5v5M10 4h5",
        }
    }

    pub fn acts_on_plants(self) -> bool {
        matches!(self, Plant | Erase | Place)
    }

    /// The default strength in percent. `None` for a tool that has no strength.
    pub fn strength(self) -> Option<f64> {
        match self {
            Hole | Place => None,
            Ramp | Plant | Erase => Some(100.0),
            _ => Some(40.0),
        }
    }

    /// The default falloff in percent. `None` for a tool that has no falloff.
    pub fn falloff(self) -> Option<f64> {
        match self {
            Hole | Place => None,
            Raise | Lower => Some(100.0),
            Erase => Some(0.0),
            _ => Some(50.0),
        }
    }
}
