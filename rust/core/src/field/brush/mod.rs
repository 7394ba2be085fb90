//! The edits that scripts and the editor make with a brush.

mod disc;
mod draft;
mod landforms;
mod rain;
mod stroke;
mod tip;

use glam::DVec2;

pub use draft::{CopyChanges, Draft};
pub use tip::{Shape, Tip};

use super::{MAX_HEIGHT, MAX_SCULPT_TILES, PAINT_LAYERS, Tint};
use crate::math::{MAX_DISTANCE, in_reach};

pub const MAX_RADIUS_CELLS: f64 = 512.0;
pub const MAX_RAMP_CELLS: f64 = 4096.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    Raise {
        amount: f64,
    },
    Flatten {
        height: f64,
        strength: f64,
    },
    Smooth {
        strength: f64,
    },
    Hole {
        open: bool,
    },
    /// Layer -1 takes paint away.
    Paint {
        layer: i64,
        strength: f64,
    },
    /// An even slope from the brush's centre, with a height for each end.
    Ramp {
        to: DVec2,
        heights: [f64; 2],
        strength: f64,
    },
    Terrace {
        step: f64,
        strength: f64,
    },
    /// Bumps and hollows that are about `size` wide, and reach up to `amount` either way.
    Roughen {
        amount: f64,
        size: f64,
    },
    Erode {
        strength: f64,
    },
    Tint {
        tint: Tint,
        strength: f64,
    },
}

impl Tool {
    /// The outer share of the radius over which it fades, unless its tip has another.
    pub fn falloff(self) -> f32 {
        match self {
            Self::Raise { .. } => 1.0,
            _ => 0.5,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Brush {
    pub center: DVec2,
    pub radius: f64,
    pub tool: Tool,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum BrushError {
    #[error("center is NaN, or over {MAX_DISTANCE} m from the field's origin")]
    Center,
    #[error(
        "radius is {radius:?}, but must be above 0 and at most {limit} m, which is {MAX_RADIUS_CELLS} cells"
    )]
    Radius { radius: f64, limit: f64 },
    #[error("{name} is {value:?}, but must be from {min} to {max}")]
    Number {
        name: &'static str,
        value: f64,
        min: f64,
        max: f64,
    },
    #[error(
        "from and to must be finite, and at most {limit} m apart, which is {MAX_RAMP_CELLS} cells"
    )]
    Length { limit: f64 },
    #[error("the SculptLayer would pass its limit of {MAX_SCULPT_TILES} tiles. Clear a part of it")]
    Full,
}

pub fn check_number(name: &'static str, value: f64, min: f64, max: f64) -> Result<(), BrushError> {
    match (min..=max).contains(&value) {
        true => Ok(()),
        false => Err(BrushError::Number {
            name,
            value,
            min,
            max,
        }),
    }
}

pub(crate) fn check_disc(center: DVec2, radius: f64, cell_size: f64) -> Result<(), BrushError> {
    let limit = MAX_RADIUS_CELLS * cell_size;
    match (in_reach(center), radius > 0.0 && radius <= limit) {
        (false, _) => Err(BrushError::Center),
        (_, false) => Err(BrushError::Radius { radius, limit }),
        _ => Ok(()),
    }
}

impl Brush {
    /// Whether this can be used on a grid of `cell_size`.
    pub fn check(&self, cell_size: f64) -> Result<(), BrushError> {
        check_disc(self.center, self.radius, cell_size)?;
        let highest = f64::from(MAX_HEIGHT);
        let metres = |name, value| check_number(name, value, -highest, highest);
        let share = |name, value| check_number(name, value, 0.0, 1.0);
        let (own, strength) = match self.tool {
            Tool::Raise { amount } => (metres("amount", amount), 1.0),
            Tool::Flatten { height, strength } => (metres("center.y", height), strength),
            Tool::Smooth { strength } | Tool::Erode { strength } => (Ok(()), strength),
            Tool::Hole { .. } => (Ok(()), 1.0),
            Tool::Paint { layer, strength } => {
                let last = PAINT_LAYERS as f64 - 1.0;
                (check_number("layer", layer as f64, -1.0, last), strength)
            }
            Tool::Ramp {
                to,
                heights: [from, end],
                strength,
            } => {
                let limit = MAX_RAMP_CELLS * cell_size;
                let fits = (to.distance(self.center) <= limit).then_some(());
                let fits = fits.ok_or(BrushError::Length { limit });
                (
                    fits.and(metres("from.y", from)).and(metres("to.y", end)),
                    strength,
                )
            }
            Tool::Terrace { step, strength } => {
                (check_number("step", step, 0.01, highest), strength)
            }
            Tool::Roughen { amount, size } => {
                let size = check_number("size", size, 0.01, highest);
                (metres("amount", amount).and(size), 1.0)
            }
            Tool::Tint { tint, strength } => match tint {
                Tint::Wetness(wetness) => (share("wetness", wetness.into()), strength),
                Tint::Color(color) => {
                    let mut parts = ["color.r", "color.g", "color.b", "color.a"]
                        .into_iter()
                        .zip(color);
                    (
                        parts.try_for_each(|(name, it)| share(name, it.into())),
                        strength,
                    )
                }
            },
        };
        own.and(share("strength", strength))
    }

    /// Whether it only takes edits away, and so has work to do in every layer that holds some.
    pub fn erases(&self) -> bool {
        match self.tool {
            Tool::Tint { tint, .. } => tint.erases(),
            tool => matches!(
                tool,
                Tool::Hole { open: false } | Tool::Paint { layer: -1, .. }
            ),
        }
    }
}
