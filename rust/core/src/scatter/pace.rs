//! Whether a viewer is too fast for copies that are faded on the CPU.
//!
//! One that is not rescaled in time keeps the size that it had from far away, which is none. So from
//! a speed at which the frames cannot keep up, all are drawn whole.

use glam::DVec3;

/// In radii: how far behind a batch may be, and the least step in a frame that counts as travel.
const MAX_LAG: f64 = 0.1;
const SLOWEST: f64 = 0.001;

#[derive(Default)]
pub struct Pace {
    last: Option<DVec3>,
    /// In the last two frames, as one long step is a teleport.
    steps: [f64; 2],
    /// The step at which fading fell behind.
    too_long: Option<f64>,
}

impl Pace {
    fn step(&self) -> f64 {
        self.steps[0].min(self.steps[1])
    }

    /// For once a frame.
    pub fn advance(&mut self, viewer: DVec3) {
        let step = self
            .last
            .replace(viewer)
            .map_or(0.0, |last| last.distance(viewer));
        self.steps = [self.steps[1], step];
        let fastest = self.steps[0].max(step);
        self.too_long.take_if(|step| fastest < *step / 2.0);
    }

    /// Takes note of a batch that was sized for a viewer `lag` metres away.
    pub fn note_lag(&mut self, lag: f64, radius: f64) {
        if lag.is_finite() && lag > MAX_LAG * radius && self.step() > SLOWEST * radius {
            self.too_long = self.too_long.or(Some(self.step()));
        }
    }

    pub fn allows_fading(&self) -> bool {
        self.too_long.is_none()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fades_after(pace: &mut Pace, places: &[f64], lag: f64) -> bool {
        for &x in places {
            pace.advance(DVec3::X * x);
            pace.note_lag(lag, 100.0);
        }
        pace.allows_fading()
    }

    #[test]
    fn fading_stops_only_while_travel_outruns_it() {
        let pace = &mut Pace::default();
        assert!(fades_after(pace, &[0.0, 2.0, 4.0], 9.0), "it keeps up");
        assert!(!fades_after(pace, &[6.0], 11.0), "it has fallen behind");
        assert!(!fades_after(pace, &[7.5, 9.0], 0.0), "hardly slower");
        assert!(fades_after(pace, &[9.5, 10.0], 0.0), "much slower");
        assert!(fades_after(pace, &[10.0, 60.0, 60.0], 50.0), "a teleport");
    }
}
