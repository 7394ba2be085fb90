//! When to redo something that the renderer has captured of the ground.

/// Seconds without a change that end a run of changes.
const CALM: f64 = 1.0;

/// A lone change is captured as soon as it is drawn. A run of them, such as a brush stroke, must
/// first have rested for as long as it has lasted, up to a second.
#[derive(Clone, Copy, Debug)]
pub struct Recapture {
    /// Seconds for which the capture has been out of date.
    outdated_for: Option<f64>,
    since_change: f64,
    run: f64,
}

impl Default for Recapture {
    fn default() -> Self {
        Self {
            outdated_for: None,
            since_change: CALM,
            run: 0.0,
        }
    }
}

impl Recapture {
    /// Finer ground is on its way.
    pub fn outdate(&mut self) {
        self.outdated_for.get_or_insert(0.0);
    }

    /// The ground has changed, and may go on changing.
    pub fn change(&mut self) {
        let gap = std::mem::take(&mut self.since_change);
        self.run = if gap < CALM { self.run + gap } else { 0.0 };
        self.outdate();
    }

    /// Whether to capture now. After `patience` seconds that no longer waits for the ground to rest.
    pub fn is_due(&mut self, delta: f64, is_settled: bool, patience: f64) -> bool {
        let is_resting = is_settled && self.since_change >= self.run.min(CALM);
        self.since_change += delta;
        let due = self.outdated_for.take_if(|seconds| {
            *seconds += delta;
            is_resting || *seconds >= patience
        });
        due.is_some()
    }
}
