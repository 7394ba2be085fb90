//! Sequences of edits, changes, saves and loads, against a model that is a list of edits.

use std::sync::Arc;

use glam::{DVec2, DVec3};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use terrain_core::field::{
    Blend, Brush, Feature, Features, Field, Form, LayerRegistry, Listed, PAINT_LAYERS, Packet,
    Path, Profile, Sculpt, SculptLayer, Section, Tool, Traits,
};
use terrain_core::math::Area;

use crate::scenery::seeded;

/// Vertices at every cell size, on and off the edges of tiles.
const SITES: [DVec2; 3] = [
    DVec2::ZERO,
    DVec2::new(32.0, -28.0),
    DVec2::new(-9000.0, 12.0),
];

#[derive(Clone, Debug)]
enum Step {
    Dig(usize, f64),
    Paint(usize, Index),
    Road(usize, f64),
    CellSize(f64),
    Move(Index, Index),
    Delete(Index),
    /// A new layer, or with `true` the one that was deleted last.
    Insert(Index, bool),
    Save,
    Load(Index),
    /// To a peer of this cell size and back.
    Send(usize, f64),
    /// With the layers and the registry of a scene, or with `false` layers that a script makes anew.
    Relaunch(bool),
}

fn step() -> impl Strategy<Value = Step> {
    let (site, index) = (|| 0..SITES.len(), any::<Index>);
    let cell_size = || select(vec![0.5, 1.0, 2.0]);
    prop_oneof![
        2 => (site(), -3.0..3.0).prop_map(|(site, amount)| Step::Dig(site, amount)),
        3 => (site(), index()).prop_map(|(site, layer)| Step::Paint(site, layer)),
        1 => (site(), -1.0..1.0).prop_map(|(site, slant)| Step::Road(site, slant)),
        1 => cell_size().prop_map(Step::CellSize),
        1 => (index(), index()).prop_map(|(from, to)| Step::Move(from, to)),
        1 => index().prop_map(Step::Delete),
        1 => (index(), any::<bool>()).prop_map(|(at, again)| Step::Insert(at, again)),
        1 => Just(Step::Save),
        1 => index().prop_map(Step::Load),
        1 => (site(), cell_size()).prop_map(|(site, size)| Step::Send(site, size)),
        1 => any::<bool>().prop_map(Step::Relaunch),
    ]
}

#[derive(Clone, Copy)]
struct Edit {
    site: usize,
    /// How many roads the site had.
    roads: usize,
    amount: f64,
    /// The name of the painted layer.
    paint: Option<u64>,
}

#[derive(Default)]
struct Game {
    cell_size: f64,
    sections: Vec<Section>,
    paths: Features,
    registry: LayerRegistry,
    list: Vec<Listed>,
    deleted: Vec<Listed>,
    made: u64,
    saves: Vec<(Vec<u8>, Vec<Edit>)>,
    model: Vec<Edit>,
    roads: [usize; SITES.len()],
}

impl Game {
    fn new(layers: usize) -> Self {
        let mut game = Self {
            cell_size: 1.0,
            ..Self::default()
        };
        game.list = (0..layers).map(|_| game.make(None)).collect();
        game.follow();
        game.take(Step::Save);
        game
    }

    fn make(&mut self, name: Option<u64>) -> Listed {
        self.made += 1;
        let (object, name) = (self.made, name.unwrap_or(self.made));
        let (id, look) = (object << 40, 0);
        let traits = Traits { id, name, look };
        Listed { object, traits }
    }

    fn follow(&mut self) {
        let mut list: Vec<_> = self.list.iter().copied().map(Some).collect();
        self.registry.follow(&mut list, |_| true);
        for section in &mut self.sections {
            self.registry.relabel(&mut section.sculpt, true);
        }
    }

    fn field(&self) -> Field {
        let mut field = Field::new(self.cell_size, Vec::new());
        let layer = |section: &Section| SculptLayer {
            sculpt: section.sculpt.clone(),
            ..SculptLayer::default()
        };
        field.edits.sculpts = self.sections.iter().map(layer).collect();
        field.edits.paths = self.paths.clone();
        field
    }

    fn edit(&mut self, site: usize, tool: Tool, amount: f64, paint: Option<u64>) {
        let (center, radius, field) = (SITES[site], 7.0, self.field());
        let brush = Brush {
            center,
            radius,
            tool,
        };
        let own = (self.sections.iter()).rposition(|it| it.sculpt.suits(self.cell_size));
        let own = own.unwrap_or_else(|| {
            self.sections.push(Section::of(Sculpt::default()));
            self.sections.len() - 1
        });
        for (index, Section { sculpt, .. }) in self.sections.iter_mut().enumerate() {
            if index != own {
                sculpt.give_way(brush, &Default::default(), &field, index > own);
                continue;
            } else if let Tool::Paint { layer, .. } = tool {
                self.registry.relabel(sculpt, true);
                sculpt.slot_for(self.registry.label(layer as u8));
            }
            sculpt.apply(brush, &field).unwrap();
        }
        let roads = self.roads[site];
        self.model.push(Edit {
            site,
            roads,
            amount,
            paint,
        });
    }

    fn bytes(&self, area: Option<Area>) -> Vec<u8> {
        let mut packet = Packet::of(&self.sections, area);
        (packet.sections.iter_mut()).for_each(|it| it.sculpt.name_paths(&self.paths));
        packet.to_bytes()
    }

    fn apply(&mut self, bytes: &[u8]) {
        let mut packet = Packet::from_bytes(bytes).unwrap();
        (packet.sections.iter_mut()).for_each(|it| self.registry.relabel(&mut it.sculpt, true));
        self.sections = packet.apply(self.sections.clone(), 0).unwrap();
    }

    fn remade(&mut self, layers: Vec<Listed>) -> Vec<Listed> {
        (layers
            .iter()
            .rev()
            .map(|it| self.make(Some(it.traits.name))))
        .collect()
    }

    fn add_road(&mut self, site: usize, slant: f64) {
        let profile = Profile {
            width: 8.0,
            shoulder: 2.0,
            depth: 0.0,
            blend: Some(Blend::Replace),
            ground_layer: None,
            clears_plants: false,
            has_water: false,
        };
        self.roads[site] += 1;
        let way = DVec2::new(4.0 + self.roads[site] as f64, 5.0 * slant);
        let ends = [-1.0, -1.0, 1.0, 1.0].map(|side| SITES[site] + way * side);
        let span = ends.map(|at| DVec3::new(at.x, 0.0, at.y));
        self.paths.insert(&Arc::new(Feature {
            form: Form::Path(Path::new(&[span], profile).unwrap()),
            priority: (slant * 3.0) as i64,
            position: DVec3::ZERO,
            arrival: 0,
        }));
    }

    fn take(&mut self, step: Step) {
        let count = self.list.len();
        match step {
            Step::Dig(site, amount) => self.edit(site, Tool::Raise { amount }, amount, None),
            Step::Paint(site, layer) => {
                let (name, layer) = (layer.get(&self.list).traits.name, layer.index(count) as i64);
                let strength = 1.0;
                self.edit(site, Tool::Paint { layer, strength }, 0.0, Some(name));
            }
            Step::Road(site, slant) => self.add_road(site, slant),
            Step::CellSize(size) => self.cell_size = size,
            Step::Move(from, to) => self.list.swap(from.index(count), to.index(count)),
            // The first layer that was made stays, so that the lists of two runs have one in common.
            Step::Delete(at) if at.get(&self.list).traits.name == 1 => {}
            Step::Delete(at) => self.deleted.push(self.list.remove(at.index(count))),
            Step::Insert(..) if count == PAINT_LAYERS => {}
            Step::Insert(at, again) => {
                let layer = self.deleted.pop_if(|_| again);
                let layer = layer.unwrap_or_else(|| self.make(None));
                self.list.insert(at.index(count + 1), layer);
            }
            Step::Save => self.saves.push((self.bytes(None), self.model.clone())),
            Step::Load(save) => {
                let (bytes, model) = save.get(&self.saves).clone();
                self.apply(&bytes);
                self.model = model;
            }
            Step::Send(site, cell_size) => {
                let (area, list) = (
                    Some(Area::around(SITES[site], 7.0)),
                    self.remade(self.list.clone()),
                );
                let mut peer = Self {
                    cell_size,
                    list,
                    ..Self::default()
                };
                peer.follow();
                peer.take(Step::Dig(site, 9.0));
                peer.apply(&self.bytes(area));
                self.apply(&Packet::of(&[], area).to_bytes());
                self.apply(&peer.bytes(area));
            }
            Step::Relaunch(true) => {
                self.registry = LayerRegistry::from_words(&self.registry.to_words()).unwrap()
            }
            Step::Relaunch(false) => {
                let bytes = self.bytes(None);
                (self.registry, self.sections) = (LayerRegistry::default(), Vec::new());
                (self.list, self.deleted) = (
                    self.remade(self.list.clone()),
                    self.remade(self.deleted.clone()),
                );
                self.follow();
                self.apply(&bytes);
            }
        }
        self.follow();
    }
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn no_edit_is_lost_doubled_or_moved(
        layers in select(vec![3, 3, 15, 24]),
        steps in prop::collection::vec(step(), 1..50),
    ) {
        let mut game = Game::new(layers);
        for step in steps {
            let older = game.field();
            game.take(step);
            let field = game.field();
            for (site, &at) in SITES.iter().enumerate() {
                let edits = || game.model.iter().filter(|it| it.site == site);
                let uncovered = edits().filter(|it| it.roads == game.roads[site]);
                let height: f64 = uncovered.map(|it| it.amount).sum();
                prop_assert!((f64::from(field.height(at)) - height).abs() < 1e-3);

                let [paint, before] = [&field, &older].map(|field| {
                    let mut paint = [[0; 32]];
                    field.sample_paint(&[at.x], &[at.y], &mut paint);
                    paint[0]
                });
                let shown = paint.iter().position(|&it| it > 0).map(|it| game.list[it].traits.name);
                let last = edits().filter_map(|it| it.paint).next_back();
                if game.list.iter().any(|it| Some(it.traits.name) == last) {
                    prop_assert_eq!((shown, paint.iter().max()), (last, Some(&255)));
                } else {
                    // Under a deleted layer lies an earlier one, or none.
                    prop_assert!(shown.is_none() || edits().any(|it| it.paint == shown));
                }
                let is_named = |it: &Area| it.overlaps(Area::around(at, 0.0));
                prop_assert!(paint == before || field.changes_since(&older).iter().any(is_named));
            }
        }
    }

    #[test]
    fn no_words_make_a_roster_panic(words in prop::collection::vec(0..4_u64, 0..20)) {
        let mut game = Game::new(3);
        if let Some(registry) = LayerRegistry::from_words(&[&[1], &words[..]].concat()) {
            game.registry = registry;
        }
        game.follow();
        prop_assert_eq!(game.registry.label(2).index, Some(2));
    }
}

#[test]
fn format_2_is_written_byte_for_byte() {
    let folder = "../../tests/editing/fixtures/format_2";
    for name in ["packet", "scene", "script"] {
        let bytes = std::fs::read(format!("{folder}/{name}.edits")).unwrap();
        assert_eq!(Packet::from_bytes(&bytes).unwrap().to_bytes(), bytes);
    }
}
