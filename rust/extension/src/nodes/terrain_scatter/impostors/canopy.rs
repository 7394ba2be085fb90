//! What a forest looks like from so far away that the ground's shading stands in for it.

use std::sync::Arc;

use glam::{Vec3, Vec4};
use godot::prelude::*;
use terrain_core::orthographic::Spread;
use terrain_core::scatter::{Fade, Rules};

use super::Impostors;
use super::studio::bounds_of;
use crate::state::scatters::Canopy;

impl Impostors {
    /// `None` until it has pictures. `tint` is the mean one, and linear.
    pub fn canopy(
        &self,
        rules: &Arc<Rules>,
        fade: Fade,
        spread: Option<Spread>,
        tint: Vec3,
    ) -> Option<Canopy> {
        let [low, high] = rules.scale;
        let squared_scale = (low * low + low * high + high * high) / 3.0;
        // Weighted by area, from the side and from above.
        let (mut colors, mut lights, mut count) = ([Vec4::ZERO; 2], [Vec3::ZERO; 2], 0.0);
        for (entry, taken) in self.entries.iter().zip(&self.shown) {
            let share = entry.portrait.canopy_share;
            count += share;
            // Pictures also show what is buried, as half of a boulder may be.
            let bounds = bounds_of(&entry.portrait.parts);
            let standing = (bounds.end().y + rules.lift) / bounds.size.y.max(1e-6);
            let shown = [standing.clamp(0.0, 1.0), f32::from(standing > 0.0)];
            for (view, look) in taken.atlas.appearance.iter().enumerate() {
                let frame_area = (2.0 * taken.frame.radius).powi(2) * squared_scale;
                let area = share * shown[view] * look.area * frame_area;
                colors[view] += (look.color * tint).extend(1.0) * area;
                lights[view] += look.normal.extend(look.translucency) * area;
            }
        }
        let [side, top] = colors.map(|it| (it / it.w).with_w(it.w * rules.density as f32));
        let [aside, above] = [0, 1].map(|view| lights[view] / colors[view].w);
        let spread = spread.map_or([0.0; 2], |it| [it.radius, it.distance]);
        let look = [
            side,
            top,
            Vec4::new(aside.x, aside.y, above.y, aside.z.midpoint(above.z)),
            Vec4::new(
                fade.radius as f32,
                fade.near(),
                fade.far_density,
                fade.thinned_from(),
            ),
            Vec4::new(spread[0], spread[1], (colors[1].w / count).sqrt(), 0.0),
        ];
        look.iter().all(|it| it.is_finite()).then(|| Canopy {
            rules: rules.clone(),
            look: look.map(|it| Vector4::from_array(it.to_array())),
            start: 0.84 * fade.thinned_from().min(fade.near() * fade.radius as f32),
        })
    }
}
