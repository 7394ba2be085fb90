//! The brushes that scripts and the editor's toolbar share.

use godot::prelude::*;
use terrain_core::field::{Brush, BrushError, PAINT_LAYERS, Tool};

use super::ClipmapTerrain;
use crate::resources::height_field::HeightField;
use crate::resources::layers::SculptLayer;

#[godot_api(secondary)]
impl ClipmapTerrain {
    /// Raises the ground at a global position by `amount` metres, and less and less out to `radius`.
    /// A negative amount digs. Like every brush, it reaches at most 512 cells.
    #[func]
    fn raise(&mut self, center: Vector3, radius: f64, amount: f64) {
        self.edit("raise", center, radius, Tool::Raise { amount });
    }

    /// Levels the ground to the height of `center`, fully within half of `radius` and less and less
    /// beyond. A `strength` below 1 goes only that part of the way.
    #[func]
    fn flatten(&mut self, center: Vector3, radius: f64, #[opt(default = 1.0)] strength: f64) {
        let height = self.ground().to_field(center).y;
        self.edit(
            "flatten",
            center,
            radius,
            Tool::Flatten { height, strength },
        );
    }

    /// Evens out bumps that are small beside `radius`. `strength` is from 0 to 1.
    #[func]
    fn smooth(&mut self, center: Vector3, radius: f64, #[opt(default = 1.0)] strength: f64) {
        self.edit("smooth", center, radius, Tool::Smooth { strength });
    }

    /// Opens or closes the ground around every vertex within `radius`. A hole is not drawn, bodies
    /// and rays pass through it, and [method get_height] is `NAN` in it.
    #[func]
    fn set_hole(&mut self, center: Vector3, radius: f64, #[opt(default = true)] open: bool) {
        self.edit("set_hole", center, radius, Tool::Hole { open });
    }

    /// Paints one of the first 16 [member ground_layers], fully within half of `radius` and less and
    /// less beyond. `strength` is from 0 to 1. Layer -1 takes paint away.
    #[func]
    fn paint(
        &mut self,
        center: Vector3,
        radius: f64,
        layer: i64,
        #[opt(default = 1.0)] strength: f64,
    ) {
        self.edit("paint", center, radius, Tool::Paint { layer, strength });
    }

    /// The layer that edits go to. It is added to [member height_field] if that has none, and a
    /// terrain without a field is first given one that holds its hills. It saves and loads all the
    /// field's edits, also those in other layers.
    #[func]
    pub fn get_sculpt_layer(&mut self) -> Gd<SculptLayer> {
        let field = self.height_field.0.get_or_insert_with(HeightField::hills);
        let layer = field.bind().sculpt_layer();
        self.note_edit();
        layer
    }
}

impl ClipmapTerrain {
    /// Every layer that a brush may change.
    pub fn open_sculpt_layers(&self) -> Vec<Gd<SculptLayer>> {
        let field = self.height_field.as_ref();
        field.map_or(Vec::new(), |field| field.bind().open_sculpt_layers())
    }

    /// What the layers that can be painted are called, each after its index.
    pub fn ground_layer_names(&self) -> Vec<String> {
        const BUILT_IN: [&str; 6] = ["Layer", "Grass", "Rock", "Sand", "Snow", "Dirt"];
        let name = |layer: Option<Gd<Resource>>| {
            let layer = layer?;
            let file = |it: &Gd<Resource>| {
                let path = it.get_path();
                (!path.contains("::")).then(|| path.get_file().get_basename())
            };
            let texture = layer.get("albedo_texture").try_to().ok();
            let kind = BUILT_IN.get(layer.get("built_in").try_to::<u32>().ok()? as usize);
            let names = [
                Some(layer.get_name()),
                file(&layer),
                texture.as_ref().and_then(file),
                kind.map(|&it| it.into()),
            ];
            names.into_iter().flatten().find(|name| !name.is_empty())
        };
        let mut names: Vec<GString> = (self.ground_layers.items().take(PAINT_LAYERS))
            .map(|layer| name(layer).unwrap_or_default())
            .collect();
        if names.is_empty() {
            names.extend(BUILT_IN[1..].iter().map(|&name| GString::from(name)));
        }
        let numbered = |(index, name)| format!("{index}: {name}");
        names.iter().enumerate().map(numbered).collect()
    }

    /// Uses a brush at a global position, or logs why it cannot.
    pub fn edit(&mut self, method: &str, center: Vector3, radius: f64, tool: Tool) {
        if let Err(error) = self.try_edit(center, radius, tool) {
            godot_error!("ClipmapTerrain.{method}: {error}. Nothing was changed.");
        }
    }

    fn try_edit(&mut self, center: Vector3, radius: f64, tool: Tool) -> Result<(), BrushError> {
        if !center.is_finite() {
            return Err(BrushError::Center);
        }
        let ground = self.ground();
        let brush = Brush {
            center: ground.to_field_xz(center),
            radius,
            tool,
        };
        brush.check(ground.field.cell_size)?;
        if brush.erases() {
            for mut layer in self.open_sculpt_layers() {
                let mut sculpt = layer.bind().sculpt().clone();
                sculpt.apply(brush, &ground.field)?;
                layer.bind_mut().set_sculpt(sculpt);
            }
            return Ok(());
        }
        let mut own = self.get_sculpt_layer();
        let mut sculpt = own.bind().sculpt().clone();
        if let Tool::Paint { layer, .. } = tool {
            self.read_ground_layers();
            self.tracker.relabel(&mut sculpt);
            sculpt.slot_for(self.tracker.label(layer as u8));
        }
        sculpt.apply(brush, &ground.field)?;
        own.bind_mut().set_sculpt(sculpt);
        if matches!(tool, Tool::Paint { .. }) {
            self.uncover(brush, &own);
        }
        Ok(())
    }

    /// Thins the paint of other layers that would hide what `brush` has painted into `own`.
    fn uncover(&self, brush: Brush, own: &Gd<SculptLayer>) {
        let mut is_above = false;
        for mut layer in self.open_sculpt_layers() {
            if layer == *own {
                is_above = true;
            } else {
                let mut sculpt = layer.bind().sculpt().clone();
                sculpt.give_way(brush, is_above);
                layer.bind_mut().set_sculpt(sculpt);
            }
        }
    }
}
