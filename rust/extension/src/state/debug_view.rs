//! Masks, flow and layer weights, drawn as plain ground layers. Queries and plants do not see them.

use std::sync::Arc;

use godot::prelude::*;
use terrain_core::field::{Mask, Measure};
use terrain_core::ground::{Cover, Rule};
use terrain_core::memo::Memo;

use super::cover::{Covering, is_same};
use super::terrain::TerrainState;
use crate::binding::problems::Problems;
use crate::binding::settings::Shared;
use crate::binding::threads::Portable;
use crate::resources::ground_layer::{ANY_HEIGHT, GroundLayer, LayerSettings};
use crate::resources::layers::read_mask;

/// The colours of the weights 0 and 1.
const NONE: Color = Color::from_rgb(0.1, 0.14, 0.3);
const FULL: Color = Color::from_rgb(1.0, 0.8, 0.1);

/// In the order of `ClipmapTerrain`'s constants.
#[derive(Clone, Copy)]
pub enum Shown {
    Ground,
    Layers,
    Flow,
    Sediment,
    Subject,
}

#[derive(Default)]
pub struct DebugView {
    pub shown: Shared<i32>,
    pub subject: Shared<Option<Gd<Resource>>>,
    drawn: Memo<Arc<Portable<Covering>>>,
}

impl DebugView {
    /// Shows `subject`, or without one the ground.
    pub fn show(&self, subject: Option<Gd<Resource>>) {
        let shown = subject.as_ref().map_or(Shown::Ground, |_| Shown::Subject);
        self.shown.set(shown as i32);
        self.subject.set(subject);
    }
}

/// The colour of a ground layer in the view of all layers.
pub fn layer_color(index: usize) -> Color {
    let hue = (0.3 + index as f64 * 0.382).fract();
    Color::from_hsv(hue, 0.75, [0.9, 0.6][index / 8 % 2])
}

impl TerrainState {
    /// [`Self::covering`], or a debug view in its place.
    pub fn drawn_covering(&self) -> Arc<Portable<Covering>> {
        let view = &self.covering.debug;
        if view.shown.get() == Shown::Ground as i32 {
            return self.covering();
        }
        view.drawn.get(|last| {
            let mut drawn = self.debug_covering(view.shown.get(), view.subject.get());
            if let Some(last) = last.filter(|it| is_same(&it.cover, &drawn.cover)) {
                drawn.cover = last.cover.clone();
            }
            Arc::new(Portable(drawn))
        })
    }

    fn debug_covering(&self, shown: i32, subject: Option<Gd<Resource>>) -> Covering {
        use Shown::*;
        let mut covering = self.covering().0.clone();
        let all = [Ground, Layers, Flow, Sediment, Subject];
        let shown = covering.problems.choice("debug_view", shown, &all);
        let layer = (subject.clone()).and_then(|it| it.try_cast::<GroundLayer>().ok());
        match (shown, layer) {
            (Layers, _) => covering.paint_plainly(layer_color),
            (Flow, _) => covering.show_only(Mask::of(Measure::Flow)),
            (Sediment, _) => covering.show_only(Mask::of(Measure::Sediment)),
            (Subject, Some(layer)) => {
                let real = self.covering();
                covering.paint_plainly(|index| match self.ground_layer(&real, index) {
                    Some(it) if it == layer => FULL,
                    _ => NONE,
                });
            }
            (Subject, None) => {
                // Whatever uses the mask reports its problems.
                if let Some(mut mask) = read_mask(subject, &mut Problems::default()) {
                    mask.reseed(self.world.seed.get().cast_unsigned());
                    covering.show_only(mask.as_used_in(&self.field()));
                }
            }
            (Ground, _) => {}
        }
        covering
    }
}

impl Covering {
    /// It keeps the textures, which would else be packed again after each look.
    fn paint_plainly(&mut self, color: impl Fn(usize) -> Color) {
        (self.layers.iter_mut().enumerate()).for_each(|(index, it)| it.color = color(index));
        (self.color_map, self.debug) = (None, Some(true));
    }

    fn show_only(&mut self, mask: Mask) {
        let count = self.layers.len().max(2);
        self.layers.resize_with(count, LayerSettings::absent);
        self.paint_plainly(|index| if index == 1 { FULL } else { NONE });
        let any = ANY_HEIGHT as f32;
        self.cover = Arc::new(Cover {
            rules: vec![Rule::new([0.0, 90.0], 1.0, [-any, any], 1.0); 2],
            masks: vec![None, Some(mask)],
            ..Cover::default()
        });
        (self.splat_map, self.debug) = (None, Some(false));
    }
}
