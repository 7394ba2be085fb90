//! From the pointer's way to dabs of the brush. It is plain data, which a worker goes through.

use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::{DVec2, DVec3, Vec3Swizzles};
use terrain_core::field::{Brush, Draft, Field, Tint, Tip, Tool};
use terrain_core::math::{mix_bits, unit};
use terrain_core::scatter::PlantBrush;

use super::mode::Mode;
use super::settings::Settings;
use crate::nodes::terrain_scatter::planting::Planter;

/// Dabs along a drag lie this many radii apart, up to a number between two samples.
const SPACING: f64 = 0.25;
const MAX_DABS: f64 = 48.0;
/// What a click or a dab on the way counts as, in seconds of holding still.
pub const DAB_SECONDS: f64 = 0.06;
/// A slow frame must not throw up a spike.
const MAX_SECONDS: f64 = 0.1;
/// At full strength: radii of height in a second, bump widths in a second, and how fast the other
/// tools near their goal.
const RAISE_RATE: f64 = 0.8;
const ROUGHEN_RATE: f64 = 0.8;
const BLEND_RATE: f64 = 12.0;

/// The two ends of a ray, in the field.
pub type Ray = [DVec3; 2];

/// Where a ray meets the ground.
pub fn meet(field: &Field, [from, to]: Ray) -> Option<DVec3> {
    Some(field.intersect_ray(from, to).ok()??.position)
}

/// The pointer in one frame.
#[derive(Clone)]
pub struct Sample {
    pub ray: Ray,
    pub seconds: f64,
    pub settings: Settings,
    /// Whether the button was let go here.
    pub is_last: bool,
}

#[derive(Clone)]
pub struct Trail {
    /// The pointer is cast on the ground as it was. Else a rising hill would creep toward the camera.
    pub field: Arc<Field>,
    planter: Option<Arc<Planter>>,
    /// Where the pointer first met the ground, and where it last did.
    pub ends: Option<[DVec3; 2]>,
    /// The ray of the last sample, and whether it met the ground.
    pub ray: Option<(Ray, bool)>,
    last_dab: Option<DVec2>,
    dabs: u64,
}

impl Trail {
    pub fn new(field: Arc<Field>, planter: Option<Planter>) -> Self {
        Self {
            field,
            planter: planter.map(Arc::new),
            ends: None,
            ray: None,
            last_dab: None,
            dabs: 0,
        }
    }

    pub fn has_moved(&self) -> bool {
        self.ends.is_some_and(|[first, last]| first != last)
    }

    /// Goes through `samples` for about `patience`, and gives how many it has done.
    pub fn follow(
        &mut self,
        samples: &[Sample],
        draft: &mut Draft,
        patience: Duration,
    ) -> Result<usize, String> {
        let (began, mut owed) = (Instant::now(), 0.0);
        for (index, sample) in samples.iter().enumerate() {
            let (settings, is_first) = (&sample.settings, self.ends.is_none());
            let hit = self.aim(sample.ray);
            match (settings.mode, hit, self.ends) {
                (Mode::Ramp, _, Some(ends)) if sample.is_last => ramp(settings, ends, draft)?,
                (Mode::Place, Some(at), _) if is_first => {
                    self.dab(settings, at.xz(), 0.0, draft)?
                }
                (Mode::Ramp | Mode::Place, ..) | (_, None, _) => {}
                (_, Some(at), _) => {
                    owed += sample.seconds.min(MAX_SECONDS);
                    // Samples that have waited at one place make one dab, so that no backlog grows.
                    let reach = SPACING * settings.radius;
                    let is_near = self.last_dab.is_some_and(|it| it.distance(at.xz()) < reach);
                    let next = samples.get(index + 1).map(|it| &it.settings);
                    let tool = |it: &Settings| (it.mode, it.inverted);
                    if is_near && next.map(tool) == Some(tool(settings)) {
                        continue;
                    }
                    self.drag(settings, at.xz(), std::mem::take(&mut owed), draft)?;
                }
            }
            if began.elapsed() > patience {
                return Ok(index + 1);
            }
        }
        Ok(samples.len())
    }

    fn aim(&mut self, ray: Ray) -> Option<DVec3> {
        let hit = match self.ray.filter(|it| it.0 == ray) {
            Some((_, met)) => self.ends.filter(|_| met).map(|it| it[1]),
            None => meet(&self.field, ray),
        };
        self.ray = Some((ray, hit.is_some()));
        let hit = hit?;
        self.ends = Some([self.ends.map_or(hit, |it| it[0]), hit]);
        Some(hit)
    }

    fn drag(
        &mut self,
        settings: &Settings,
        to: DVec2,
        seconds: f64,
        draft: &mut Draft,
    ) -> Result<(), String> {
        let from = self.last_dab.replace(to).unwrap_or(to);
        let spacings = from.distance(to) / (SPACING * settings.radius);
        let dabs = spacings.ceil().clamp(1.0, MAX_DABS);
        let seconds = seconds
            .min(2.0 * MAX_SECONDS)
            .max(spacings.min(dabs) * DAB_SECONDS);
        (1..=dabs as u32)
            .filter(|_| seconds > 0.0)
            .try_for_each(|dab| {
                let center = from.lerp(to, f64::from(dab) / dabs);
                self.dab(settings, center, settings.strength * seconds / dabs, draft)
            })
    }

    /// `dose` is its strength times the seconds that it stands for.
    fn dab(
        &mut self,
        settings: &Settings,
        center: DVec2,
        dose: f64,
        draft: &mut Draft,
    ) -> Result<(), String> {
        let mut tip = settings.tip.clone();
        self.dabs += 1;
        if settings.turns_randomly {
            let turn = unit(mix_bits(self.dabs ^ center.x.to_bits()), 0);
            tip.facing = Tip::facing_of(360.0 * f64::from(turn));
        }
        let radius = settings.radius;
        if let Some(tool) = self.tool(settings, dose) {
            let brush = Brush {
                center,
                radius,
                tool,
            };
            return draft.apply(brush, &tip).map_err(|it| it.to_string());
        }
        let Some(Planter { rules, kind }) = self.planter.as_deref() else {
            return Ok(());
        };
        let (field, kind, strength) = (draft.field(), *kind, settings.strength);
        let brush = PlantBrush {
            center,
            radius,
            strength,
            kind,
            tip: &tip,
        };
        let changes = match (settings.mode, settings.inverted) {
            (Mode::Place, _) => rules.placing(&field, center, kind).map_err(Into::into),
            (Mode::Plant, false) => rules.planting(&field, brush, settings.spacing),
            _ => rules.erasing(&field, brush),
        };
        let changes = changes.map_err(|it| it.to_string())?;
        draft.edit_copies(&changes).map_err(|it| it.to_string())
    }

    /// `None` for those that do not dab the ground.
    fn tool(&self, settings: &Settings, dose: f64) -> Option<Tool> {
        let Settings {
            inverted,
            step,
            color,
            ..
        } = *settings;
        let (signed, strength) = (
            if inverted { -dose } else { dose },
            (dose * BLEND_RATE).min(1.0),
        );
        let amount = signed * RAISE_RATE * settings.radius;
        let tinting = |tint: Tint| Tool::Tint {
            tint: if inverted { tint.erased() } else { tint },
            strength,
        };
        Some(match settings.mode {
            Mode::Raise => Tool::Raise { amount },
            Mode::Lower => Tool::Raise { amount: -amount },
            Mode::Smooth => Tool::Smooth { strength },
            Mode::Flatten => Tool::Flatten {
                height: settings.height.unwrap_or(self.ends?[0].y),
                strength,
            },
            Mode::Terrace => Tool::Terrace { step, strength },
            Mode::Roughen => Tool::Roughen {
                amount: signed * ROUGHEN_RATE * settings.bump_size,
                size: settings.bump_size,
            },
            Mode::Erode => Tool::Erode { strength },
            Mode::Hole => Tool::Hole { open: !inverted },
            Mode::Paint => Tool::Paint {
                layer: if inverted { -1 } else { settings.layer },
                strength,
            },
            Mode::Tint => tinting(Tint::Color(
                [color.r, color.g, color.b, color.a].map(|it| it.clamp(0.0, 1.0)),
            )),
            Mode::Wet => tinting(Tint::Wetness(settings.wetness)),
            Mode::Ramp | Mode::Plant | Mode::Erase | Mode::Place => return None,
        })
    }
}

fn ramp(settings: &Settings, [from, to]: [DVec3; 2], draft: &mut Draft) -> Result<(), String> {
    // A click is no ramp.
    if from.xz().distance(to.xz()) < draft.field().cell_size {
        return Ok(());
    }
    let brush = Brush {
        center: from.xz(),
        radius: settings.radius,
        tool: Tool::Ramp {
            to: to.xz(),
            heights: [from.y, to.y],
            strength: settings.strength,
        },
    };
    draft
        .apply(brush, &settings.tip)
        .map_err(|it| it.to_string())
}
