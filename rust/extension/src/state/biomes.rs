//! A terrain's biomes and its seed, which make a world of its field.

use std::cmp::Ordering;
use std::sync::{Arc, Weak};

use godot::meta::ClassId;
use godot::meta::conv::ByValue;
use godot::meta::shape::{ClassHeritage, GodotShape};
use godot::prelude::*;
use parking_lot::Mutex;
use terrain_core::field::{Biome, Field, MAX_BIOMES, Stack};
use terrain_core::memo::Memo;

use super::ground::Ground;
use super::terrain::{Terrain, TerrainState};
use crate::binding::problems::Problems;
use crate::binding::settings::{ObjectList, Shared};
use crate::binding::threads::{Directory, Listing};
use crate::binding::tree::ancestors;
use crate::resources::layers::Reader;

static BIOMES: Directory<BiomeState> = Directory::new();

/// The part of a `TerrainBiome` that every thread may use.
pub struct BiomeState {
    pub id: InstanceId,
    pub name: Shared<String>,
    pub enabled: Shared<bool>,
    pub mask: Shared<Option<Gd<Resource>>>,
    pub height_layers: ObjectList,
    pub ground_layers: ObjectList,
    terrain: Mutex<Weak<TerrainState>>,
}

impl BiomeState {
    /// For the node, which keeps it while it is in a tree.
    pub fn register(
        id: InstanceId,
        enabled: Shared<bool>,
        mask: Shared<Option<Gd<Resource>>>,
        [height_layers, ground_layers]: [ObjectList; 2],
    ) -> Listing<Self> {
        let state = Self {
            id,
            name: Shared::default(),
            enabled,
            mask,
            height_layers,
            ground_layers,
            terrain: Mutex::default(),
        };
        BIOMES.add(id, Arc::new(state))
    }

    /// `None` if that is not a biome.
    pub fn of(node: InstanceId) -> Option<Arc<Self>> {
        BIOMES.get(node)
    }

    /// The nearest among the ancestors of `node`.
    pub fn around(node: &Node) -> Option<Arc<Self>> {
        ancestors(node).find_map(|it| Self::of(it.instance_id()))
    }

    pub fn node(&self) -> Option<Gd<Node3D>> {
        Gd::try_from_instance_id(self.id).ok()
    }

    /// Whether it is the root of a scene in the editor, where it is no mistake to have no terrain.
    pub fn is_edited_alone(&self) -> bool {
        let root = self
            .node()
            .and_then(|it| it.get_tree().get_edited_scene_root());
        root.is_some_and(|it| it.instance_id() == self.id)
    }

    pub fn terrain(&self) -> Option<Terrain> {
        self.terrain.lock().upgrade()
    }

    /// Leaves the terrain that it had.
    pub fn join(self: &Arc<Self>, terrain: Option<&Terrain>) {
        let new = terrain.map(Arc::downgrade).unwrap_or_default();
        let old = std::mem::replace(&mut *self.terrain.lock(), new.clone());
        if old.ptr_eq(&new) {
            return;
        }
        if let Some(old) = old.upgrade() {
            let mut members = old.world.members.get();
            members.retain(|it| it.id != self.id);
            old.world.members.set(members);
        }
        if let Some(World { members, .. }) = terrain.map(|it| &it.world) {
            members.set([members.get(), vec![self.clone()]].concat());
        }
        terrain.inspect(|it| it.world.follow_tree());
    }

    /// Runs `read`, and puts its name before the problems that it finds.
    pub fn within<T>(&self, problems: &mut Problems, read: impl FnOnce(&mut Problems) -> T) -> T {
        problems.within(|| self.name.get(), read)
    }
}

/// A `TerrainBiome` or null. It names that class to Godot, so that no node has to import it.
pub struct BiomeNode(pub Option<Gd<Node3D>>);

impl GodotConvert for BiomeNode {
    type Via = Option<Gd<Node3D>>;

    fn godot_shape() -> GodotShape {
        GodotShape::Class {
            class_id: ClassId::new_dynamic("TerrainBiome"),
            heritage: ClassHeritage::Node,
            is_nullable: true,
        }
    }
}

impl ToGodot for BiomeNode {
    type Pass = ByValue;

    fn to_godot(&self) -> Self::Via {
        self.0.clone()
    }
}

/// The biomes that count, in their order.
#[derive(Default)]
pub struct Listed {
    pub biomes: Vec<Arc<BiomeState>>,
    shapes: Vec<Biome>,
    pub problems: Problems,
}

#[derive(Default)]
pub struct World {
    pub seed: Shared<i64>,
    members: Shared<Vec<Arc<BiomeState>>>,
    listed: Memo<Arc<Listed>>,
    made: Mutex<Option<Made>>,
}

/// The field's layers and the seed, the biomes, and what was made of those.
type Made = ((Stack, i64), Arc<Listed>, Stack);

impl World {
    /// Puts the biomes in the order of the tree, which does not tell them of a move. On the main thread.
    pub fn follow_tree(&self) {
        let mut members = self.members.get();
        let node = |it: &Arc<BiomeState>| Gd::<Node>::from_instance_id(it.id);
        let order = |a: &Arc<BiomeState>, b: &Arc<BiomeState>| match a.id == b.id {
            true => Ordering::Equal,
            false if node(a).is_greater_than(&node(b)) => Ordering::Greater,
            false => Ordering::Less,
        };
        if !members.is_sorted_by(|a, b| order(a, b).is_le()) {
            members.sort_by(order);
            self.members.set(members);
        }
    }

    pub fn listed(&self) -> Arc<Listed> {
        self.listed.get(|_| {
            let mut listed = Listed {
                biomes: self.members.get(),
                ..Listed::default()
            };
            listed.biomes.retain(|it| it.enabled.get());
            for extra in listed.biomes.drain(MAX_BIOMES.min(listed.biomes.len())..) {
                let name = extra.name.get();
                (listed.problems).add(format!(
                    "{name} is past the limit of {MAX_BIOMES} biomes, and is left out."
                ));
            }
            for biome in &listed.biomes {
                let read =
                    |found: &mut _| Reader::biome(biome.mask.get(), &biome.height_layers, found);
                listed.shapes.push(biome.within(&mut listed.problems, read));
            }
            Arc::new(listed)
        })
    }

    /// `None` for one that is disabled, or is another terrain's.
    pub fn index_of(&self, biome: &BiomeState) -> Option<usize> {
        self.listed().biomes.iter().position(|it| it.id == biome.id)
    }

    /// `field` with this seed and these biomes.
    pub(super) fn of(&self, field: Arc<Field>) -> Arc<Field> {
        let (input, listed) = ((field.layers.clone(), self.seed.get()), self.listed());
        let mut made = self.made.lock();
        if input.1 == 0 && listed.shapes.is_empty() {
            *made = None;
            return field;
        }
        let layers = match made.take() {
            Some(last) if last.0 == input && Arc::ptr_eq(&last.1, &listed) => last.2,
            last => {
                let older = last.as_ref().map(|it| &it.2);
                (input.0).in_world(input.1.cast_unsigned(), listed.shapes.clone(), older)
            }
        };
        *made = Some((input, listed, layers.clone()));
        Arc::new(field.on_layers(layers))
    }
}

impl TerrainState {
    /// The ground and the list of biomes at the same moment, though another thread may be changing
    /// the biomes.
    pub fn ground_and_biomes(&self, node: &Node3D) -> (Ground, Arc<Listed>) {
        loop {
            let (listed, ground) = (self.world.listed(), self.ground_of(node));
            let is_same = |(a, b): (&Arc<BiomeState>, &Arc<BiomeState>)| a.id == b.id;
            let later = self.world.listed();
            if listed.biomes.len() == later.biomes.len()
                && listed.biomes.iter().zip(&later.biomes).all(is_same)
            {
                return (ground, listed);
            }
        }
    }
}
