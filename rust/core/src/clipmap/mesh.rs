//! The flat pieces of a level, which the shader moves and raises.

use glam::I64Vec2;

use super::Shape;
use crate::math::Span;

/// Cells across a strip of triangles, so that the row above is still in the GPU's vertex cache.
const STRIP: usize = 8;

/// A piece is also drawn with cells of these sizes, where its ground is even enough.
pub const THINNED_STRIDES: [i32; 3] = [2, 4, 8];
/// That moves it by at most this much on the screen. `road.gdshaderinc` agrees.
pub const THINNING_PIXELS: f32 = 0.25;

/// A rectangle of vertices, counted from the centre of its level's hole. Each is culled alone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Piece(pub Span);

impl Piece {
    /// What fills the hole of the finest level shown.
    pub fn center(shape: Shape) -> Self {
        Self(Span::around(I64Vec2::ZERO, shape.half() / 2))
    }

    /// The pieces around the hole. They are a cell too long outward, since the hole is off centre
    /// by up to a cell; the shader folds the excess away.
    pub fn ring(shape: Shape) -> impl Iterator<Item = Self> {
        let half = shape.half();
        let cuts = [-half - 1, -half / 2, 0, half / 2, half + 1];
        let cut = move |at: I64Vec2| I64Vec2::new(cuts[at.x as usize], cuts[at.y as usize]);
        let span = |min, max| Span {
            min: I64Vec2::splat(min),
            max: I64Vec2::splat(max),
        };
        let hole = span(1, 2);
        span(0, 3)
            .iter()
            .filter(move |&at| !hole.contains(at))
            .flat_map(move |at| {
                let piece = Self(Span {
                    min: cut(at),
                    max: cut(at + 1),
                });
                // Those between the corners are nearest, and fill the widest angle of a view.
                let along = (0..2).find(|&axis| (1..=2).contains(&at[axis]));
                along.map_or(vec![piece], |axis| piece.cut_across(axis).into())
            })
    }

    /// The same ring in four pieces, for fewer draw calls.
    pub fn pinwheel(shape: Shape) -> impl Iterator<Item = Self> {
        let (inner, outer) = (shape.half() / 2, shape.half() + 1);
        let first = [I64Vec2::splat(-outer), I64Vec2::new(inner, -inner)];
        let turned = std::iter::successors(Some(first), |it| Some(it.map(I64Vec2::perp)));
        turned.take(4).map(|[a, b]| {
            Self(Span {
                min: a.min(b),
                max: a.max(b),
            })
        })
    }

    /// Cut across its longer side.
    pub fn halves(self) -> [Self; 2] {
        self.cut_across(self.size().max_position())
    }

    fn cut_across(self, axis: usize) -> [Self; 2] {
        let Span { min, max } = self.0;
        let (mut end, mut start) = (max, min);
        end[axis] = min[axis].midpoint(max[axis]);
        start[axis] = end[axis];
        [Span { min, max: end }, Span { min: start, max }].map(Self)
    }

    /// In cells.
    pub fn size(self) -> I64Vec2 {
        self.0.max - self.0.min
    }

    /// Over its vertices in rows. Clockwise seen from above, which is Godot's front.
    pub fn indices(self) -> Vec<i32> {
        let [xs, zs] = self
            .size()
            .to_array()
            .map(|cells| Vec::from_iter(0..=cells as i32));
        grid(&xs, &zs, xs.len() as i32)
    }

    /// The same with cells of at most `stride`, if it is large enough. The border keeps all its
    /// vertices, so it meets any neighbour without a crack.
    pub fn thinned(self, stride: i32) -> Option<Vec<i32>> {
        let size = self.size().as_ivec2();
        if size.min_element() <= 2 * stride {
            return None;
        }
        let [xs, zs] = size.to_array().map(|cells| {
            let parts = (cells + stride - 1) / stride;
            Vec::from_iter((1..parts).map(|part| part * cells / parts))
        });
        let row = size.x + 1;
        let mut indices = grid(&xs, &zs, row);
        for (axis, inner, across) in [(0, &xs, &zs), (1, &zs, &xs)] {
            let sides = [(0, across[0]), (size[1 - axis], across[across.len() - 1])];
            for (side, (border, inside)) in sides.into_iter().enumerate() {
                let index = |along, across| [across * row + along, along * row + across][axis];
                let mut add = |[a, b, c]: [i32; 3]| {
                    indices.extend(if side == axis { [a, b, c] } else { [a, c, b] })
                };
                // Each stretch of the border is fanned from the nearest vertex inside.
                let mut apex = 0;
                for along in 0..size[axis] {
                    let (from, to) = (index(along, border), index(along + 1, border));
                    if inner
                        .get(apex + 1)
                        .is_some_and(|next| 2 * along >= inner[apex] + next)
                    {
                        add([
                            from,
                            index(inner[apex + 1], inside),
                            index(inner[apex], inside),
                        ]);
                        apex += 1;
                    }
                    add([from, to, index(inner[apex], inside)]);
                }
            }
        }
        Some(indices)
    }
}

/// The cells between these columns and rows of vertices, of which a row has `row`.
fn grid(xs: &[i32], zs: &[i32], row: i32) -> Vec<i32> {
    let mut indices = Vec::with_capacity(6 * xs.len() * zs.len());
    for left in (0..xs.len() - 1).step_by(STRIP) {
        for z in zs.windows(2) {
            for x in xs[left..].windows(2).take(STRIP) {
                let [a, b, c, d] = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(i, j)| z[j] * row + x[i]);
                // Split from (x+1, z) to (x, z+1), like the field's surface.
                indices.extend([a, b, c, b, d, c]);
            }
        }
    }
    indices
}
