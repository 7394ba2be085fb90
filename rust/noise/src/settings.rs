//! The properties of Godot's `FastNoiseLite` that matter in two dimensions, under its names.

/// The most octaves of a fractal, so that one sample has a bounded cost.
pub const MAX_OCTAVES: i32 = 32;

/// The pattern of one octave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoiseType {
    Simplex,
    SimplexSmooth,
    Cellular,
    Perlin,
    ValueCubic,
    Value,
}

/// How octaves are summed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FractalType {
    None,
    Fbm,
    Ridged,
    PingPong,
}

/// How cellular noise measures the way to a cell's point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellularDistance {
    Euclidean,
    EuclideanSquared,
    Manhattan,
    Hybrid,
}

/// What cellular noise makes of the two nearest points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellularReturn {
    CellValue,
    Distance,
    Distance2,
    Distance2Add,
    Distance2Sub,
    Distance2Mul,
    Distance2Div,
}

/// The pattern that displaces positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WarpType {
    Simplex,
    SimplexReduced,
    BasicGrid,
}

/// Whether a warp octave starts from the displaced position or from the original one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WarpFractalType {
    None,
    Progressive,
    Independent,
}

/// A copy of a `FastNoiseLite` that workers can read. The default is Godot's.
#[derive(Clone, Debug, PartialEq)]
pub struct NoiseSettings {
    pub noise_type: NoiseType,
    pub seed: i32,
    pub frequency: f32,
    /// The `x` and `y` of Godot's offset, added to a position before anything else.
    pub offset: [f32; 2],
    pub fractal_type: FractalType,
    pub fractal_octaves: i32,
    pub fractal_lacunarity: f32,
    pub fractal_gain: f32,
    pub fractal_weighted_strength: f32,
    pub fractal_ping_pong_strength: f32,
    pub cellular_distance_function: CellularDistance,
    pub cellular_jitter: f32,
    pub cellular_return_type: CellularReturn,
    pub domain_warp_enabled: bool,
    pub domain_warp_type: WarpType,
    pub domain_warp_amplitude: f32,
    pub domain_warp_frequency: f32,
    pub domain_warp_fractal_type: WarpFractalType,
    pub domain_warp_fractal_octaves: i32,
    pub domain_warp_fractal_lacunarity: f32,
    pub domain_warp_fractal_gain: f32,
}

impl Default for NoiseSettings {
    fn default() -> Self {
        Self {
            noise_type: NoiseType::SimplexSmooth,
            seed: 0,
            frequency: 0.01,
            offset: [0.0; 2],
            fractal_type: FractalType::Fbm,
            fractal_octaves: 5,
            fractal_lacunarity: 2.0,
            fractal_gain: 0.5,
            fractal_weighted_strength: 0.0,
            fractal_ping_pong_strength: 2.0,
            cellular_distance_function: CellularDistance::Euclidean,
            cellular_jitter: 1.0,
            cellular_return_type: CellularReturn::Distance,
            domain_warp_enabled: false,
            domain_warp_type: WarpType::Simplex,
            domain_warp_amplitude: 30.0,
            domain_warp_frequency: 0.05,
            domain_warp_fractal_type: WarpFractalType::Progressive,
            domain_warp_fractal_octaves: 5,
            domain_warp_fractal_lacunarity: 6.0,
            domain_warp_fractal_gain: 0.5,
        }
    }
}

impl NoiseSettings {
    /// Replaces values that are NaN or past their limit, with a message in `problems` for each.
    pub fn repair(&mut self, problems: &mut Vec<String>) {
        let default = Self::default();
        macro_rules! limit_size {
            ($($name:ident $([$axis:literal])? <= $limit:literal,)*) => {$(
                let (value, fallback) = (&mut self.$name$([$axis])?, default.$name$([$axis])?);
                limit_size(stringify!($name), value, $limit, fallback, problems);
            )*};
        }
        limit_size! {
            frequency <= 1e4,
            offset[0] <= 1e12,
            offset[1] <= 1e12,
            fractal_lacunarity <= 100.0,
            fractal_gain <= 10.0,
            fractal_weighted_strength <= 10.0,
            fractal_ping_pong_strength <= 1000.0,
            cellular_jitter <= 100.0,
            domain_warp_amplitude <= 1e6,
            domain_warp_frequency <= 1e4,
            domain_warp_fractal_lacunarity <= 100.0,
            domain_warp_fractal_gain <= 10.0,
        }
        limit_octaves("fractal_octaves", &mut self.fractal_octaves, problems);
        let warp_octaves = &mut self.domain_warp_fractal_octaves;
        limit_octaves("domain_warp_fractal_octaves", warp_octaves, problems);
    }
}

fn limit_size(name: &str, value: &mut f32, limit: f32, fallback: f32, problems: &mut Vec<String>) {
    if !(-limit..=limit).contains(value) {
        problems.push(format!(
            "{name} is {value:?}, but must be from -{limit} to {limit}. Using {fallback}."
        ));
        *value = fallback;
    }
}

fn limit_octaves(name: &str, value: &mut i32, problems: &mut Vec<String>) {
    let allowed = (*value).clamp(1, MAX_OCTAVES);
    if allowed != *value {
        problems.push(format!(
            "{name} is {value}, but must be from 1 to {MAX_OCTAVES}. Using {allowed}."
        ));
        *value = allowed;
    }
}
