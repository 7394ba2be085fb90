//! Ground that plants keep out of, as seen from above.

use glam::DVec2;

use super::pattern::Point;
use crate::math::Area;

/// The shadow of a box under a sun straight above, grown by `radius`. With no axes it is a disc.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Footprint {
    pub center: DVec2,
    /// From the centre to three faces.
    pub axes: [DVec2; 3],
    pub radius: f64,
}

impl Footprint {
    pub fn disc(center: DVec2, radius: f64) -> Self {
        Self {
            center,
            axes: [DVec2::ZERO; 3],
            radius,
        }
    }

    pub fn area(&self) -> Area {
        let reach = self.axes.iter().map(|axis| axis.abs()).sum::<DVec2>() + self.radius;
        Area {
            min: self.center - reach,
            max: self.center + reach,
        }
    }

    pub fn contains(&self, position: DVec2) -> bool {
        let offset = position - self.center;
        let within = |way: DVec2| {
            let extent: f64 = self.axes.iter().map(|axis| axis.dot(way).abs()).sum();
            offset.dot(way).abs() <= extent + self.radius * way.length()
        };
        // A point outside is parted from the shape along one of these ways.
        within(offset) && self.axes.iter().all(|axis| within(axis.perp()))
    }
}

/// Drops the points of `area` that lie in a footprint.
pub(super) fn remove_covered(footprints: &[Footprint], area: Area, points: &mut Vec<Point>) {
    let near: Vec<_> = footprints
        .iter()
        .filter(|it| it.radius >= 0.0 && it.area().overlaps(area))
        .collect();
    if near.is_empty() {
        return;
    }
    // Sorted into squares, so that a forest of footprints costs a point no more than a few.
    let count = (2 * near.len().isqrt()).clamp(8, 512);
    let scale = count as f64 / (area.max - area.min);
    let square = |at: DVec2| {
        ((at - area.min) * scale)
            .to_array()
            .map(|it| (it as usize).min(count - 1))
    };
    let mut squares = vec![Vec::new(); count * count];
    for footprint in near {
        let ([left, top], [right, bottom]) =
            (square(footprint.area().min), square(footprint.area().max));
        for row in top..=bottom {
            for list in &mut squares[row * count..][left..=right] {
                list.push(footprint);
            }
        }
    }
    points.retain(|point| {
        let [column, row] = square(point.position);
        let list = &squares[row * count + column];
        !list.iter().any(|it| it.contains(point.position))
    });
}
