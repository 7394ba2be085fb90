//! The lists of what can be painted and planted.

use godot::classes::OptionButton;
use godot::prelude::*;

use crate::nodes::terrain_scatter::TerrainScatter;
use crate::nodes::terrain_scatter::planting::Planter;
use crate::state::scatters;

/// A dropdown that keeps its choice while its entries change.
pub struct Chooser<T> {
    pub dropdown: Gd<OptionButton>,
    entries: Vec<(T, String)>,
    /// The entry to select at the next offer. It may not be listed yet.
    wanted: Option<T>,
    /// The entry to select when the chosen one has gone.
    usual: Option<T>,
}

impl<T: Copy + PartialEq> Chooser<T> {
    pub fn new(mut dropdown: Gd<OptionButton>, usual: Option<T>) -> Self {
        // With no text it would be lower than it is later.
        dropdown.set_text("None");
        Self {
            dropdown,
            entries: Vec::new(),
            wanted: usual,
            usual,
        }
    }

    pub fn chosen(&self) -> Option<T> {
        let entry = self.entries.get(self.dropdown.get_selected() as usize);
        entry.map(|it| it.0)
    }

    pub fn wanted(&self) -> Option<T> {
        self.wanted.or(self.chosen())
    }

    /// Takes effect at the next [`Self::offer`].
    pub fn choose(&mut self, wanted: T) {
        self.wanted = Some(wanted);
    }

    pub fn offer(&mut self, entries: Vec<(T, String)>) {
        let wanted = self.wanted.take().or(self.chosen());
        if entries != self.entries {
            self.dropdown.clear();
            self.dropdown.set_text("None");
            entries.iter().for_each(|it| self.dropdown.add_item(&it.1));
            self.entries = entries;
        }
        let place = |wanted| self.entries.iter().position(|it| Some(it.0) == wanted);
        let at = place(wanted).or_else(|| place(self.usual).filter(|_| wanted.is_some()));
        if let Some(at) = at.filter(|&at| at as i32 != self.dropdown.get_selected()) {
            self.dropdown.select(at as i32);
        }
    }
}

/// Each scatter of a terrain, which stands for all its children, and each of those.
pub fn plants_of(terrain: InstanceId) -> Vec<(InstanceId, String)> {
    let mut entries = Vec::new();
    for scatter in scatters::growing_on(terrain) {
        let (id, scatter) = (scatter.instance_id(), scatter.cast::<TerrainScatter>());
        let (name, children) = (scatter.get_name(), scatter.bind().plantable());
        entries.extend(children.first().map(|_| (id, name.to_string())));
        let entry = |it: &Gd<Node3D>| (it.instance_id(), format!("{} ({name})", it.get_name()));
        entries.extend(children.iter().map(entry));
    }
    entries
}

/// The planter for an entry of [`plants_of`].
pub fn planter(plant: Option<InstanceId>) -> Result<Planter, String> {
    let node = plant.and_then(|it| Gd::<Node3D>::try_from_instance_id(it).ok());
    let found = node.and_then(|node| match node.try_cast::<TerrainScatter>() {
        Ok(scatter) => Some((scatter, None)),
        Err(child) => Some((child.get_parent()?.try_cast().ok()?, Some(child))),
    });
    let (mut scatter, child) = found.ok_or(
        "There is nothing to plant. Add a TerrainScatter to the terrain, and give it a child such as a ProceduralTree. With a density of 0 it has only what you plant.",
    )?;
    let (name, planter) = (scatter.get_name(), scatter.bind_mut().planter(child));
    planter.map_err(|it| format!("{name}: {it}."))
}
