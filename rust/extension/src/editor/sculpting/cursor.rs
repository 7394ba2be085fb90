//! What is shown under the pointer. A worker finds it, since far ground may be slow to sample.

use std::f32::consts::TAU;
use std::sync::Arc;
use std::task::Poll;

use glam::{DVec2, DVec3, Vec3Swizzles};
use godot::classes::RenderingServer;
use godot::prelude::*;
use terrain_core::field::Field;

use super::errand::Errand;
use super::mode::Mode;
use super::outline::{Screen, drape, on_ground};
use super::settings::Settings;
use super::trail::{Ray, meet};
use crate::state::ground::Ground;

/// Points across the veil that shows where the brush acts.
const VEIL_SIDE: usize = 41;
const VEIL_ALPHA: f32 = 0.5;

#[derive(Clone)]
pub struct Aim {
    pub ray: Ray,
    pub ground: Ground,
    /// What the ray is cast on during a stroke.
    pub stroke_field: Option<Arc<Field>>,
    /// `None` while the brush is put down.
    pub settings: Option<Settings>,
    /// Where a ramp that is being dragged starts.
    pub start: Option<DVec3>,
}

impl PartialEq for Aim {
    fn eq(&self, other: &Self) -> bool {
        let plain = |it: &Self| {
            let fields = (
                Arc::as_ptr(&it.ground.field),
                it.stroke_field.as_ref().map(Arc::as_ptr),
            );
            (it.ray, it.ground.origin, it.start, fields)
        };
        plain(self) == plain(other) && self.settings == other.settings
    }
}

#[derive(Default)]
struct Marks {
    text: String,
    color: Color,
    /// Each with its alpha.
    lines: Vec<(Vec<Vector3>, f32)>,
    /// A square of points with their weights, or none.
    veil: Vec<(Vector3, f32)>,
}

#[derive(Default)]
pub struct Cursor {
    aim: Option<Aim>,
    errand: Option<Errand<Option<Marks>>>,
    marks: Marks,
}

impl Cursor {
    /// Gives whether there is something else to draw.
    pub fn follow(&mut self, aim: Option<Aim>) -> bool {
        let Some(aim) = aim else {
            return std::mem::take(self).aim.is_some();
        };
        let mut has_changed = false;
        if let Some(Poll::Ready(marks)) = self.errand.as_ref().map(Errand::poll) {
            (self.marks, self.errand, has_changed) =
                (marks.flatten().unwrap_or_default(), None, true);
        }
        if self.errand.is_none() && self.aim.as_ref() != Some(&aim) {
            self.aim = Some(aim.clone());
            self.errand = Some(Errand::start(move || aim.marks()));
        }
        has_changed
    }

    pub fn is_busy(&self) -> bool {
        self.errand.is_some()
    }

    pub fn text(&self) -> &str {
        &self.marks.text
    }

    pub fn draw(&self, screen: &mut Screen) {
        self.marks.draw_veil(screen);
        for (points, alpha) in &self.marks.lines {
            screen.draw_line(points, self.marks.color.with_alpha(*alpha));
        }
        screen.draw_caption(self.text());
    }
}

impl Aim {
    fn marks(self) -> Option<Marks> {
        let ground = &self.ground.closed();
        let hit = meet(
            self.stroke_field.as_ref().unwrap_or(&ground.field),
            self.ray,
        )?;
        let (height, normal) = ground.field.height_and_normal(hit.xz());
        let (height, slope) = (
            ground.world_height(height),
            normal.y.min(1.0).acos().to_degrees(),
        );
        let mut marks = Marks {
            text: format!("Height {height:.1} m    Slope {slope:.0}°"),
            ..Marks::default()
        };
        if let Some(settings) = &self.settings {
            marks.color = match (settings.mode, settings.inverted) {
                (Mode::Raise, true) | (Mode::Lower, false) | (Mode::Erase, _) => Color::ORANGE,
                (Mode::Paint | Mode::Hole | Mode::Roughen, true) => Color::ORANGE,
                (Mode::Tint | Mode::Wet | Mode::Plant, true) => Color::ORANGE,
                (Mode::Smooth, _) => Color::SKY_BLUE,
                _ => Color::WHITE,
            };
            match self.start.filter(|it| *it != hit) {
                Some(start) => marks.add_ramp(ground, settings, start, hit),
                None => marks.add_ring(ground, settings, hit),
            }
        }
        Some(marks)
    }
}

fn flat(way: Vector2) -> Vector3 {
    Vector3::new(way.x, 0.0, way.y)
}

/// The radius within which the brush acts fully.
fn inner_radius(settings: &Settings) -> f32 {
    settings.radius as f32 * (1.0 - settings.tip.falloff.unwrap_or(0.0))
}

impl Marks {
    fn add_ring(&mut self, ground: &Ground, settings: &Settings, at: DVec3) {
        let (center, tip) = (ground.to_world(at), &settings.tip);
        let facing = Vector2::new(tip.facing.x as f32, tip.facing.y as f32);
        let mut ring = |radius: f32, is_square: bool, alpha: f32| {
            let line = on_ground(ground, |turn| {
                let way = Vector2::from_angle(turn * TAU);
                let way = way
                    / if is_square {
                        way.x.abs().max(way.y.abs())
                    } else {
                        1.0
                    };
                center + flat(way.rotated(facing.angle()) * radius)
            });
            self.lines.push((line, alpha));
        };
        if settings.mode == Mode::Place {
            ring(0.1, false, 1.0);
            return ring(1.0, false, 1.0);
        }
        let (radius, is_square) = (settings.radius as f32, tip.shape.is_some());
        ring(radius, is_square, 1.0);
        ring(inner_radius(settings), is_square, 0.45);
        ring(radius * 0.02, false, 1.0);
        if tip.shape.is_some() || tip.filters_slopes() {
            let place = |index: usize| {
                let cell = DVec2::new((index % VEIL_SIDE) as f64, (index / VEIL_SIDE) as f64);
                let way = cell / (VEIL_SIDE / 2) as f64 - 1.0;
                at.xz() + tip.facing.rotate(way) * settings.radius * 0.999
            };
            let places = Vec::from_iter((0..VEIL_SIDE * VEIL_SIDE).map(place));
            let weights = tip.weights(&ground.field, (at.xz(), settings.radius), 0.0, &places);
            let mut points = Vec::from_iter(places.iter().map(|&it| ground.to_world_at(it, 0.0)));
            drape(ground, &mut points);
            self.veil = points.into_iter().zip(weights).collect();
        }
    }

    /// The ramp as it would lie, and the ground that it would meet.
    fn add_ramp(&mut self, ground: &Ground, settings: &Settings, start: DVec3, end: DVec3) {
        let length = start.xz().distance(end.xz());
        let grade = 100.0 * (end.y - start.y) / length.max(0.01);
        self.text = format!("Length {length:.0} m    Grade {grade:.0} %");
        let [start, end] = [start, end].map(|it| ground.to_world(it));
        let ahead = Vector2::new(end.x - start.x, end.z - start.z).angle();
        let around = |turn: f32, radius: f32| {
            // A quarter each for the far end, a side, the near end and the other side.
            let (quarter, way) = ((turn * 4.0).floor(), (turn * 4.0).fract());
            let (along, angle) = match quarter as u8 % 4 {
                0 => (1.0, way - 0.5),
                1 => (1.0 - way, 0.5),
                2 => (0.0, way + 0.5),
                _ => (way, 1.5),
            };
            start.lerp(end, along) + flat(Vector2::from_angle(ahead + angle * TAU / 2.0) * radius)
        };
        let (radius, inner) = (settings.radius as f32, inner_radius(settings));
        self.lines
            .push((on_ground(ground, |it| around(it, radius)), 0.45));
        let deck = (0..=96_u8).map(|it| around(f32::from(it) / 96.0, inner));
        self.lines.push((deck.collect(), 1.0));
        let across = flat(Vector2::from_angle(ahead + TAU / 4.0) * inner);
        let point = |index: usize| {
            let [x, z] =
                [index % VEIL_SIDE, index / VEIL_SIDE].map(|it| it as f32 / (VEIL_SIDE - 1) as f32);
            (start.lerp(end, z) + across * (2.0 * x - 1.0), 1.0)
        };
        self.veil = (0..VEIL_SIDE * VEIL_SIDE).map(point).collect();
    }

    fn draw_veil(&self, screen: &mut Screen) {
        let shown = Vec::from_iter(self.veil.iter().map(|it| screen.show(it.0)));
        let mut indices = Vec::new();
        for at in (0..shown.len().saturating_sub(VEIL_SIDE)).filter(|it| (it + 1) % VEIL_SIDE > 0) {
            let [a, b, c, d] = [at, at + 1, at + VEIL_SIDE, at + VEIL_SIDE + 1];
            if shown[a].and(shown[b]).and(shown[c]).and(shown[d]).is_some() {
                indices.extend_from_slice(&[a, b, c, b, d, c].map(|it| it as i32));
            }
        }
        if !indices.is_empty() {
            let points = shown.into_iter().map(Option::unwrap_or_default);
            let colors = self
                .veil
                .iter()
                .map(|it| self.color.with_alpha(VEIL_ALPHA * it.1));
            RenderingServer::singleton().canvas_item_add_triangle_array(
                screen.overlay.get_canvas_item(),
                &indices.into(),
                &Vec::from_iter(points).into(),
                &Vec::from_iter(colors).into(),
            );
        }
    }
}
