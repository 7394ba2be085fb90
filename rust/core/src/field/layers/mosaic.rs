//! Neighbouring georeferenced maps, read as one map without copying them.

use glam::DVec2;

use super::map::Pixels;
use crate::field::{PlacedMap, toward};
use crate::math::{Area, Bounds, Span};
use crate::raster::Raster;

/// Pixels from a seam over which the tiles' fills of one void go over into each other.
const VOID_BLEND: usize = 16;

/// A grid as fine as its finest tile, which spans all of them. Its values are heights.
#[derive(Debug, PartialEq)]
pub struct Mosaic {
    pub(super) tiles: Vec<Tile>,
    pub(super) size: [usize; 2],
}

#[derive(Debug, PartialEq)]
pub(super) struct Tile {
    pub(super) map: PlacedMap,
    /// From its first pixel to its last, in pixels of the mosaic.
    pub(super) area: Area,
    /// Pixels of the mosaic from one of its own to the next.
    pub(super) span: DVec2,
    pub(super) is_aligned: bool,
}

impl Tile {
    /// The height at the nearest point of the tile.
    #[inline]
    fn height(&self, pixel: DVec2) -> f32 {
        let (raster, pixel) = (&self.map.raster, self.nearest(pixel) - self.area.min);
        let value = if self.is_aligned {
            raster.value(pixel.x as usize, pixel.y as usize)
        } else {
            between_pixels(raster, pixel / self.span)
        };
        value * self.map.scale + self.map.offset
    }

    fn heights(&self, (low, high): (f32, f32)) -> [f32; 2] {
        [low, high].map(|value| value * self.map.scale + self.map.offset)
    }

    /// Holds the values that it reads for an area within it.
    fn range_in(&self, area: Area) -> (f32, f32) {
        let last = size_of(&self.map).as_i64vec2() - 1;
        let [min, max] =
            [area.min, area.max].map(|it| ((it - self.area.min) / self.span).as_i64vec2());
        self.map.raster.range_in(Span {
            min: min.min(last),
            max: (max + 1).min(last),
        })
    }

    /// Whether the height at a point within the tile rests on a sample that was filled in.
    fn is_filled(&self, pixel: DVec2) -> bool {
        let (raster, own) = (&self.map.raster, (pixel - self.area.min) / self.span);
        let [low, high] = [own.floor(), own.ceil()].map(|it| it.as_usizevec2());
        let is_void = |x, y| self.map.voids.contains(y * raster.width() + x);
        [low.y, high.y]
            .iter()
            .any(|&y| is_void(low.x, y) || is_void(high.x, y))
    }

    /// Pixels of the mosaic from the nearest point of the tile to the rim of the void there.
    fn void_depth(&self, pixel: DVec2) -> f64 {
        let own = ((self.nearest(pixel) - self.area.min) / self.span).round();
        let (own, size) = (own.as_usizevec2().into(), self.map.raster.size());
        self.map.voids.depth(own, size, VOID_BLEND) * self.span.max_element()
    }

    #[inline]
    fn nearest(&self, pixel: DVec2) -> DVec2 {
        pixel.max(self.area.min).min(self.area.max)
    }
}

fn between_pixels(raster: &Raster, pixel: DVec2) -> f32 {
    let taps = |at: f64, size: usize| {
        let first = (at as usize).min(size - 1);
        (first, (first + 1).min(size - 1), (at - first as f64) as f32)
    };
    let (left, right, across) = taps(pixel.x, raster.width());
    let (top, bottom, down) = taps(pixel.y, raster.height());
    let row = |y| toward(raster.value(left, y), raster.value(right, y), across);
    toward(row(top), row(bottom), down)
}

impl Mosaic {
    fn height(&self, pixel: DVec2) -> f32 {
        let mut holders = self.tiles.iter().filter(|it| it.nearest(pixel) == pixel);
        let surveyed = holders.clone().find(|it| !it.is_filled(pixel));
        match (surveyed, holders.next()) {
            (Some(tile), _) => tile.height(pixel),
            (None, Some(tile)) => self.in_void(tile, pixel),
            (None, None) => self.between_tiles(pixel),
        }
    }

    /// Each tile has filled a void by itself. Where that reaches a seam, the step there is spread
    /// over both sides, and most over the one that is farther from its survey.
    fn in_void(&self, own: &Tile, pixel: DVec2) -> f32 {
        let height = own.height(pixel);
        let fade = |tile: &Tile| 1.0 - pixel.distance(tile.nearest(pixel)) / VOID_BLEND as f64;
        let others = (self.tiles.iter()).filter(|&it| !std::ptr::eq(it, own) && fade(it) > 0.0);
        let depth = others.clone().next().map_or(0.0, |_| own.void_depth(pixel));
        if depth == 0.0 {
            return height;
        }
        let steps = others.map(|other| {
            let seam = other.nearest(pixel);
            // The discs of void around the pixel and around the seam overlap only within one void.
            let overlap = depth + own.void_depth(seam) - pixel.distance(own.nearest(seam));
            let share = (overlap / (2.0 * depth)).clamp(0.0, 1.0) * fade(other) * fade(other);
            let distance = pixel.distance(seam) + other.void_depth(seam);
            (
                other.height(seam) - own.height(seam),
                share / distance.max(1e-3),
            )
        });
        let (low, high) = self.range();
        (height + mean(steps.chain([(0.0, 1.0 / depth)]))).clamp(low, high)
    }

    /// The tile that alone gives all heights in an area.
    #[inline]
    fn only_tile_in(&self, area: Area) -> Option<&Tile> {
        let tile = self
            .tiles
            .iter()
            .find(|it| it.area.union(area) == it.area)?;
        let is_whole = tile.map.voids.runs().is_empty();
        let reach = area.grown(if is_whole { 0.0 } else { VOID_BLEND as f64 });
        let touched = self.tiles.iter().filter(|it| it.area.overlaps(reach));
        (touched.count() == 1).then_some(tile)
    }

    /// Between tiles and where one is missing, the edges around go on without a step. Those
    /// that are twice as far as the nearest no longer count.
    fn between_tiles(&self, pixel: DVec2) -> f32 {
        let squared = |tile: &Tile| pixel.distance_squared(tile.nearest(pixel));
        let reach = 4.0 * self.tiles.iter().map(squared).fold(f64::MAX, f64::min);
        mean(
            self.tiles
                .iter()
                .filter(|it| squared(it) < reach)
                .map(|tile| {
                    let (share, edge) = (reach / squared(tile) - 1.0, tile.nearest(pixel));
                    let height = match tile.is_filled(edge) {
                        true => self.height(edge),
                        false => tile.height(edge),
                    };
                    (height, share * share)
                }),
        )
    }
}

impl Pixels for Mosaic {
    fn size(&self) -> [usize; 2] {
        self.size
    }

    #[inline]
    fn block<const N: usize>(&self, columns: [usize; N], rows: [usize; N]) -> [[f32; N]; N] {
        let pixels = rows.map(|y| columns.map(|x| DVec2::new(x as f64, y as f64)));
        let diagonal = (0..N).map(|it| Area::around(pixels[it][it], 0.0));
        let block = diagonal.fold(Area::around(pixels[0][0], 0.0), Area::union);
        match self.only_tile_in(block) {
            // Nearly every block lies within one tile, and is spared a search for each pixel.
            Some(tile) => pixels.map(|row| row.map(|pixel| tile.height(pixel))),
            None => pixels.map(|row| row.map(|pixel| self.height(pixel))),
        }
    }

    fn range(&self) -> (f32, f32) {
        let tiles = self.tiles.iter();
        let bounds = Bounds::of(tiles.flat_map(|it| it.heights(it.map.raster.range())));
        (bounds.low, bounds.high)
    }

    fn range_in(&self, pixels: Span) -> (f32, f32) {
        let area = Area {
            min: pixels.min.as_dvec2(),
            max: pixels.max.as_dvec2(),
        };
        match self.only_tile_in(area) {
            Some(tile) => {
                let bounds = Bounds::of(tile.heights(tile.range_in(area)));
                (bounds.low, bounds.high)
            }
            // Pixels at a seam may come from any tile around.
            None => self.range(),
        }
    }

    fn parts(&self) -> impl Iterator<Item = Area> {
        // Wide enough to close the gap between one tile's last pixel and the next one's first.
        self.tiles.iter().map(|tile| Area {
            min: tile.area.min - tile.span,
            max: tile.area.max + tile.span,
        })
    }

    fn is_same(&self, other: &Self) -> bool {
        self == other
    }
}

/// Of heights, each with its weight.
fn mean(heights: impl Iterator<Item = (f32, f64)>) -> f32 {
    let sums = heights.map(|(height, weight)| DVec2::new(height.into(), 1.0) * weight);
    let sum: DVec2 = sums.sum();
    (sum.x / sum.y) as f32
}

pub(super) fn size_of<P: Pixels>(map: &PlacedMap<P>) -> DVec2 {
    DVec2::from(map.raster.size().map(|side| side as f64))
}
