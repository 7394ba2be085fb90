//! The scalar library that Godot uses, as the measure of every value.

use fastnoise_lite as reference;

use crate::NoiseSettings;

/// The scalar library behind Godot's class, set up and called as Godot does it.
pub fn like_godot(settings: &NoiseSettings, scale: f32) -> impl Fn(f32, f32) -> f32 + use<> {
    use reference::{
        CellularDistanceFunction as D, CellularReturnType as R, DomainWarpType as W,
        FractalType as F, NoiseType as N,
    };
    let s = settings.clone();
    let types = [
        N::OpenSimplex2,
        N::OpenSimplex2S,
        N::Cellular,
        N::Perlin,
        N::ValueCubic,
        N::Value,
    ];
    let fractals = [F::None, F::FBm, F::Ridged, F::PingPong];
    let distances = [D::Euclidean, D::EuclideanSq, D::Manhattan, D::Hybrid];
    let returns = [
        R::CellValue,
        R::Distance,
        R::Distance2,
        R::Distance2Add,
        R::Distance2Sub,
        R::Distance2Mul,
        R::Distance2Div,
    ];
    let mut noise = reference::FastNoiseLite::with_seed(s.seed);
    noise.set_noise_type(Some(types[s.noise_type as usize]));
    noise.set_frequency(Some(s.frequency));
    noise.set_fractal_type(Some(fractals[s.fractal_type as usize]));
    noise.set_fractal_octaves(Some(s.fractal_octaves));
    noise.set_fractal_lacunarity(Some(s.fractal_lacunarity));
    noise.set_fractal_gain(Some(s.fractal_gain));
    noise.set_fractal_weighted_strength(Some(s.fractal_weighted_strength));
    noise.set_fractal_ping_pong_strength(Some(s.fractal_ping_pong_strength));
    noise.set_cellular_distance_function(Some(distances[s.cellular_distance_function as usize]));
    noise.set_cellular_return_type(Some(returns[s.cellular_return_type as usize]));
    noise.set_cellular_jitter(Some(s.cellular_jitter));

    let warps = [W::OpenSimplex2, W::OpenSimplex2Reduced, W::BasicGrid];
    let warp_fractals = [F::None, F::DomainWarpProgressive, F::DomainWarpIndependent];
    let mut warp = reference::FastNoiseLite::with_seed(s.seed);
    warp.set_domain_warp_type(Some(warps[s.domain_warp_type as usize]));
    warp.set_domain_warp_amp(Some(s.domain_warp_amplitude));
    warp.set_frequency(Some(s.domain_warp_frequency));
    warp.set_fractal_type(Some(warp_fractals[s.domain_warp_fractal_type as usize]));
    warp.set_fractal_octaves(Some(s.domain_warp_fractal_octaves));
    warp.set_fractal_lacunarity(Some(s.domain_warp_fractal_lacunarity));
    warp.set_fractal_gain(Some(s.domain_warp_fractal_gain));
    move |x, z| {
        let (mut x, mut z) = (x * scale + s.offset[0], z * scale + s.offset[1]);
        if s.domain_warp_enabled {
            (x, z) = warp.domain_warp_2d(x, z);
        }
        noise.get_noise_2d(x, z)
    }
}
