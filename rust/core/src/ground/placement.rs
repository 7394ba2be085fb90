//! Reads what a [`Cover`] weighs at some points, for plants, queries and bakes.

use std::cell::OnceCell;

use glam::{DVec2, I64Vec2, Vec2, Vec3, Vec4};

use super::{Cover, MAX_GROUND_LAYERS, Weights};
use crate::field::{Field, Mask, Paint, UNPAINTED};
use crate::math::{Span, bilinear, coordinates, in_reach, split};

/// How values that lie on a grid are read between its points. The two differ only within a cell, or
/// a pixel of the splat map, of a border.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Filter {
    /// The nearest paint and splat pixel, the triangle's slope, and no masks.
    Nearest,
    /// As the ground is drawn near the viewer.
    Linear,
}

impl Cover {
    /// The weights as they are drawn. `None` in a hole and out of reach.
    pub fn weights_at(&self, field: &Field, position: DVec2) -> Option<Weights> {
        let ((height, normal), xs, zs) = (
            field.height_and_normal(position),
            [position.x],
            [position.y],
        );
        let placement = || Placement::new(self, field, &xs, &zs, Filter::Linear);
        (!height.is_nan()).then(|| placement().weights(0, height, normal))
    }

    /// How far beyond an area where the ground has changed the weights can, in metres.
    pub fn reach(&self, cell_size: f64, filter: Filter) -> f64 {
        match filter {
            Filter::Nearest => 0.0,
            // A point reads the corners of its cell, and their normals read the next vertices.
            Filter::Linear => cell_size + self.mask_reach(cell_size).max(cell_size),
        }
    }
}

/// The weights of a cover at a set of points.
pub struct Placement<'a> {
    cover: &'a Cover,
    field: &'a Field,
    xs: &'a [f64],
    zs: &'a [f64],
    /// `None` for [`Filter::Nearest`].
    corners: Option<Corners>,
    /// At each corner, or else at each point. Empty if there is none.
    paint: Vec<Paint>,
    /// At each corner, as a shading tile has them. Empty if the triangles' own are used.
    normals: Vec<Vec2>,
    /// For each layer up to the last masked one.
    masks: Vec<Option<LazyMask<'a>>>,
    /// For each biome, at each point. Empty if none has a layer.
    shares: Vec<Vec<f32>>,
}

/// A mask, and its weight at each corner once a point has needed one.
type LazyMask<'a> = (&'a Mask, OnceCell<Vec<f32>>);

impl<'a> Placement<'a> {
    pub fn new(
        cover: &'a Cover,
        field: &'a Field,
        xs: &'a [f64],
        zs: &'a [f64],
        filter: Filter,
    ) -> Self {
        let corners = (filter == Filter::Linear).then(|| Corners::of(field, xs, zs));
        let (mut paint, mut normals, mut masks) = (Vec::new(), Vec::new(), Vec::new());
        if field.painted_set() != 0 {
            let (xs, zs) = (corners.as_ref()).map_or((xs, zs), |it| (&it.xs, &it.zs));
            paint.resize(xs.len(), UNPAINTED);
            field.sample_paint(xs, zs, &mut paint);
        }
        if let Some(corners) = &corners {
            if !cover.is_flat_shaded {
                normals = corners.normals(field);
            }
            for (layer, mask) in cover.masked_layers() {
                masks.resize_with(layer, || None);
                masks.push(Some((mask, OnceCell::new())));
            }
        }
        Self {
            cover,
            field,
            xs,
            zs,
            corners,
            paint,
            normals,
            masks,
            shares: match cover.biomes.is_empty() {
                true => Vec::new(),
                false => field.biome_shares(xs, zs),
            },
        }
    }

    /// The weights at point `index`, whose triangle has this height and normal.
    #[inline]
    pub fn weights(&self, index: usize, height: f32, normal: Vec3) -> Weights {
        let position = DVec2::new(self.xs[index], self.zs[index]);
        let splat = |filter| {
            (self.cover.splat.as_ref()).map_or(Vec4::ZERO, |it| it.channels(position, filter))
        };
        let share = |biome: usize| self.shares.get(biome).map_or(0.0, |it| it[index]);
        let Some(corners) = &self.corners else {
            let paint = self.paint.get(index).filter(|&it| *it != UNPAINTED);
            let paint = paint.map(|paint| paint.map(|weight| f32::from(weight) / 255.0));
            let splat = splat(Filter::Nearest);
            return self
                .cover
                .weigh(paint, splat, (height, normal.y), |_| 1.0, share);
        };
        let cell = &corners.cells[index];
        let up = match self.normals.is_empty() {
            true => normal.y,
            false => {
                let [x, z] = [0, 1].map(|axis| cell.mix(|corner| self.normals[corner][axis]));
                Vec3::new(x, 1.0 - x.abs() - z.abs(), z).normalize().y
            }
        };
        let mask = |layer: usize| {
            let Some(Some((mask, values))) = self.masks.get(layer) else {
                return 1.0;
            };
            let values = values.get_or_init(|| {
                let mut values = vec![0.0; corners.xs.len()];
                mask.sample(self.field, &corners.xs, &corners.zs, &mut values);
                values
            });
            cell.mix(|corner| values[corner])
        };
        (self.cover).weigh(
            self.paint_in(cell),
            splat(Filter::Linear),
            (height, up),
            mask,
            share,
        )
    }

    fn paint_in(&self, cell: &Cell) -> Option<Weights> {
        let is_painted =
            |&corner: &usize| self.paint.get(corner).is_some_and(|it| *it != UNPAINTED);
        cell.corners.iter().any(is_painted).then(|| {
            std::array::from_fn::<_, MAX_GROUND_LAYERS, _>(|layer| {
                cell.mix(|corner| self.paint[corner][layer].into()) / 255.0
            })
        })
    }
}

/// The cell that a point lies in.
struct Cell {
    /// Indices of vertices, row by row.
    corners: [usize; 4],
    /// How far across it the point is.
    way: Vec2,
}

impl Cell {
    #[inline]
    fn mix(&self, value: impl Fn(usize) -> f32) -> f32 {
        bilinear(self.corners.map(value), self.way.into())
    }
}

/// The vertices around some points. Points that lie close together share them.
struct Corners {
    vertices: Vec<I64Vec2>,
    xs: Vec<f64>,
    zs: Vec<f64>,
    /// One for each point.
    cells: Vec<Cell>,
}

impl Corners {
    fn of(field: &Field, xs: &[f64], zs: &[f64]) -> Self {
        let place = |(&x, &z): (&f64, &f64)| {
            let at = Some(DVec2::new(x, z)).filter(|&it| in_reach(it));
            let cells = at.unwrap_or_default() / field.cell_size;
            let ((x, u), (z, v)) = (split(cells.x), split(cells.y));
            (I64Vec2::new(x, z), DVec2::new(u, v).as_vec2())
        };
        let places: Vec<_> = xs.iter().zip(zs).map(place).collect();
        let span = places.iter().fold(Span::EMPTY, |span, &(first, _)| Span {
            min: span.min.min(first),
            max: span.max.max(first + 1),
        });
        let is_dense = span.count() < 4 * places.len() as u64;
        let mut vertices = Vec::from_iter(span.iter().take_while(|_| is_dense));
        let cell = |(first, way): (I64Vec2, Vec2)| {
            let around = [I64Vec2::ZERO, I64Vec2::X, I64Vec2::Y, I64Vec2::ONE];
            let corners = around.map(|step| match is_dense {
                true => span.index_of(first + step),
                false => {
                    vertices.push(first + step);
                    vertices.len() - 1
                }
            });
            Cell { corners, way }
        };
        let cells = places.into_iter().map(cell).collect();
        let (xs, zs) = positions(field, &vertices, I64Vec2::ZERO);
        Self {
            vertices,
            xs,
            zs,
            cells,
        }
    }

    /// The x and z of each vertex's normal, over the sum of the sizes of its three parts.
    fn normals(&self, field: &Field) -> Vec<Vec2> {
        let steps = [I64Vec2::NEG_X, I64Vec2::X, I64Vec2::NEG_Y, I64Vec2::Y];
        let [west, east, north, south] = steps.map(|step| {
            let (xs, zs) = positions(field, &self.vertices, step);
            let mut heights = vec![0.0; xs.len()];
            field.sample(&xs, &zs, &mut heights);
            heights
        });
        let normal = |at: usize| {
            let fall = Vec2::new(west[at] - east[at], north[at] - south[at]);
            fall / (fall.abs().element_sum() + 2.0 * field.cell_size as f32)
        };
        (0..self.vertices.len()).map(normal).collect()
    }
}

fn positions(field: &Field, vertices: &[I64Vec2], step: I64Vec2) -> (Vec<f64>, Vec<f64>) {
    coordinates(vertices.iter().map(|&it| field.position(it + step)))
}
