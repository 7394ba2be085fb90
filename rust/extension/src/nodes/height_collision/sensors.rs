//! Nodes that look for the ground without resting on it: casts, spring arms and moving areas.

use std::sync::{Arc, Weak};

use glam::{DVec3, Vec3Swizzles};
use godot::classes::{Area3D, RayCast3D, Shape3D, ShapeCast3D, SpringArm3D, StaticBody3D};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use terrain_core::collision::{Cast, Hull};
use terrain_core::field::Field;
use terrain_core::math::{Area, Span, in_reach};

use super::bodies::{Coverage, MARGIN};
use crate::servers::physics::{hull, hulls, largest_scale};

/// A cast up to this many metres long has ground wherever a script may turn it within a tick.
const SHORT: f64 = 16.0;
/// Metres that an area moves before it is measured again.
const AREA_SLACK: f64 = 0.5;

#[derive(Clone)]
pub enum Kind {
    Ray(Gd<RayCast3D>),
    Shape(Gd<ShapeCast3D>),
    Arm(Gd<SpringArm3D>),
    /// With the place in the field at which it was last measured.
    Area(Gd<Area3D>, Option<DVec3>),
}

impl Kind {
    pub fn of(node: &Gd<Node3D>) -> Option<Self> {
        match_class! { node.clone(),
            ray @ RayCast3D => Some(Self::Ray(ray)),
            shape @ ShapeCast3D => Some(Self::Shape(shape)),
            arm @ SpringArm3D => Some(Self::Arm(arm)),
            area @ Area3D => Some(Self::Area(area, None)),
            _ => None,
        }
    }

    /// Its run in its own space and its radius, if it can hit `layer`. A disabled cast counts,
    /// since scripts fire those with a forced update.
    fn cast(&self, layer: u32) -> Option<(Vector3, f64)> {
        let reach = |shape: Option<Gd<Shape3D>>| shape.and_then(hull).map_or(0.0, Hull::reach);
        match self {
            Self::Ray(ray) if ray.get_collision_mask() & layer != 0 => {
                Some((ray.get_target_position(), 0.0))
            }
            Self::Shape(cast) if cast.get_collision_mask() & layer != 0 => {
                let radius = reach(cast.get_shape()) + f64::from(cast.get_margin());
                Some((cast.get_target_position(), radius))
            }
            // Without a shape it casts its camera's near plane.
            Self::Arm(arm) if arm.get_collision_mask() & layer != 0 => Some((
                Vector3::BACK * arm.get_length(),
                reach(arm.get_shape()).max(0.5),
            )),
            _ => None,
        }
    }

    /// Has a cast that missed new ground in this tick look again.
    pub fn cast_again(self) {
        match self {
            Self::Ray(mut ray) if ray.is_enabled() => ray.force_raycast_update(),
            Self::Shape(mut cast) if cast.is_enabled() && cast.get_shape().is_some() => {
                cast.force_shapecast_update();
            }
            _ => {}
        }
    }
}

struct Sensor {
    node: Gd<Node3D>,
    kind: Kind,
    viewport: Option<InstanceId>,
    /// The last cast, the field that it was tried on, and where it may touch that.
    tried: Option<(Cast, Weak<Field>, Vec<Area>)>,
}

impl Sensor {
    /// True if it lacks ground that it needs now.
    fn cover(&mut self, id: InstanceId, coverage: &mut Coverage) -> bool {
        if !coverage.world.has(self.viewport) {
            return false;
        }
        let Some(cast) = self.cast(coverage) else {
            return false;
        };
        let reach = cast.from.distance(cast.to) + cast.radius;
        let is_area = matches!(self.kind, Kind::Area(..));
        let around = [Area::around(cast.from.xz(), reach + MARGIN)];
        let (areas, ahead) = match reach <= SHORT && !is_area {
            true if in_reach(cast.from.xz()) => (&around[..], 0.0),
            true => return false,
            false => {
                let ahead = if is_area { 0.0 } else { coverage.radius };
                (self.contacts(cast, &coverage.solid.ground().field), ahead)
            }
        };
        let tiles = &mut coverage.solid.tiles;
        let mut wanted: Vec<Span> =
            (areas.iter().map(|it| tiles.tiles_under(it.grown(ahead)))).collect();
        wanted.dedup();
        tiles.claim(id, &wanted);
        let mut missing = false;
        for &area in areas {
            missing |= tiles.hurry(tiles.tiles_under(area));
        }
        missing
    }

    /// In the field's space.
    fn cast(&mut self, coverage: &Coverage) -> Option<Cast> {
        let ground = coverage.solid.ground();
        let Kind::Area(area, seen) = &mut self.kind else {
            let (run, radius) = self.kind.cast(coverage.layer)?;
            let place = self.node.get_global_transform();
            return Some(Cast {
                from: ground.to_field(place.origin),
                to: ground.to_field(place * run),
                radius: (radius * largest_scale(place.basis)).min(coverage.longest()),
            });
        };
        // An area that has never moved is a trigger or a body of water, of any size and number.
        // One that has is a projectile or a hit box, and keeps its ground when it stops.
        let position = area.get_global_position();
        let from = ground.to_field(position);
        if seen.get_or_insert(from).distance(from) < AREA_SLACK {
            return self.tried.as_ref().map(|tried| tried.0);
        }
        (*seen, self.tried) = (Some(from), None);
        if !area.is_monitoring() || area.get_collision_mask() & coverage.layer == 0 {
            return None;
        }
        let place = area.get_global_transform();
        let reach = |(hull, at): (Hull, Transform3D)| {
            let at = place * at;
            f64::from(at.origin.distance_to(position)) + hull.reach() * largest_scale(at.basis)
        };
        let radius = hulls(&area.clone().upcast())
            .into_iter()
            .map(reach)
            .reduce(f64::max)?;
        Some(Cast {
            from,
            to: from,
            radius: (radius + AREA_SLACK).min(coverage.longest()),
        })
    }

    fn contacts(&mut self, cast: Cast, field: &Arc<Field>) -> &[Area] {
        (self.tried).take_if(|(old, on, _)| *old != cast || on.as_ptr() != Arc::as_ptr(field));
        let search = || (cast, Arc::downgrade(field), cast.contacts(field));
        &self.tried.get_or_insert_with(search).2
    }
}

#[derive(Default)]
pub struct Sensors {
    found: FxHashMap<InstanceId, Sensor>,
    /// Those that lacked ground in the last round.
    pub starved: Vec<Kind>,
}

impl Sensors {
    pub fn admit(&mut self, node: &Gd<Node3D>) {
        if let Some(kind) = Kind::of(node) {
            let sensor = Sensor {
                node: node.clone(),
                kind,
                viewport: node.get_viewport().map(|it| it.instance_id()),
                tried: None,
            };
            self.found.insert(node.instance_id(), sensor);
        }
    }

    pub fn forget_absent(&mut self) {
        self.starved.clear();
        (self.found).retain(|_, it| it.node.is_instance_valid() && it.node.is_inside_tree());
    }

    pub fn cover_all(&mut self, coverage: &mut Coverage) {
        for (&id, sensor) in &mut self.found {
            if sensor.cover(id, coverage) {
                self.starved.push(sensor.kind.clone());
            }
        }
    }

    pub fn cover_one(&mut self, id: InstanceId, coverage: &mut Coverage) {
        if let Some(sensor) = self.found.get_mut(&id) {
            sensor.cover(id, coverage);
        }
    }

    /// Whether any area has `ground` among its bodies.
    pub fn overlap(&self, ground: &Gd<StaticBody3D>) -> bool {
        self.found.values().any(|sensor| match &sensor.kind {
            Kind::Area(area, _) => area.is_instance_valid() && area.overlaps_body(ground),
            _ => false,
        })
    }
}
