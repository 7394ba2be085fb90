//! The current tool's settings, above the 3D view.

use godot::classes::{CheckBox, ColorPickerButton, Control, EditorSpinSlider, HBoxContainer};
use godot::global::Key;
use godot::prelude::*;
use terrain_core::field::{MAX_RADIUS_CELLS, Tip};

use super::choosers::{Chooser, plants_of};
use super::mode::{MODES, Mode};
use super::tip_menu::TipMenu;
use super::widgets::{add, check, dropdown, slider, wide};
use crate::state::ground::Ground;
use crate::state::terrain::TerrainState;

/// Seconds between readings of a list, which may be long.
const LISTING_INTERVAL: f64 = 0.25;

/// The brush at one moment.
#[derive(Clone, PartialEq)]
pub struct Settings {
    pub mode: Mode,
    pub inverted: bool,
    pub radius: f64,
    /// From 0 to 1.
    pub strength: f64,
    pub tip: Tip,
    pub turns_randomly: bool,
    /// The height to flatten to, in the field. `None` means the height at which the stroke starts.
    pub height: Option<f64>,
    pub step: f64,
    pub bump_size: f64,
    pub spacing: f64,
    pub layer: i64,
    pub color: Color,
    pub wetness: f32,
}

pub struct SettingsBar {
    pub root: Gd<HBoxContainer>,
    size: Gd<EditorSpinSlider>,
    /// The sliders for the strength and the falloff of the tool that is `shown`.
    shares: [Gd<EditorSpinSlider>; 2],
    /// The strength and the falloff of each tool.
    kept_shares: [[f64; 2]; MODES.len()],
    shown: Option<Mode>,
    height: Gd<EditorSpinSlider>,
    seen_height: f64,
    is_height_fixed: Gd<CheckBox>,
    step: Gd<EditorSpinSlider>,
    bump_size: Gd<EditorSpinSlider>,
    spacing: Gd<EditorSpinSlider>,
    color: Gd<ColorPickerButton>,
    wetness: Gd<EditorSpinSlider>,
    pub layer: Chooser<i64>,
    pub plant: Chooser<InstanceId>,
    seconds_to_listing: f64,
    tip: TipMenu,
}

impl SettingsBar {
    pub fn new() -> Self {
        let mut root = HBoxContainer::new_alloc();
        root.set_name("TerrainBrushSettings");
        root.hide();
        let bar = &root;
        let mut settings = Self {
            size: slider(
                bar,
                "Size",
                [1.0, 1000.0, 0.5, 32.0],
                "m",
                "The brush's diameter. [ and ] change it.",
            ),
            shares: [
                slider(
                    bar,
                    "Strength",
                    [1.0, 100.0, 1.0, 40.0],
                    "%",
                    "Shift with [ and ] changes it.",
                ),
                slider(
                    bar,
                    "Falloff",
                    [0.0, 100.0, 1.0, 50.0],
                    "%",
                    "How much of the radius fades out.",
                ),
            ],
            height: slider(
                bar,
                "Height",
                [-1e6, 1e6, 0.01, 0.0],
                "m",
                "The global height to level to. Ctrl and a click pick it from the ground.",
            ),
            is_height_fixed: check(
                bar,
                "Fixed",
                "Levels to Height, not to where the stroke starts.",
            ),
            step: slider(
                bar,
                "Step",
                [0.1, 200.0, 0.1, 4.0],
                "m",
                "The height of a step.",
            ),
            bump_size: slider(
                bar,
                "Bumps",
                [0.5, 500.0, 0.5, 6.0],
                "m",
                "How wide the bumps are.",
            ),
            spacing: slider(
                bar,
                "Spacing",
                [0.3, 200.0, 0.1, 4.0],
                "m",
                "The least distance between copies.",
            ),
            color: add(bar, "Color", "The tint. Its alpha is how much it covers."),
            wetness: slider(
                bar,
                "Wetness",
                [0.0, 100.0, 1.0, 100.0],
                "%",
                "How wet the ground gets.",
            ),
            // The first layer is everywhere already, so painting it would seem to do nothing.
            layer: Chooser::new(
                dropdown(bar, "Layer", "The ground layer to paint."),
                Some(1),
            ),
            plant: Chooser::new(
                dropdown(
                    bar,
                    "Source",
                    "A TerrainScatter with all its children, or one of those.",
                ),
                None,
            ),
            tip: TipMenu::new(bar),
            kept_shares: MODES
                .map(|it| [it.strength().unwrap_or(100.0), it.falloff().unwrap_or(0.0)]),
            shown: None,
            seen_height: 0.0,
            seconds_to_listing: 0.0,
            root,
        };
        settings.height.set_hide_slider(true);
        settings.height.set_custom_minimum_size(wide(145.0));
        settings
            .color
            .set_pick_color(Color::from_rgba(0.75, 0.6, 0.3, 0.8));
        settings.color.set_custom_minimum_size(wide(60.0));
        settings.show_controls(None);
        settings
    }

    pub fn set_visible(&mut self, is_visible: bool) {
        // One size for all tools, or the view would jump as the editor's toolbar grows or wraps.
        let children = self.root.get_children();
        let controls = children.iter_shared().flat_map(Gd::try_cast::<Control>);
        let size = controls.fold(wide(650.0), |size, it| {
            size.coord_max(it.get_minimum_size())
        });
        self.root.set_custom_minimum_size(size);
        self.root.set_visible(is_visible);
    }

    fn show_controls(&mut self, mode: Option<Mode>) {
        fn show(control: &mut Gd<impl Inherits<Control>>, is_shown: bool) {
            control.clone().upcast().set_visible(is_shown);
        }
        let (is, has_area) = (
            |it| mode == Some(it),
            mode.is_some_and(|it| it != Mode::Place),
        );
        show(&mut self.size, !is(Mode::Place));
        show(&mut self.shares[0], mode.and_then(Mode::strength).is_some());
        show(&mut self.shares[1], mode.and_then(Mode::falloff).is_some());
        show(&mut self.height, is(Mode::Flatten));
        show(&mut self.is_height_fixed, is(Mode::Flatten));
        show(&mut self.step, is(Mode::Terrace));
        show(&mut self.bump_size, is(Mode::Roughen));
        show(&mut self.spacing, is(Mode::Plant));
        show(&mut self.color, is(Mode::Tint));
        show(&mut self.wetness, is(Mode::Wet));
        show(&mut self.layer.dropdown, is(Mode::Paint));
        show(
            &mut self.plant.dropdown,
            mode.is_some_and(Mode::acts_on_plants),
        );
        show(&mut self.tip.button, has_area);
    }

    /// For a node that has been selected. A scatter becomes the source, unless a child of it is.
    pub fn show_plants_of(&mut self, node: &Gd<Node>) {
        let chosen = self
            .plant
            .wanted()
            .and_then(|it| Gd::<Node>::try_from_instance_id(it).ok());
        if node.is_class("TerrainScatter") && !chosen.is_some_and(|it| node.is_ancestor_of(&it)) {
            self.plant.choose(node.instance_id());
        }
        self.list_again();
    }

    /// Has the lists read in the next [`Self::follow`].
    pub fn list_again(&mut self) {
        self.seconds_to_listing = 0.0;
    }

    /// Shows the settings of `mode`. `seconds` have passed since the last call.
    pub fn follow(&mut self, mode: Option<Mode>, terrain: &TerrainState, seconds: f64) {
        if mode != self.shown {
            if let Some(shown) = self.shown {
                self.kept_shares[shown as usize] = self.shares_of(shown);
            }
            let values = mode
                .into_iter()
                .flat_map(|it| self.kept_shares[it as usize]);
            (self.shares.iter_mut().zip(values)).for_each(|(it, value)| it.set_value(value));
            self.shown = mode;
            self.show_controls(mode);
            self.list_again();
        }
        if self.height.get_value() != self.seen_height {
            self.fix_height(self.height.get_value());
        }
        self.tip.follow();
        self.seconds_to_listing -= seconds;
        if self.seconds_to_listing <= 0.0 {
            self.seconds_to_listing = LISTING_INTERVAL;
            if mode == Some(Mode::Paint) {
                self.layer
                    .offer((0..).zip(terrain.ground_layer_names()).collect());
            } else if mode.is_some_and(Mode::acts_on_plants) {
                self.plant.offer(plants_of(terrain.id()));
            }
        }
    }

    /// Makes Flatten level to this global height.
    pub fn fix_height(&mut self, height: f64) {
        self.height.set_value(height);
        self.seen_height = self.height.get_value();
        self.is_height_fixed.set_pressed(true);
    }

    fn shares_of(&self, mode: Mode) -> [f64; 2] {
        match self.shown == Some(mode) {
            true => self.shares.each_ref().map(|it| it.get_value()),
            false => self.kept_shares[mode as usize],
        }
    }

    /// `pressure` is from 0 to 1.
    pub fn read(&self, mode: Mode, inverted: bool, pressure: f64, ground: &Ground) -> Settings {
        let [strength, falloff] = self.shares_of(mode).map(|it| it / 100.0);
        let pressed = |applies: bool| if applies { pressure } else { 1.0 };
        let sets_strength = self.tip.pen_strength.is_pressed();
        // A hole has no strength, so there the pen sets its size.
        let sets_size = self.tip.pen_size.is_pressed() || sets_strength && mode == Mode::Hole;
        let radius = (self.size.get_value() / 2.0).min(MAX_RADIUS_CELLS * ground.field.cell_size);
        let is_fixed = self.is_height_fixed.is_pressed();
        Settings {
            mode,
            inverted,
            radius: radius * pressed(sets_size).max(0.05),
            strength: strength * pressed(sets_strength),
            tip: Tip {
                falloff: Some(falloff as f32),
                ..self.tip.tip()
            },
            turns_randomly: self.tip.random_rotation.is_pressed(),
            height: is_fixed.then(|| self.height.get_value() - ground.origin.y),
            step: self.step.get_value(),
            bump_size: self.bump_size.get_value(),
            spacing: self.spacing.get_value(),
            layer: self.layer.chosen().unwrap_or(0),
            color: self.color.get_pick_color(),
            wetness: self.wetness.get_value() as f32 / 100.0,
        }
    }

    /// Whether the key is one that changes a setting.
    pub fn press(&mut self, key: Key, shift: bool) -> bool {
        let sign = match key {
            Key::BRACKETLEFT => -1.0,
            Key::BRACKETRIGHT => 1.0,
            _ => return false,
        };
        let slider = if shift {
            &mut self.shares[0]
        } else {
            &mut self.size
        };
        let value = slider.get_value();
        slider.set_value(value + sign * if shift { 5.0 } else { (value * 0.15).max(0.5) });
        true
    }
}
