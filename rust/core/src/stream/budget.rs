//! The main thread's time in a frame, shared by all who stream.
//!
//! Clients come in the same order in every frame, so one that is refused waits in a line. Time is
//! held back for those in it, and the first of them gets a step whatever has been spent.

use std::time::Duration;

use super::Streamer;

/// For each step that is waiting, which spreads the few that travel needs over several frames.
const STEP_BUDGET: Duration = Duration::from_micros(12);
/// The most in a frame. A step that has begun is finished.
pub const TRAVEL_BUDGET: Duration = Duration::from_micros(400);
/// The same after a load or a teleport.
pub const LOADING_BUDGET: Duration = Duration::from_millis(4);
/// The same while someone draws on the ground, who would feel a long frame.
pub const STROKE_BUDGET: Duration = Duration::from_millis(1);
/// After this the budget is renewed anyway, as a script that waits in a loop sees no new frame.
const LONGEST_FRAME: Duration = Duration::from_millis(33);
/// How long a place in the line is kept. Physics ticks can be many frames apart.
const ABSENCE: Duration = Duration::from_millis(100);

/// What a client has yet to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backlog {
    Steps(usize),
    /// So much that smooth frames matter less than catching up.
    Loading,
}

struct Request {
    client: u64,
    backlog: Backlog,
    is_refused: bool,
    period: u64,
    time: Duration,
}

#[derive(Default)]
pub struct Budget {
    clients: u64,
    /// The clock's frame, and when the budget was last renewed.
    renewed: Option<(u64, Duration)>,
    /// Counts the renewals.
    period: u64,
    spent: Duration,
    /// The last request of each client that has asked lately. The refused ones form the line, in order.
    requests: Vec<Request>,
    first_in_line: Option<u64>,
    /// The last frame of a stroke.
    stroke_frame: Option<u64>,
}

impl Budget {
    fn advance(&mut self, frame: u64, now: Duration) {
        if (self.renewed).is_some_and(|(was, at)| was == frame && now < at + LONGEST_FRAME) {
            return;
        }
        self.requests
            .retain(|it| it.period == self.period || it.is_refused && now < it.time + ABSENCE);
        let first = self.requests.iter().find(|it| it.is_refused);
        self.first_in_line = first.map(|it| it.client);
        (self.renewed, self.spent) = (Some((frame, now)), Duration::ZERO);
        self.period += 1;
    }

    /// A load gives more time only to those who are loading: the rest would fill it for no gain.
    fn limit(&self, backlog: Backlog) -> Duration {
        if backlog == Backlog::Loading {
            let is_stroking = self.stroke_frame >= self.renewed.map(|it| it.0);
            return if is_stroking {
                STROKE_BUDGET
            } else {
                LOADING_BUDGET
            };
        }
        let steps = self.requests.iter().map(|it| match it.backlog {
            Backlog::Steps(count) => count,
            Backlog::Loading => 0,
        });
        let steps: usize = steps.sum();
        TRAVEL_BUDGET.min(STEP_BUDGET * u32::try_from(steps.max(1)).unwrap_or(u32::MAX))
    }

    fn allows(&mut self, client: u64, backlog: Backlog, now: Duration) -> bool {
        let old = self.requests.iter().position(|it| it.client == client);
        let kept = old.filter(|&at| self.requests.remove(at).is_refused);
        let place = kept.unwrap_or(self.requests.len());
        let request = Request {
            client,
            backlog,
            is_refused: false,
            period: self.period,
            time: now,
        };
        self.requests.insert(place, request);
        let is_to_come = |it: &&Request| it.is_refused && it.period != self.period;
        let ahead = self.requests[..place].iter().filter(is_to_come).count() as u32;
        let is_first = self.first_in_line.take_if(|it| *it == client).is_some();
        let is_allowed = is_first || self.spent < self.limit(backlog) / (ahead + 1);
        self.requests[place].is_refused = !is_allowed;
        is_allowed
    }
}

impl Streamer {
    /// Keeps this frame and the next short, although a large brush may outdate as much as a load does.
    pub fn note_stroke(&self) {
        self.budget().stroke_frame = Some(self.0.clock.frame() + 1);
    }
}

/// One client's part in the budget.
pub struct Share {
    streamer: Streamer,
    client: u64,
}

impl Share {
    pub fn new(streamer: &Streamer) -> Self {
        let mut budget = streamer.budget();
        budget.clients += 1;
        Self {
            streamer: streamer.clone(),
            client: budget.clients,
        }
    }

    /// Whether this frame has time for a step. Ask only when there is one to do.
    pub fn allows(&self, backlog: Backlog) -> bool {
        let (frame, now) = (self.streamer.0.clock.frame(), self.streamer.now());
        let mut budget = self.streamer.budget();
        budget.advance(frame, now);
        budget.allows(self.client, backlog, now)
    }

    /// Times a step. Work that cannot wait does not ask first, but leaves less for the rest.
    pub fn timer(&self) -> Timer {
        let (frame, began) = (self.streamer.0.clock.frame(), self.streamer.now());
        self.streamer.budget().advance(frame, began);
        Timer {
            streamer: self.streamer.clone(),
            began,
        }
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        (self.streamer.budget().requests).retain(|it| it.client != self.client);
    }
}

/// Takes the time until it is dropped from the frame's budget.
#[must_use]
pub struct Timer {
    streamer: Streamer,
    began: Duration,
}

impl Drop for Timer {
    fn drop(&mut self) {
        let spent = self.streamer.now().saturating_sub(self.began);
        self.streamer.budget().spent += spent;
    }
}
