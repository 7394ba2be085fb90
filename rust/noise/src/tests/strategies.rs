//! Random settings and positions.

use proptest::prelude::*;
use proptest::sample::select;

use crate::*;

pub const TYPES: [NoiseType; 6] = {
    use NoiseType::*;
    [Simplex, SimplexSmooth, Cellular, Perlin, ValueCubic, Value]
};
pub const FRACTALS: [FractalType; 4] = {
    use FractalType::*;
    [None, Fbm, Ridged, PingPong]
};
pub const DISTANCES: [CellularDistance; 4] = {
    use CellularDistance::*;
    [Euclidean, EuclideanSquared, Manhattan, Hybrid]
};
pub const RETURNS: [CellularReturn; 7] = {
    use CellularReturn::*;
    [
        CellValue,
        Distance,
        Distance2,
        Distance2Add,
        Distance2Sub,
        Distance2Mul,
        Distance2Div,
    ]
};
pub const WARPS: [WarpType; 3] = [
    WarpType::Simplex,
    WarpType::SimplexReduced,
    WarpType::BasicGrid,
];
pub const WARP_FRACTALS: [WarpFractalType; 3] = {
    use WarpFractalType::*;
    [None, Progressive, Independent]
};

prop_compose! {
    /// The finest octave stays within 2²⁴ cells, past which Godot's own values break up.
    pub fn usual_settings()(
        base in (select(&TYPES), i32::MIN..i32::MAX - 99, -0.1f32..0.3, [-99f32..99.0, -99f32..99.0]),
        fractal in (select(&FRACTALS), 1..10, prop_oneof![Just(2.0), 0.5f32..2.5], -1f32..1.2, -0.5f32..1.0, -1f32..4.0),
        cellular in (select(&DISTANCES), -0.5f32..1.5, select(&RETURNS)),
        warp in (any::<bool>(), select(&WARPS), -9f32..60.0, 0.001f32..0.1),
        warp_fractal in (select(&WARP_FRACTALS), 1..7, 1f32..6.5, -0.2f32..1.0),
    ) -> NoiseSettings {
        NoiseSettings {
            noise_type: base.0,
            seed: base.1,
            frequency: base.2,
            offset: base.3,
            fractal_type: fractal.0,
            fractal_octaves: fractal.1,
            fractal_lacunarity: fractal.2,
            fractal_gain: fractal.3,
            fractal_weighted_strength: fractal.4 * f32::from(base.1 % 2 == 0),
            fractal_ping_pong_strength: fractal.5,
            cellular_distance_function: cellular.0,
            cellular_jitter: cellular.1,
            cellular_return_type: cellular.2,
            domain_warp_enabled: warp.0,
            domain_warp_type: warp.1,
            domain_warp_amplitude: warp.2,
            domain_warp_frequency: warp.3,
            domain_warp_fractal_type: warp_fractal.0,
            domain_warp_fractal_octaves: warp_fractal.1,
            domain_warp_fractal_lacunarity: warp_fractal.2,
            domain_warp_fractal_gain: warp_fractal.3,
        }
    }
}

prop_compose! {
    pub fn wild_settings()(
        usual in usual_settings(),
        seed in select(&[i32::MIN, -1, i32::MAX]),
        octaves in [select(&[i32::MIN, 0, 2, 32, i32::MAX]), select(&[-1, 2, 32, i32::MAX])],
        v in prop::array::uniform12(select(&[
            0.0, -0.0, 1e-42, 0.5, -1.0, 10.0, -10.0, 100.0, 1e3, 1e4, 1e6, -1e12, f32::MAX, f32::NAN,
        ])),
    ) -> NoiseSettings {
        NoiseSettings {
            seed,
            frequency: v[0],
            offset: [v[1], v[2]],
            fractal_octaves: octaves[0],
            fractal_lacunarity: v[3],
            fractal_gain: v[4],
            fractal_weighted_strength: v[5],
            fractal_ping_pong_strength: v[6],
            cellular_jitter: v[7],
            domain_warp_amplitude: v[8],
            domain_warp_frequency: v[9],
            domain_warp_fractal_octaves: octaves[1],
            domain_warp_fractal_lacunarity: v[10],
            domain_warp_fractal_gain: v[11],
            ..usual
        }
    }
}

/// Near, far and absurd coordinates, mixed within a batch.
pub fn anywhere() -> impl Strategy<Value = Vec<(f64, f64)>> {
    let coordinate = || {
        prop_oneof![
            6 => -2500.0..2500.0,
            2 => -1e9..1e9,
            1 => prop::num::f64::ANY,
            1 => select(&[0.0, -0.0, -1.0, 2048.0, 9e17, f64::MAX]),
        ]
    };
    prop::collection::vec((coordinate(), coordinate()), 0..50)
}
