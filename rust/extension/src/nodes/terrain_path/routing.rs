//! Fitting a path's curve to the land.

use std::sync::Arc;

use glam::{DAffine3, Vec3Swizzles};
use godot::classes::{Curve3D, EditorInterface, Path3D};
use godot::prelude::*;
use terrain_core::field::{Blend, Feature, Field};
use terrain_core::route::{self, ControlPoint, Curve, DEFAULT_GRADE, Land, Road, RouteError};

use super::TerrainPath;
use crate::binding::convert::{precise, precise_transform, rounded};
use crate::binding::deferred;
use crate::binding::problems::{Problems, warn};
use crate::platform::workers;
use crate::state::ground::Ground;

#[godot_api(secondary)]
impl TerrainPath {
    /// Moves each point of the curve up or down to the ground as it would be without any path. The
    /// point's handles are tilted to the slope between its neighbours.
    ///
    /// If [member max_grade] is set, the road cuts into the ground and is banked up above it
    /// instead, so that it is nowhere steeper than that. It then also rounds crests and dips, stays
    /// above water, and meets main roads at their height. Its course from above stays the same, but
    /// points may be added between those that are over 64 m apart.
    #[func(gd_self)]
    fn snap_to_ground(this: Gd<Self>) {
        if let Err(why) = Self::snap(this) {
            godot_error!("TerrainPath.snap_to_ground: {why}.");
        }
    }

    /// Finds a way for a road from [param from] to [param to], and replaces the curve with it. Both
    /// are global positions, at most 20 km apart. The road is no steeper than [member max_grade],
    /// or than 0.1 if that is 0, and it goes around water and holes. Returns `false` and changes
    /// nothing if there is no way.
    ///
    /// ```gdscript
    /// var road := TerrainPath.new()
    /// road.max_grade = 0.08
    /// terrain.add_child(road)
    /// if not road.route(Vector3(0, 0, 0), Vector3(400, 0, 250)):
    ///     road.queue_free()
    /// ```
    #[func(gd_self)]
    fn route(this: Gd<Self>, from: Vector3, to: Vector3) -> bool {
        let outcome = Self::lay(this, [from, to]);
        if let Err(Refusal::Misuse(why)) = &outcome {
            godot_error!("TerrainPath.route: {why}.");
        }
        outcome.is_ok()
    }
}

/// Why no road was laid.
enum Refusal {
    Misuse(String),
    NoWay(RouteError),
}

impl TerrainPath {
    fn snap(this: Gd<Self>) -> Result<(), String> {
        let site = Site::of(this)?;
        let mut curve = (site.node.get_curve()).ok_or("it needs a curve")?;
        if site.road.max_grade == 0.0 || curve.get_point_count() < 2 {
            snap_points(site.ground, site.node.get_global_transform(), &mut curve);
            return Ok(());
        }
        let graded = route::graded(
            &site.land().under(site.own.as_deref()),
            site.road,
            &read(&curve, site.to_field()?),
        );
        let graded = graded.map_err(|error| format!("the curve {error}"))?;
        write(&mut curve, &graded, site.to_field()?.inverse());
        Ok(())
    }

    fn lay(this: Gd<Self>, ends: [Vector3; 2]) -> Result<(), Refusal> {
        let mut site = Site::of(this).map_err(Refusal::Misuse)?;
        let to_node = site.to_field().map_err(Refusal::Misuse)?.inverse();
        let (land, mut road) = (site.land(), site.road);
        if road.max_grade == 0.0 {
            road.max_grade = DEFAULT_GRADE;
        }
        let ends = ends.map(|it| site.ground.to_field_xz(it));
        let found = workers::pool().install(|| route::route(&land, road, ends));
        let found = found.map_err(|error| match error.is_misuse() {
            true => Refusal::Misuse(error.to_string()),
            false => Refusal::NoWay(error),
        })?;
        let old = site.node.get_curve();
        let mut curve = old.clone().unwrap_or_else(Curve3D::new_gd);
        write(&mut curve, &found, to_node);
        if old.is_none() {
            site.node.set_curve(&curve);
        }
        Ok(())
    }

    pub(super) fn snap_later(&mut self) {
        deferred::call(&self.to_gd(), |this| {
            as_undo_step("Snap Points to Ground", this, Self::snap);
        });
    }

    pub(super) fn route_later(&mut self) {
        deferred::call(&self.to_gd(), |this| {
            as_undo_step("Route Between Ends", this, |this| {
                let curve = this.get_curve().filter(|it| it.get_point_count() > 1);
                let curve = curve.ok_or("add a point to the curve for each end first")?;
                let end = |index| this.get_global_transform() * curve.get_point_position(index);
                let ends = [0, curve.get_point_count() - 1].map(end);
                Self::lay(this, ends).map_err(|refusal| match refusal {
                    Refusal::Misuse(why) => why,
                    Refusal::NoWay(why) => format!("no way was found, as {why}"),
                })
            });
        });
    }
}

/// Makes a change to the curve, or tells the user why not.
fn as_undo_step(
    title: &str,
    path: Gd<TerrainPath>,
    change: fn(Gd<TerrainPath>) -> Result<(), String>,
) {
    const PROPERTIES: [&str; 2] = ["_data", "closed"];
    let (editor, curve) = (EditorInterface::singleton(), path.get_curve());
    let before = curve.map(|curve| (PROPERTIES.map(|it| curve.get(it)), curve));
    if let Err(why) = change(path.clone()) {
        warn(&format!("{title}: {why}."));
    } else if let (Some(mut undo), Some((values, curve))) = (editor.get_editor_undo_redo(), before)
    {
        undo.create_action_ex(title).custom_context(&path).done();
        undo.force_fixed_history();
        for (property, value) in PROPERTIES.into_iter().zip(values) {
            undo.add_undo_property(&curve, property, &value);
            undo.add_do_property(&curve, property, &curve.get(property));
        }
        undo.commit_action();
    }
}

/// A path's settings, and the ground as it is without that path.
struct Site {
    node: Gd<Path3D>,
    ground: Ground,
    /// Its `max_grade` may be 0.
    road: Road,
    /// As it lies now.
    own: Option<Arc<Feature>>,
}

impl Site {
    fn of(mut path: Gd<TerrainPath>) -> Result<Self, String> {
        let node = path.clone().upcast::<Path3D>();
        let (terrain, road) = {
            let path = &mut *path.bind_mut();
            let terrain =
                (node.is_inside_tree()).then(|| path.shaper.link.resolve(&node, &path.terrain));
            // The node has reported these already.
            let profile = path.profile(&mut Problems::default());
            let road = Road {
                max_grade: path.max_grade,
                width: profile.width,
                shoulder: profile.shoulder,
                blend: (profile.blend.filter(|_| !path.water)).unwrap_or(Blend::Replace),
                stays_dry: !path.water,
            };
            (terrain.flatten(), road)
        };
        let terrain = terrain.ok_or("it needs a terrain in the same scene tree")?;
        if !(0.0..=1.0).contains(&road.max_grade) {
            return Err(format!(
                "max_grade is {:?}, but must be from 0 to 1. It is rise over run, so 10 % is 0.1",
                road.max_grade
            ));
        }
        let mut ground = terrain.ground();
        let own = terrain.shapers.path_of(node.instance_id());
        if let Some(own) = &own {
            Arc::make_mut(&mut ground.field).edits.paths.remove(own);
        }
        Ok(Self {
            node,
            ground,
            road,
            own,
        })
    }

    fn land(&self) -> Land {
        Land::new(Field::clone(&self.ground.field))
    }

    /// From the curve's own space.
    fn to_field(&self) -> Result<DAffine3, String> {
        let place = DAffine3::from_translation(-self.ground.origin)
            * precise_transform(self.node.get_global_transform());
        let is_usable = place.matrix3.determinant().is_normal() && place.is_finite();
        (is_usable.then_some(place))
            .ok_or_else(|| "its scale is 0, or its transform is not finite".into())
    }
}

fn read(curve: &Gd<Curve3D>, place: DAffine3) -> Curve {
    let point = |index| ControlPoint {
        position: place.transform_point3(precise(curve.get_point_position(index))),
        handles: [curve.get_point_in(index), curve.get_point_out(index)]
            .map(|it| place.transform_vector3(precise(it))),
        tilt: curve.get_point_tilt(index).into(),
    };
    Curve {
        points: (0..curve.get_point_count()).map(point).collect(),
        is_closed: curve.is_closed(),
    }
}

/// All points in one call, as scenes store them, since each change has the path read its curve again.
fn write(curve: &mut Gd<Curve3D>, new: &Curve, place: DAffine3) {
    let stored = |point: &ControlPoint| {
        let [into, out] = point.handles.map(|it| place.transform_vector3(it));
        [into, out, place.transform_point3(point.position)].map(rounded)
    };
    let points: PackedVector3Array = new.points.iter().flat_map(stored).collect();
    let tilts: PackedFloat32Array = new.points.iter().map(|it| it.tilt as f32).collect();
    let data = vdict! { "points" => &points, "tilts" => &tilts };
    curve.set("_data", &data.to_variant());
    curve.set_closed(new.is_closed);
}

/// Puts each point on the ground, whatever grade that gives.
fn snap_points(mut ground: Ground, place: Transform3D, curve: &mut Gd<Curve3D>) {
    Arc::make_mut(&mut ground.field).edits.lift_paths();
    let count = curve.get_point_count();
    let on_ground = |index| {
        let at = place * curve.get_point_position(index);
        let height = ground.world_height(ground.field.height(ground.to_field_xz(at)));
        Vector3::new(at.x, if height.is_nan() { at.y } else { height }, at.z)
    };
    let points: Vec<Vector3> = (0..count).map(on_ground).collect();
    let (back, closed) = (place.affine_inverse(), curve.is_closed());
    let point = |index: i32| match closed {
        true => points[index.rem_euclid(count) as usize],
        false => points[index.clamp(0, count - 1) as usize],
    };
    for index in 0..count {
        let run = precise(point(index + 1) - point(index - 1));
        let slope = run.xz() * run.y / run.xz().length_squared().max(1e-9);
        let tilted = |handle: Vector3| {
            let mut handle = place.basis * handle;
            handle.y = precise(handle).xz().dot(slope) as f32;
            back.basis * handle
        };
        let handles = [curve.get_point_in(index), curve.get_point_out(index)].map(tilted);
        curve.set_point_position(index, back * point(index));
        curve.set_point_in(index, handles[0]);
        curve.set_point_out(index, handles[1]);
    }
}
