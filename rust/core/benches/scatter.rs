//! Placements a second on one thread, on the default hills.

use std::hint::black_box;
use std::time::Instant;

use glam::DVec2;
use terrain_core::field::Field;
use terrain_core::ground::{Cover, Rule};
use terrain_core::math::Area;
use terrain_core::scatter::{RANKS, Rules, SharedCover};

fn main() {
    let field = Field::hills();
    let cover = std::sync::Arc::new(Cover {
        rules: vec![Rule::new([30.0, 90.0], 5.0, [-1e4, 1e4], 5.0); 4],
        ..Cover::default()
    });
    for (name, density) in [("grass", 10.0), ("ferns", 0.5), ("trees", 0.01_f64)] {
        let rules = Rules {
            density,
            cover: SharedCover(cover.clone()),
            align: 0.5,
            scale: [0.8, 1.2],
            ..Rules::default()
        };
        // As many plants as a middling chunk has.
        let reach = (2000.0 / density).sqrt() / 2.0;
        let rate = |round: u32| {
            let start = Instant::now();
            let area =
                |step| Area::around(DVec2::new(step as f64, round.into()) * 2.0 * reach, reach);
            let count: usize = (0..10)
                .map(|step| black_box(rules.place(&field, area(step), RANKS)).len())
                .sum();
            count as f64 / start.elapsed().as_secs_f64() / 1e6
        };
        let best = (0..40).map(rate).fold(0.0, f64::max);
        println!("scatter, {name} at {density}/m²: {best:.1} million placements/s (target >= 5)");
    }
}
