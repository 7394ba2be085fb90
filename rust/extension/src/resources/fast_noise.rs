//! Copies a `FastNoiseLite` into plain data that workers can sample.

use godot::classes::FastNoiseLite;
use godot::prelude::*;
use terrain_core::noise::{
    CellularDistance, CellularReturn, FractalType, NoiseSettings, NoiseType, WarpFractalType,
    WarpType,
};

/// Every property that shapes the 2D noise. One that cannot be used is replaced, with a message
/// in `problems` that names it.
pub fn read_settings(noise: &Gd<FastNoiseLite>, problems: &mut Vec<String>) -> NoiseSettings {
    let default = NoiseSettings::default();
    // The choices are listed in the order of Godot's constants.
    macro_rules! choice {
        ($name:ident, $kind:ident: $($choice:ident),*) => {{
            let choices = [$($kind::$choice),*];
            pick(noise, stringify!($name), &choices, default.$name, problems)
        }};
    }
    let offset = noise.get_offset();
    let mut settings = NoiseSettings {
        noise_type: choice!(noise_type,
            NoiseType: Simplex, SimplexSmooth, Cellular, Perlin, ValueCubic, Value),
        seed: noise.get_seed(),
        frequency: noise.get_frequency(),
        offset: [offset.x, offset.y],
        fractal_type: choice!(fractal_type,
            FractalType: None, Fbm, Ridged, PingPong),
        fractal_octaves: noise.get_fractal_octaves(),
        fractal_lacunarity: noise.get_fractal_lacunarity(),
        fractal_gain: noise.get_fractal_gain(),
        fractal_weighted_strength: noise.get_fractal_weighted_strength(),
        fractal_ping_pong_strength: noise.get_fractal_ping_pong_strength(),
        cellular_distance_function: choice!(cellular_distance_function,
            CellularDistance: Euclidean, EuclideanSquared, Manhattan, Hybrid),
        cellular_jitter: noise.get_cellular_jitter(),
        cellular_return_type: choice!(cellular_return_type,
            CellularReturn: CellValue, Distance, Distance2, Distance2Add, Distance2Sub,
            Distance2Mul, Distance2Div),
        domain_warp_enabled: noise.is_domain_warp_enabled(),
        domain_warp_type: choice!(domain_warp_type,
            WarpType: Simplex, SimplexReduced, BasicGrid),
        domain_warp_amplitude: noise.get_domain_warp_amplitude(),
        domain_warp_frequency: noise.get_domain_warp_frequency(),
        domain_warp_fractal_type: choice!(domain_warp_fractal_type,
            WarpFractalType: None, Progressive, Independent),
        domain_warp_fractal_octaves: noise.get_domain_warp_fractal_octaves(),
        domain_warp_fractal_lacunarity: noise.get_domain_warp_fractal_lacunarity(),
        domain_warp_fractal_gain: noise.get_domain_warp_fractal_gain(),
    };
    settings.repair(problems);
    if settings.frequency == 0.0 {
        problems.push("frequency is 0, so the noise is flat. Try 0.01.".into());
    }
    settings
}

/// Godot stores any integer that a script gives an enum property, and typed getters panic on those.
fn pick<T: Copy + std::fmt::Debug>(
    noise: &Gd<FastNoiseLite>,
    name: &str,
    choices: &[T],
    fallback: T,
    problems: &mut Vec<String>,
) -> T {
    let index = noise.get(name).try_to::<i64>().unwrap_or(-1);
    choices.get(index as usize).copied().unwrap_or_else(|| {
        problems.push(format!(
            "{name} is {index}, which is none of its constants. Using {fallback:?}."
        ));
        fallback
    })
}
