//! Pictures of leaves, drawn from formulas. They are pale, as the plant's colours tint them.

#![expect(clippy::disallowed_methods, reason = "only drawing reads this")]

use std::f32::consts::PI;

use glam::{FloatExt, Vec2, Vec3};

use crate::ground::textures::Picture;
use crate::math::{mix_bits, smoothstep, unit};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LeafShape {
    /// Pinnae on both sides of a stalk, each cut into pinnules.
    Frond,
    Blade,
    /// Long narrow leaflets that sweep towards the tip.
    Palm,
    /// A thick leaf with teeth and a dark spine.
    Succulent,
    /// Several blades, which cover more ground for the same triangles.
    Tuft,
}

/// The colour at a point, and how far inside the outline it is, in leaf widths.
type Texel = (Vec3, f32);

impl LeafShape {
    /// With the leaf's tip in the top row.
    pub fn picture(self) -> Picture {
        let (width, height, texel): (usize, usize, fn(f32, f32) -> Texel) = match self {
            Self::Frond => (192, 576, frond),
            Self::Blade => (16, 32, blade),
            Self::Palm => (128, 512, palm),
            Self::Succulent => (64, 256, succulent),
            Self::Tuft => (128, 128, tuft),
        };
        let mut pixels = Vec::with_capacity(width * height);
        for row in 0..height {
            let along = 1.0 - (row as f32 + 0.5) / height as f32;
            for column in 0..width {
                let (color, inside) = texel((column as f32 + 0.5) / width as f32 - 0.5, along);
                let alpha = 0.5 + inside * width as f32 * 0.7;
                pixels.push(color.extend(alpha).to_array().map(|it| (it * 255.0) as u8));
            }
        }
        Picture {
            width,
            height,
            pixels,
        }
    }
}

/// Rows of leaflets on both sides of a stalk, in a picture that is `aspect` widths long.
struct Feather {
    aspect: f32,
    /// The share of the stalk that is bare.
    bare: f32,
    count: f32,
    /// How far a leaflet runs towards the tip for each step sideways, at its start and added by its end.
    sweep: (f32, f32),
    /// A leaflet's reach sideways, as a share of the most, from the first (0) to the last (1).
    outline: fn(f32) -> f32,
    /// Takes a point along (0..1) and across (in spacings) a leaflet, and the leaflet's length in
    /// spacings. Gives a shade, and how far inside the point is, in spacings.
    leaflet: fn(Vec2, f32) -> (f32, f32),
}

impl Feather {
    fn texel(&self, across: f32, along: f32) -> Texel {
        let out = across.abs();
        let rise = out * (self.sweep.0 + self.sweep.1 * out * 2.0);
        let root = (along - rise / self.aspect - self.bare) / (0.985 - self.bare);
        // Leaflets crowd towards the tip, and those of the two sides alternate.
        let stagger = if across < 0.0 { 0.4 } else { 0.0 };
        let row = self.count * root * (0.65 + 0.35 * root) + stagger;
        let spacing = self.aspect * (1.0 - self.bare) / (self.count * (0.65 + 0.7 * root.abs()));
        let number = row.floor();
        let place = (number + 0.5 - stagger) / self.count;
        let mut leaf = (Vec3::splat(0.8), -1.0);
        if (0.0..1.0).contains(&place) {
            let chance = mix_bits(number as u64 * 2 + u64::from(across < 0.0) + 1);
            let reach = 0.49 * (self.outline)(place) * (1.0 - 0.1 * unit(chance, 0));
            let drift = (unit(chance, 1) - 0.5) * 0.25 * out / reach;
            let at = Vec2::new(out / reach, row - number - 0.5 + drift);
            let (shade, inside) = (self.leaflet)(at, reach / spacing);
            let shade = shade * (0.92 + 0.08 * unit(chance, 2));
            leaf = (Vec3::splat(shade), (inside * spacing).min(reach - out));
        }
        let stalk = 0.016.lerp(0.004, along) - out;
        if stalk > 0.0 {
            leaf.0 = Vec3::new(1.0, 0.9, 0.72) * 0.75.lerp(1.0, smoothstep(0.0, 0.4, along));
        }
        (leaf.0, leaf.1.max(stalk))
    }
}

fn frond(across: f32, along: f32) -> Texel {
    let feather = Feather {
        aspect: 3.0,
        bare: 0.16,
        count: 19.0,
        sweep: (0.15, 0.2),
        outline: |place| (0.55 + 2.2 * place).min(1.0) * (1.03 - place.powf(1.7)).min(1.0),
        leaflet: |at, length| {
            let off_rib = at.y.abs();
            let lobe = ((at.x * length - 0.45 * off_rib) * 3.4 * PI).sin().abs();
            let body = 0.45 * (1.0 - at.x * at.x).max(0.0).powf(0.7);
            let rib = 1.0 - smoothstep(0.02, 0.07, off_rib);
            let shade = 0.62 + 0.16 * lobe + 0.16 * at.x;
            (
                shade.lerp(0.98, rib),
                body * (0.3 + 0.7 * lobe.sqrt()) - off_rib,
            )
        },
    };
    feather.texel(across, along)
}

fn palm(across: f32, along: f32) -> Texel {
    let feather = Feather {
        aspect: 3.2,
        bare: 0.1,
        count: 23.0,
        sweep: (0.45, 0.4),
        outline: |place| (0.45 + 2.4 * place).min(1.0) * (1.0 - 0.93 * place.powi(4)),
        leaflet: |at, _| {
            let body = 0.37 * (0.6 + 2.5 * at.x).min(1.0) * (1.0 - at.x.powi(3));
            // Folded along its rib, so that one half is lighter.
            let shade = 0.74.lerp(0.95, smoothstep(-0.06, 0.06, at.y));
            (shade, body - at.y.abs())
        },
    };
    feather.texel(across, along)
}

fn blade(across: f32, _along: f32) -> Texel {
    let rib = 1.0 - smoothstep(0.0, 0.15, across.abs());
    (Vec3::splat(0.92 - 0.08 * rib), 1.0)
}

fn tuft(across: f32, along: f32) -> Texel {
    let blade = |index: u64| {
        let chance = mix_bits(index + 3);
        let [root, tip] = [index as f32 / 9.0 - 0.5, unit(chance, 0) - 0.5];
        let up = along / (0.5 + 0.5 * unit(chance, 1));
        let middle = (0.75 * root).lerp(0.55 * root + 0.42 * tip, up * up);
        let inside = 0.034 * (1.0 - up * up * up) - (across - middle).abs();
        (Vec3::splat(0.8 + 0.2 * unit(chance, 2)), inside)
    };
    let blades = (0..10).map(blade);
    blades
        .reduce(|under, over| {
            if over.1 > under.1.min(0.0) {
                over
            } else {
                under
            }
        })
        .unwrap_or_default()
}

fn succulent(across: f32, along: f32) -> Texel {
    let out = across.abs();
    let tooth = (1.0 - ((along * 19.0).fract() - 0.5).abs() * 6.0).max(0.0);
    let edge = 0.5 - smoothstep(0.0, 0.3, 0.3 - along) * 0.14;
    // The pale bands that a leaf keeps from lying against its neighbours in the bud.
    let band = (along * 17.0 - out * 5.0).sin() * 0.035;
    let flesh = Vec3::splat(0.8 + band + 0.015 * (across * 60.0).sin());
    let rim = flesh.lerp(Vec3::new(1.0, 1.0, 0.8), smoothstep(0.14, 0.07, edge - out));
    let thorn = smoothstep(0.94, 0.97, along).max(smoothstep(0.06, 0.04, edge - out));
    let color = rim.lerp(Vec3::new(0.75, 0.42, 0.3), thorn);
    (color, edge - 0.05 * (1.0 - tooth) - out)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn feathered_leaves_have_separate_leaflets_on_a_whole_stalk() {
        for shape in [LeafShape::Frond, LeafShape::Palm] {
            let picture = shape.picture();
            let column = |x: usize| -> Vec<bool> {
                let alpha = |y: usize| picture.pixels[y * picture.width + x][3];
                (0..picture.height).map(|y| alpha(y) > 127).collect()
            };
            assert!(column(picture.width / 2).iter().all(|&solid| solid));
            let side = column(picture.width * 3 / 4);
            let leaflets = side.windows(2).filter(|it| !it[0] && it[1]).count();
            assert!(leaflets >= 12, "{shape:?} has {leaflets}");
        }
    }
}
