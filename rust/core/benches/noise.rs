//! Five octaves of noise on one thread, beside `fastnoise-lite` and, if the environment variable
//! `FASTNOISE2` holds the path of its shared library, beside FastNoise2 1.1.

use std::ffi::{CStr, c_char, c_void};
use std::hint::black_box;
use std::time::Instant;

use fastnoise_lite::{self as lite, FastNoiseLite};
use fearless_simd::Level;
use libloading::Library;
use terrain_core::noise::{Noise, NoiseSettings, NoiseType};

const SIDE: usize = 64;
const POINTS: usize = SIDE * SIDE;
/// As many points as a height field asks for at once.
const BATCH: usize = 256;
const ROUNDS: usize = 300;
const PLACES: [&str; 2] = ["at the origin", "at 1,000 km"];

/// One kind of noise, and the names that the peers give to it.
const KINDS: [(NoiseType, lite::NoiseType, Option<&str>); 6] = [
    (
        NoiseType::SimplexSmooth,
        lite::NoiseType::OpenSimplex2S,
        Some("SuperSimplex"),
    ),
    (NoiseType::Perlin, lite::NoiseType::Perlin, Some("Perlin")),
    (
        NoiseType::Simplex,
        lite::NoiseType::OpenSimplex2,
        Some("Simplex"),
    ),
    (NoiseType::Value, lite::NoiseType::Value, Some("Value")),
    (NoiseType::ValueCubic, lite::NoiseType::ValueCubic, None),
    (
        NoiseType::Cellular,
        lite::NoiseType::Cellular,
        Some("CellularDistance"),
    ),
];

/// Fills a square of `POINTS` values.
type Run<'a> = Box<dyn Fn(&mut [f32]) + 'a>;

fn square(corner: f64) -> (Vec<f64>, Vec<f64>) {
    (0..POINTS)
        .map(|i| (corner + (i % SIDE) as f64, corner + (i / SIDE) as f64))
        .unzip()
}

fn ours(settings: &NoiseSettings, corner: f64, batch: usize, level: Level) -> Run<'static> {
    let (noise, (xs, zs)) = (Noise::new(settings.clone(), 1.0), square(corner));
    Box::new(move |out| {
        for ((xs, zs), out) in xs
            .chunks(batch)
            .zip(zs.chunks(batch))
            .zip(out.chunks_mut(batch))
        {
            noise.sample_with(level, xs, zs, out);
        }
    })
}

fn scalar(kind: lite::NoiseType, warped: bool) -> Run<'static> {
    let mut noise = FastNoiseLite::with_seed(0);
    noise.set_noise_type(Some(kind));
    noise.set_fractal_type(Some(lite::FractalType::FBm));
    noise.set_fractal_octaves(Some(5));
    noise.set_cellular_distance_function(Some(lite::CellularDistanceFunction::Euclidean));
    let mut warp = FastNoiseLite::with_seed(0);
    warp.set_domain_warp_amp(Some(30.0));
    warp.set_frequency(Some(0.05));
    warp.set_fractal_type(Some(lite::FractalType::DomainWarpProgressive));
    warp.set_fractal_octaves(Some(5));
    warp.set_fractal_lacunarity(Some(6.0));
    Box::new(move |out| {
        for (i, out) in out.iter_mut().enumerate() {
            let (x, z) = ((i % SIDE) as f32, (i / SIDE) as f32);
            let (x, z) = if warped {
                warp.domain_warp_2d(x, z)
            } else {
                (x, z)
            };
            *out = noise.get_noise_2d(x, z);
        }
    })
}

/// Five octaves of the node called `source` on a uniform grid, which is FastNoise2's fastest way.
fn fastnoise2<'a>(library: &'a Library, source: &str) -> Result<Run<'a>, libloading::Error> {
    type Node = *mut c_void;
    type Fill = unsafe extern "C" fn(Node, *mut f32, f32, f32, i32, i32, f32, f32, i32, *mut f32);
    // SAFETY: the signatures are those of FastNoise_C.h, names are static C strings, nodes are
    // never freed, and `fill` writes `POINTS` floats to a slice that is checked to hold them.
    unsafe {
        let count = library.get::<unsafe extern "C" fn() -> i32>("fnGetMetadataCount")?;
        let name =
            library.get::<unsafe extern "C" fn(i32) -> *const c_char>("fnGetMetadataName")?;
        let new = library.get::<unsafe extern "C" fn(i32, u32) -> Node>("fnNewFromMetadata")?;
        let link =
            library.get::<unsafe extern "C" fn(Node, i32, Node) -> bool>("fnSetNodeLookup")?;
        let set =
            library.get::<unsafe extern "C" fn(Node, i32, i32) -> bool>("fnSetVariableIntEnum")?;
        let fill = library.get::<Fill>("fnGenUniformGrid2D")?;
        let node = |wanted: &str| {
            let id =
                (0..count()).find(|&id| CStr::from_ptr(name(id)).to_bytes() == wanted.as_bytes());
            new(
                id.unwrap_or_else(|| panic!("FastNoise2 has no {wanted}")),
                u32::MAX,
            )
        };
        let fractal = node("FractalFBm");
        // Its first variable is the octave count, and its default scale equals a frequency of 0.01.
        assert!(link(fractal, 0, node(source)) && set(fractal, 0, 5));
        Ok(Box::new(move |out| {
            assert_eq!(out.len(), POINTS);
            let (side, no_range) = (SIDE as i32, std::ptr::null_mut());
            fill(
                fractal,
                out.as_mut_ptr(),
                0.0,
                0.0,
                side,
                side,
                1.0,
                1.0,
                0,
                no_range,
            );
        }))
    }
}

/// Million samples a second of each run: its best round, with the runs taking turns.
fn race(runs: &[Run]) -> Vec<f64> {
    let mut out = vec![0.0; POINTS];
    let mut best = vec![0.0f64; runs.len()];
    for _ in 0..ROUNDS {
        for (run, best) in runs.iter().zip(&mut best) {
            let start = Instant::now();
            run(black_box(&mut out));
            *best = best.max(POINTS as f64 / start.elapsed().as_secs_f64() / 1e6);
            assert!(
                out.iter().any(|&value| value != out[0]),
                "a run gave no noise"
            );
        }
    }
    best
}

/// Prints our speed at the origin and far from it, where positions take 64 bits, then the ratios.
fn compare(name: &str, settings: &NoiseSettings, peers: Vec<(&str, Run)>) {
    let (names, peers): (Vec<_>, Vec<_>) = peers.into_iter().unzip();
    let mut runs = Vec::from([0.0, 1e6].map(|corner| ours(settings, corner, BATCH, Level::new())));
    runs.extend(peers);
    let speeds = race(&runs);
    for (place, ours) in PLACES.iter().zip(&speeds) {
        println!("noise {name} {place}: {ours:.0} million samples/s");
        for (peer, speed) in names.iter().zip(&speeds[2..]) {
            let target = match (*peer, name) {
                ("FastNoise2", "SimplexSmooth" | "Perlin") => " (target >= 1)",
                ("fastnoise-lite", "SimplexSmooth") => " (target >= 6)",
                _ => "",
            };
            println!(
                "noise {name} {place} / {peer}: {:.2} x{target}",
                ours / speed
            );
        }
    }
}

fn main() -> Result<(), libloading::Error> {
    // SAFETY: whoever runs the benchmark vouches for the library that they name.
    let library = std::env::var_os("FASTNOISE2")
        .map(|path| unsafe { Library::new(path) })
        .transpose()?;
    if library.is_none() {
        println!("noise: FASTNOISE2 is not set, so FastNoise2 is left out");
    }
    let default = NoiseSettings::default();
    for (noise_type, lite_type, node) in KINDS {
        let mut peers = vec![("fastnoise-lite", scalar(lite_type, false))];
        if let (Some(library), Some(node)) = (&library, node) {
            peers.push(("FastNoise2", fastnoise2(library, node)?));
        }
        compare(
            &format!("{noise_type:?}"),
            &NoiseSettings {
                noise_type,
                ..default
            },
            peers,
        );
    }
    let warped = NoiseSettings {
        domain_warp_enabled: true,
        ..default
    };
    let peers = vec![(
        "fastnoise-lite",
        scalar(lite::NoiseType::OpenSimplex2S, true),
    )];
    compare("SimplexSmooth with domain warp", &warped, peers);

    for (name, level) in instruction_sets() {
        let speeds = race(&[
            ours(&default, 0.0, BATCH, level),
            ours(&default, 1e6, BATCH, level),
            ours(&default, 0.0, 3, level),
            scalar(lite::NoiseType::OpenSimplex2S, false),
        ]);
        for (place, ours) in PLACES.iter().zip(&speeds) {
            let ratio = ours / speeds[3];
            println!("noise SimplexSmooth on {name} {place} / fastnoise-lite: {ratio:.2} x");
        }
        let query = 3000.0 / speeds[2];
        println!("noise SimplexSmooth on {name}, three points: {query:.0} ns");
    }
    Ok(())
}

fn instruction_sets() -> impl Iterator<Item = (&'static str, Level)> {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let sets = [
        ("AVX-512", best.as_avx512().map(Level::Avx512)),
        ("AVX2", best.as_avx2().map(Level::Avx2)),
        ("SSE4.2", best.as_sse4_2().map(Level::Sse4_2)),
        ("SSE2", best.as_sse2().map(Level::Sse2)),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let sets = [("this CPU", Some(best))];
    sets.into_iter()
        .filter_map(|(name, level)| Some((name, level?)))
}
