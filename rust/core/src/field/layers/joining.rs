//! Finds the layers that are tiles of one survey, and lays them out as one [`Mosaic`].

use std::sync::Arc;

use glam::DVec2;

use super::map::Pixels;
use super::mosaic::{Mosaic, Tile, size_of};
use crate::field::{Blend, Edge, Layer, PlacedMap, Source};
use crate::math::Area;
use crate::raster::{Contact, Place, Voids};

/// The most that one tile's pixels may be finer than another's.
const MAX_RATIO: f64 = 64.0;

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
