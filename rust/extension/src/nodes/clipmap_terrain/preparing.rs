//! Work that is done on a worker ahead of the queries that will need it.

use godot::prelude::*;
use terrain_core::math::{Area, in_reach};

use super::ClipmapTerrain;
use crate::binding::problems::Problems;
use crate::binding::{deferred, signals};
use crate::platform::workers::Jobs;

const SIGNAL: &str = "prepared";

/// One call of `prepare`.
pub struct Preparation {
    /// It has the signal that the caller awaits.
    emitter: Gd<RefCounted>,
    _job: Jobs<()>,
}

/// Ends a preparation when it is dropped, so that a job that panics leaves nobody waiting.
struct Ending {
    terrain: InstanceId,
    emitter: InstanceId,
}

impl Drop for Ending {
    fn drop(&mut self) {
        let Self { terrain, emitter } = *self;
        deferred::call_by_id(terrain, move |mut terrain: Gd<ClipmapTerrain>| {
            let is_own = |it: &mut Preparation| it.emitter.instance_id() == emitter;
            let _ended = terrain
                .bind_mut()
                .preparations
                .extract_if(.., is_own)
                .last();
            signals::emit(emitter, SIGNAL, &[]);
        });
    }
}

#[godot_api(secondary)]
impl ClipmapTerrain {
    /// Computes the erosion within `radius` of a global position in the background, so that queries
    /// and collision there do not stall the game later. Await the returned signal before you
    /// teleport there. At an [ErosionLayer]'s default scale, `radius` can be up to 3 km.
    ///
    /// ```gdscript
    /// await terrain.prepare(destination, 500.0)
    /// destination.y = terrain.get_height(destination)
    /// ```
    #[func]
    fn prepare(&mut self, position: Vector3, radius: f64) -> Signal {
        let (ground, mut problems) = (self.state.ground_of(&self.base()), Problems::default());
        let center = Some(ground.to_field_xz(position)).filter(|&it| in_reach(it));
        if center.is_none() {
            problems.add("position is NaN or beyond the field.");
        }
        let radius = problems.capped(
            "radius",
            radius,
            0.0..=ground.field.preparable_radius(),
            0.0,
        );
        Problems::default().report(problems, || "ClipmapTerrain.prepare".into());

        let (mut emitter, mut job) = (RefCounted::new_gd(), Jobs::default());
        emitter.add_user_signal(SIGNAL);
        let ending = Ending {
            terrain: self.base().instance_id(),
            emitter: emitter.instance_id(),
        };
        job.spawn(move || {
            let _ending = ending;
            center
                .into_iter()
                .for_each(|it| ground.field.prepare(Area::around(it, radius)));
        });
        let signal = Signal::from_object_signal(&emitter, SIGNAL);
        self.preparations.push(Preparation { emitter, _job: job });
        signal
    }
}
