//! Pictures of a kind from many sides, which stand in for its meshes from afar.
//!
//! The engine draws the kind once for its colours and once under a light from each side of each
//! axis. That gives the normals and the translucency of any material, whatever its shader.

#![expect(clippy::disallowed_methods, reason = "only drawing reads this")]

use std::f32::consts::{FRAC_PI_2, TAU};
use std::sync::LazyLock;

use glam::{Mat3, Vec2, Vec3, Vec4, Vec4Swizzles};
use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec;

use crate::ground::textures::{byte, coverage_gain, halved};
use crate::ground::to_linear;

/// Frames across the atlas, and pixels across each. `impostor.gdshader` agrees with these and the rings.
pub const COLUMNS: usize = 6;
pub const FRAME: usize = 128;
pub const SIDE: usize = COLUMNS * FRAME;
/// The frames of each ring, from the horizon up to the zenith.
const RINGS: [usize; 5] = [12, 10, 8, 5, 1];
/// Where the light comes from in each pass after the first.
pub const LIGHTS: [Vec3; 6] = [
    Vec3::X,
    Vec3::NEG_X,
    Vec3::Y,
    Vec3::NEG_Y,
    Vec3::Z,
    Vec3::NEG_Z,
];
/// The last mipmap in which frames have whole pixels of their own.
const LAST_MIPMAP: u32 = FRAME.ilog2();

/// For each frame, row by row: its right, its up and the way to its camera, in the kind's space.
pub fn views() -> impl Iterator<Item = Mat3> {
    RINGS.into_iter().enumerate().flat_map(|(ring, count)| {
        let elevation = FRAC_PI_2 * ring as f32 / (RINGS.len() - 1) as f32;
        let azimuth = move |index: usize| TAU * index as f32 / count as f32;
        (0..count)
            .map(move |it| Mat3::from_rotation_y(azimuth(it)) * Mat3::from_rotation_x(-elevation))
    })
}

/// What a kind looks like on average from one elevation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Appearance {
    /// The share of a frame that it covers.
    pub area: f32,
    /// Linear.
    pub color: Vec3,
    /// Upward in the picture, and toward the camera. It is the shorter, the more normals differ.
    pub normal: Vec2,
    pub translucency: f32,
}

pub struct Atlas {
    /// Deflated, as they are kept only to be uploaded again.
    pixels: [Vec<u8>; 2],
    /// How far it reaches sideways, and up or down, from the middle, in half frames.
    pub extent: Vec2,
    /// From the side and from above.
    pub appearance: [Appearance; 2],
}

/// Colour and normal are weighted by coverage.
#[derive(Clone, Copy, Default)]
struct Texel {
    color: Vec4,
    normal: Vec4,
}

impl Texel {
    fn sum(texels: impl Iterator<Item = Self>) -> Self {
        texels.fold(Self::default(), |all, one| Self {
            color: all.color + one.color,
            normal: all.normal + one.normal,
        })
    }

    fn scaled(self, by: f32) -> Self {
        Self {
            color: self.color * by,
            normal: self.normal * by,
        }
    }
}

impl Atlas {
    /// `passes` are the engine's pictures, in RGBA bytes: the colours, then one for each of [`LIGHTS`].
    pub fn new(passes: &[&[u8]; 7]) -> Self {
        let views = Vec::from_iter(views());
        let texel = |at: usize| read(passes, at, views[frame_of(at, SIDE)]);
        let mut levels = vec![Vec::from_iter((0..SIDE * SIDE).map(texel))];
        while let Some(last) = levels.last().filter(|it| it.len() > 1) {
            levels.push(halved(last, |four| {
                Texel::sum(four.into_iter()).scaled(0.25)
            }));
        }
        let frames = &levels[LAST_MIPMAP as usize];
        let appearance = [0..RINGS[0], views.len() - 6..views.len()].map(|ring| {
            let own = |frame: usize| Texel {
                normal: (views[frame].transpose() * frames[frame].normal.xyz())
                    .extend(frames[frame].normal.w),
                ..frames[frame]
            };
            let mean = Texel::sum(ring.clone().map(own)).scaled(1.0 / ring.len() as f32);
            let Texel { color, normal } = mean.scaled(mean.color.w.max(1e-9).recip());
            Appearance {
                area: mean.color.w,
                color: color.xyz(),
                normal: normal.yz(),
                translucency: normal.w,
            }
        });
        let covered = (0..RINGS[0] * FRAME * FRAME).filter(|&at| levels[0][at].color.w > 0.0);
        let offsets = covered.map(|at| Vec2::new((at % FRAME) as f32, (at / SIDE % FRAME) as f32));
        let half = FRAME as f32 / 2.0;
        let extent = offsets.fold(Vec2::ZERO, |most, at| {
            most.max((at + 0.5 - half).abs() + 2.0)
        });
        let (mut colors, mut normals) = (Vec::new(), Vec::new());
        for level in 0..levels.len() {
            write(&levels, level, &mut colors, &mut normals);
        }
        // Light needs less detail than the outline.
        normals.drain(..4 * SIDE * SIDE);
        let pixels = [colors, normals].map(|it| compress_to_vec(&it, 1));
        Self {
            pixels,
            extent: (extent / half).min(Vec2::ONE),
            appearance,
        }
    }

    /// With all mipmaps: sRGB and coverage, then at half the size the normal in the kind's space and
    /// the translucency.
    pub fn pixels(&self) -> [Vec<u8>; 2] {
        (self.pixels.each_ref()).map(|it| decompress_to_vec(it).expect("it was deflated here"))
    }
}

fn frame_of(at: usize, side: usize) -> usize {
    at / side * COLUMNS / side * COLUMNS + at % side * COLUMNS / side
}

fn read(passes: &[&[u8]; 7], at: usize, view: Mat3) -> Texel {
    static LINEAR: LazyLock<[f32; 256]> =
        LazyLock::new(|| std::array::from_fn(|byte| to_linear(byte as f32 / 255.0)));
    if passes[0][4 * at + 3] < 64 {
        return Texel::default();
    }
    let color = |pass: usize| {
        Vec3::from([0, 1, 2].map(|it| LINEAR[usize::from(passes[pass][4 * at + it])]))
    };
    let [toward, away] =
        [1, 2].map(|first| Vec3::from([0, 2, 4].map(|it| color(first + it).element_sum())));
    let through = toward.min(away).element_sum() / 3.0 / color(0).element_sum().max(1e-4);
    Texel {
        color: color(0).extend(1.0),
        normal: (view * (toward - away).normalize_or(Vec3::Z)).extend(through.min(1.0)),
    }
}

fn write(levels: &[Vec<Texel>], level: usize, colors: &mut Vec<u8>, normals: &mut Vec<u8>) {
    static SRGB: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let borders = Vec::from_iter((0..255).map(|it| to_linear((it as f32 + 0.5) / 255.0)));
        (0..=8192)
            .map(|it| borders.partition_point(|&border| border < it as f32 / 8192.0) as u8)
            .collect()
    });
    let side = levels[level].len().isqrt();
    let gains = gains(&levels[level]);
    for (at, texel) in levels[level].iter().enumerate() {
        // An empty texel takes after those around it, or filtering would darken the outline.
        let above = |(up, texels): (usize, &Vec<Texel>)| {
            texels
                .get(((at / side) >> up) * (side >> up) + ((at % side) >> up))
                .copied()
        };
        let mut around = levels[level..].iter().enumerate().filter_map(above);
        let filled = around.find(|it| it.color.w > 0.0).unwrap_or_default();
        let Texel { color, normal } = filled.scaled(filled.color.w.max(1e-9).recip());
        colors.extend(
            color
                .xyz()
                .to_array()
                .map(|it| SRGB[(it.min(1.0) * 8192.0 + 0.5) as usize]),
        );
        colors.push(byte(texel.color.w * gains[frame_of(at, side)]));
        normals.extend(
            (normal.xyz() * 0.5 + 0.5)
                .extend(normal.w)
                .to_array()
                .map(byte),
        );
    }
}

/// For each frame, its [`coverage_gain`].
fn gains(texels: &[Texel]) -> Vec<f32> {
    let mut frames = vec![Vec::new(); COLUMNS * COLUMNS];
    for (at, texel) in texels.iter().enumerate().filter(|it| it.1.color.w > 0.0) {
        frames[frame_of(at, texels.len().isqrt())].push(texel.color.w);
    }
    frames.into_iter().map(coverage_gain).collect()
}
