//! Neighbouring georeferenced maps, read as one map without copying them.

use std::sync::Arc;

use glam::DVec2;

use super::map::Pixels;
use super::{Blend, Edge, Layer, PlacedMap, Source};
use crate::math::{Area, Bounds, Span};
use crate::raster::{Contact, Place, Raster, Voids};

/// The most that one tile's pixels may be finer than another's.
const MAX_RATIO: f64 = 64.0;

/// A grid as fine as its finest tile, which spans all of them. Its values are heights.
#[derive(Debug, PartialEq)]
pub struct Mosaic {
    tiles: Vec<Tile>,
    size: [usize; 2],
}

#[derive(Debug, PartialEq)]
struct Tile {
    map: PlacedMap,
    /// From its first pixel to its last, in pixels of the mosaic.
    area: Area,
    /// Pixels of the mosaic from one of its own to the next.
    span: DVec2,
    is_aligned: bool,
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
    let row = |y| super::toward(raster.value(left, y), raster.value(right, y), across);
    super::toward(row(top), row(bottom), down)
}

impl Mosaic {
    fn height(&self, pixel: DVec2) -> f32 {
        let mut holders = self.tiles.iter().filter(|it| it.nearest(pixel) == pixel);
        let surveyed = holders.clone().find(|it| !it.is_filled(pixel));
        match surveyed.or_else(|| holders.next()) {
            Some(tile) => tile.height(pixel),
            None => self.between_tiles(pixel),
        }
    }

    /// Between tiles and where one is missing, the edges around go on without a step. Those
    /// that are twice as far as the nearest no longer count.
    fn between_tiles(&self, pixel: DVec2) -> f32 {
        let squared = |tile: &Tile| pixel.distance_squared(tile.nearest(pixel));
        let reach = 4.0 * self.tiles.iter().map(squared).fold(f64::MAX, f64::min);
        let (mut sum, mut weights) = (0.0, 0.0);
        for tile in self.tiles.iter().filter(|it| squared(it) < reach) {
            let share = reach / squared(tile) - 1.0;
            sum += f64::from(tile.height(pixel)) * share * share;
            weights += share * share;
        }
        (sum / weights) as f32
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
        let mut touched = self.tiles.iter().filter(|it| it.area.overlaps(block));
        match (touched.next(), touched.next()) {
            // Nearly every block lies within one tile, and is spared a search for each pixel.
            (Some(tile), None) if tile.area.union(block) == tile.area => {
                pixels.map(|row| row.map(|pixel| tile.height(pixel)))
            }
            _ => pixels.map(|row| row.map(|pixel| self.height(pixel))),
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
        let mut touched = self.tiles.iter().filter(|it| it.area.overlaps(area));
        match (touched.next(), touched.next()) {
            (Some(tile), None) if tile.area.union(area) == tile.area => {
                let bounds = Bounds::of(tile.heights(tile.range_in(area)));
                (bounds.low, bounds.high)
            }
            // Pixels at a seam may come from any tile around.
            _ => self.range(),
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

/// Replaces each set of layers that are tiles of one survey, and have the same position, with one
/// layer. The first of a set keeps its place and gives the settings; heights stay each tile's own.
pub fn join_tiles(layers: Vec<Layer>) -> Vec<Layer> {
    let mut rest: Vec<Option<Layer>> = layers.into_iter().map(Some).collect();
    let mut joined = Vec::new();
    for index in 0..rest.len() {
        let Some(mut layer) = rest[index].take() else {
            continue;
        };
        let mut set = Vec::from_iter(as_tile(&layer).map(|(map, place)| (map.clone(), place)));
        let mut known = 0;
        while known < set.len() {
            known = set.len();
            for slot in &mut rest[index..] {
                if let Some((map, place)) = slot.as_ref().and_then(as_tile)
                    && extends(&set, map, &place)
                {
                    set.push((map.clone(), place));
                    *slot = None;
                }
            }
        }
        if set.len() > 1 {
            layer.source = Source::Mosaic(lay_out(set));
        }
        joined.push(layer);
    }
    joined
}

/// Whether joined layers add up maps that were surely meant to lie side by side.
pub fn sums_unjoined_tiles(layers: &[Layer]) -> bool {
    fn land<P: Pixels>(map: &PlacedMap<P>) -> Option<(Place, DVec2, Area)> {
        let place = map.place.filter(|_| map.scale == 1.0)?;
        let area = match map.edge {
            Edge::None { .. } => map.pixel_area(),
            _ => Area::EVERYWHERE,
        };
        Some((place, size_of(map), area))
    }
    let added = (layers.iter()).filter(|it| it.blend == Blend::Add && it.mask.is_none());
    let lands = added.filter_map(|layer| match &layer.source {
        Source::Map(map) => land(map),
        Source::Mosaic(map) => land(map),
        _ => None,
    });
    let lands: Vec<_> = lands.collect();
    lands.iter().any(|(place, size, area)| {
        lands.iter().any(|(other, other_size, other_area)| {
            let shared = area.max.min(other_area.max) - area.min.max(other_area.min);
            let smaller = (area.max - area.min).min(other_area.max - other_area.min);
            shared.cmpgt(smaller / 4.0).all()
                && place.contact(*size, other, *other_size) != Contact::Stacked
        })
    })
}

fn as_tile(layer: &Layer) -> Option<(&PlacedMap, Place)> {
    match &layer.source {
        Source::Map(map) => Some((map, map.place?)),
        _ => None,
    }
}

fn extends(set: &[(PlacedMap, Place)], map: &PlacedMap, place: &Place) -> bool {
    let has = |wanted: Contact| {
        (set.iter()).any(|(tile, at)| at.contact(size_of(tile), place, size_of(map)) == wanted)
    };
    let ratio = set[0].1.step() / place.step();
    map.position == set[0].0.position
        && ratio.max(ratio.recip()).max_element() <= MAX_RATIO
        && has(Contact::Neighbours)
        && !has(Contact::Stacked)
}

fn size_of<P: Pixels>(map: &PlacedMap<P>) -> DVec2 {
    DVec2::from(map.raster.size().map(|side| side as f64))
}

fn lay_out(set: Vec<(PlacedMap, Place)>) -> PlacedMap<Mosaic> {
    let (first, anchor) = set[0].clone();
    let finest = (set.iter().map(|(_, place)| place.step())).fold(anchor.step(), DVec2::min);
    // A whole number of parts, so that the first tile's pixels stay pixels.
    let parts = (anchor.step() / finest - 0.01).ceil();
    let grid = Place::new(anchor.origin().into(), (anchor.step() / parts).into()).unwrap_or(anchor);
    let tile = |(map, place): (PlacedMap, Place)| {
        let (min, span) = (grid.offset_of(&place), grid.span_of(&place, size_of(&map)));
        let max = min + (size_of(&map) - 1.0) * span;
        Tile {
            is_aligned: min == min.round() && span == DVec2::ONE,
            area: Area { min, max },
            span,
            map,
        }
    };
    let mut tiles: Vec<Tile> = set.into_iter().map(tile).collect();
    let whole = (tiles.iter()).fold(tiles[0].area, |whole, tile| whole.union(tile.area));
    let corner = whole.min.round();
    for tile in &mut tiles {
        tile.area.min -= corner;
        tile.area.max -= corner;
    }
    let size = (whole.max.round() - corner + 1.0).as_usizevec2().into();
    let pixel_size = first.pixel_size / parts;
    PlacedMap {
        raster: Arc::new(Mosaic { tiles, size }),
        scale: 1.0,
        offset: 0.0,
        pixel_size,
        position: first.position + corner * pixel_size,
        place: Some(grid.moved(corner)),
        voids: Voids::default(),
        edge: first.edge,
        interpolation: first.interpolation,
    }
}
