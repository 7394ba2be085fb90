//! Least squares within limits, for unknowns that depend only on their neighbours in a row or a ring.
//!
//! It is a primal-dual interior point method that starts within the limits and never leaves them.

/// The unknowns in a [`Sum`].
pub const BAND: usize = 6;

/// A weighted sum of the unknowns from `first` on, around the ring.
#[derive(Clone, Copy)]
pub struct Sum {
    pub first: usize,
    pub weights: [f64; BAND],
}

impl Sum {
    /// `unknowns` must be a [`ring`].
    #[inline]
    pub fn of(&self, unknowns: &[f64]) -> f64 {
        let own = &unknowns[self.first..][..BAND];
        (0..BAND).map(|at| self.weights[at] * own[at]).sum()
    }
}

/// `values`, and [`BAND`] more from their start.
pub fn ring(values: &[f64]) -> Vec<f64> {
    Vec::from_iter(values.iter().copied().cycle().take(values.len() + BAND))
}

/// The cost of a sum is `weight` times the square of its distance from `target`.
#[derive(Clone, Copy)]
pub struct Term {
    pub sum: Sum,
    pub target: f64,
    pub weight: f64,
    /// Beyond this distance the cost rises far more steeply.
    pub tolerance: f64,
    /// The least and the most that it may be. Either may be infinite.
    pub limits: [f64; 2],
}

/// The unknowns with the least cost. At `start`, every sum must lie strictly within its limits.
pub fn minimize(terms: &[Term], start: Vec<f64>) -> Vec<f64> {
    /// How much of the barrier each step aims to keep.
    const CENTRING: f64 = 0.15;
    /// How many times the weight counts beyond a tolerance.
    const BEYOND: f64 = 50.0;
    const SIGNS: [f64; 2] = [1.0, -1.0];
    let count = start.len();
    let mut unknowns = ring(&start);
    let mut values = Vec::from_iter(terms.iter().map(|it| it.sum.of(&unknowns)));
    let slacks = |term: &Term, value: f64| [value - term.limits[0], term.limits[1] - value];
    let all = || terms.iter().enumerate();

    let limits = terms
        .iter()
        .flat_map(|it| it.limits)
        .filter(|it| it.is_finite())
        .count() as f64;
    let cost = |(at, term): (usize, &Term)| {
        term.weight.min(1e2) * (values[at] - term.target) * (values[at] - term.target)
    };
    let mut barrier = 1.0 + all().map(cost).sum::<f64>() / limits;
    let mut forces =
        Vec::from_iter(all().map(|(at, it)| slacks(it, values[at]).map(|it| barrier / it)));
    for _ in 0..200 {
        let (aim, mut system) = (CENTRING * barrier, System::new(count));
        for (at, term) in all() {
            let inverse = slacks(term, values[at]).map(f64::recip);
            let stiffness = term.weight + forces[at][0] * inverse[0] + forces[at][1] * inverse[1];
            let pull = term.weight * (term.target - values[at]) + aim * (inverse[0] - inverse[1]);
            let gap = term.target - values[at];
            let excess = gap - gap.clamp(-term.tolerance, term.tolerance);
            let more = if excess == 0.0 {
                0.0
            } else {
                BEYOND * term.weight
            };
            system.add(&term.sum, stiffness + more, pull + more * excess);
        }
        let step = ring(&system.solve());
        if !step.iter().all(|it| it.is_finite()) {
            break;
        }
        // The inverse of the share of the step at which a slack or a force would reach 0.
        let mut excess: f64 = 0.0;
        let changes = Vec::from_iter(all().map(|(at, term)| {
            let (change, slacks) = (term.sum.of(&step), slacks(term, values[at]));
            let of_force = [0, 1].map(|side| {
                let (force, gain) = (forces[at][side], SIGNS[side] * change / slacks[side]);
                let of_force = aim / slacks[side] - force - force * gain;
                if force > 0.0 {
                    excess = excess.max(-gain).max(-of_force / force);
                }
                of_force
            });
            (change, of_force)
        }));
        let share = (0.99 / excess).min(1.0);
        (unknowns.iter_mut().zip(step)).for_each(|(it, step)| *it += share * step);
        barrier = 0.0;
        for ((at, term), (change, of_force)) in all().zip(changes) {
            values[at] += share * change;
            for (side, slack) in slacks(term, values[at]).into_iter().enumerate() {
                if slack.is_finite() {
                    forces[at][side] += share * of_force[side];
                    barrier += forces[at][side] * slack / limits;
                }
            }
        }
        if barrier < 1e-3 {
            break;
        }
    }
    unknowns.truncate(count);
    unknowns
}

/// Symmetric equations that go on for [`BAND`] past the end, which stands for the start.
struct System {
    /// From the diagonal to the right.
    band: Vec<[f64; BAND]>,
    right: Vec<f64>,
}

impl System {
    fn new(count: usize) -> Self {
        Self {
            band: vec![[0.0; BAND]; count + BAND],
            right: vec![0.0; count + BAND],
        }
    }

    #[inline]
    fn add(&mut self, sum: &Sum, stiffness: f64, pull: f64) {
        let (band, right) = (
            &mut self.band[sum.first..][..BAND],
            &mut self.right[sum.first..][..BAND],
        );
        for row in 0..BAND {
            right[row] += pull * sum.weights[row];
            let scale = stiffness * sum.weights[row];
            for column in row..BAND {
                band[row][column - row] += scale * sum.weights[column];
            }
        }
    }

    /// By Cholesky's method. Only the last rows, which close the ring, are kept in full.
    fn solve(self) -> Vec<f64> {
        let count = self.band.len() - BAND;
        let first = |row: usize| {
            if row + BAND > count {
                0
            } else {
                row.saturating_sub(BAND - 1)
            }
        };
        let mut rows = Vec::from_iter((0..count).map(|row| vec![0.0; row + 1 - first(row)]));
        let mut solution = vec![0.0; count];
        for (at, entries) in self.band.iter().enumerate() {
            solution[at % count] += self.right[at];
            for (offset, &entry) in entries.iter().enumerate() {
                let (a, b) = (at % count, (at + offset) % count);
                let both_halves = if a == b && offset > 0 { 2.0 } else { 1.0 };
                rows[a.max(b)][a.min(b) - first(a.max(b))] += entry * both_halves;
            }
        }
        for row in 0..count {
            let (above, own) = rows.split_at_mut(row);
            let (own, start) = (&mut own[0], first(row));
            for column in start..row {
                let (other, other_start) = (&above[column], first(column));
                let shared = start.max(other_start)..column;
                let known: f64 = shared
                    .map(|at| own[at - start] * other[at - other_start])
                    .sum();
                own[column - start] = (own[column - start] - known) / other[column - other_start];
            }
            let (left, diagonal) = own.split_at_mut(row - start);
            // An unknown that no sum has stays as it is.
            let rest = diagonal[0] - left.iter().map(|it| it * it).sum::<f64>();
            diagonal[0] = rest.max(1e-14 * diagonal[0]).max(1e-9).sqrt();
            let known: f64 = left
                .iter()
                .zip(&solution[start..])
                .map(|(a, b)| a * b)
                .sum();
            solution[row] = (solution[row] - known) / diagonal[0];
        }
        for (row, own) in rows.iter().enumerate().rev() {
            solution[row] /= own[row - first(row)];
            for column in first(row)..row {
                solution[column] -= own[column - first(row)] * solution[row];
            }
        }
        solution
    }
}
