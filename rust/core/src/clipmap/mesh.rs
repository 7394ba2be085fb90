//! The flat pieces of a level, which the shader moves and raises.

use glam::I64Vec2;

use super::Shape;
use crate::math::Span;

/// Cells across a strip of triangles, so that the row above is still in the GPU's vertex cache.
const STRIP: i64 = 8;

/// A rectangle of vertices, counted from the centre of its level's hole. Each is culled alone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Piece(pub Span);

pub struct PieceMesh {
    pub vertices: Vec<I64Vec2>,
    /// Clockwise seen from above, which is Godot's front.
    pub indices: Vec<i32>,
}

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
            .map(move |at| {
                Self(Span {
                    min: cut(at),
                    max: cut(at + 1),
                })
            })
    }

    /// Cut across its longer side.
    pub fn halves(self) -> [Self; 2] {
        let Span { min, max } = self.0;
        let axis = (max - min).max_position();
        let (mut end, mut start) = (max, min);
        end[axis] = min[axis].midpoint(max[axis]);
        start[axis] = end[axis];
        [Span { min, max: end }, Span { min: start, max }].map(Self)
    }

    pub fn mesh(self) -> PieceMesh {
        let cells = self.0.max - self.0.min;
        let row = cells.x as i32 + 1;
        let mut indices = Vec::with_capacity(6 * cells.element_product() as usize);
        for left in (0..cells.x).step_by(STRIP as usize) {
            for z in 0..cells.y as i32 {
                for x in left..cells.x.min(left + STRIP) {
                    let at = z * row + x as i32;
                    // Split from (x+1, z) to (x, z+1), like the field's surface.
                    indices.extend([at, at + 1, at + row, at + 1, at + row + 1, at + row]);
                }
            }
        }
        PieceMesh {
            vertices: self.0.iter().collect(),
            indices,
        }
    }
}
