//! Stamps or paths by their owners, with the paths fitted to one another where they meet.

use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::course::Course;
use super::junction::{JOINT, Party};
use crate::field::{Feature, Features, Form, Ribbon};
use crate::math::Area;

pub struct Network<K> {
    owned: FxHashMap<K, Arc<Feature>>,
    /// By the address of a feature.
    owners: FxHashMap<usize, K>,
    index: Features,
    /// Where paths have come or gone since they were last fitted.
    touched: Vec<Area>,
}

impl<K> Default for Network<K> {
    fn default() -> Self {
        Self {
            owned: FxHashMap::default(),
            owners: FxHashMap::default(),
            index: Features::default(),
            touched: Vec::new(),
        }
    }
}

fn address(feature: &Arc<Feature>) -> usize {
    Arc::as_ptr(feature).addr()
}

impl<K: Copy + Eq + Hash> Network<K> {
    pub fn get(&self, owner: K) -> Option<&Arc<Feature>> {
        self.owned.get(&owner)
    }

    /// All features, with no more fitting than has been done so far.
    pub fn placed(&self) -> &Features {
        &self.index
    }

    /// `None` takes its feature away.
    pub fn set(&mut self, owner: K, feature: Option<Feature>) {
        if let (Some(old), Some(new)) = (self.get(owner), &feature)
            && old.is_drawn_as(new)
        {
            return;
        }
        let new = feature.map(Arc::new);
        for party in self
            .owned
            .get(&owner)
            .into_iter()
            .chain(&new)
            .filter_map(Party::of)
        {
            self.touched.extend(&party.course.pieces);
        }
        self.replace(owner, new);
    }

    fn replace(&mut self, owner: K, new: Option<Arc<Feature>>) {
        let old = self.owned.remove(&owner);
        if let Some(new) = new {
            self.index.insert(&new);
            self.owners.insert(address(&new), owner);
            self.owned.insert(owner, new);
        }
        if let Some(old) = old {
            self.index.remove(&old);
            self.owners.remove(&address(&old));
        }
    }

    /// All features, fitted to one another. The order in which they were changed makes no difference.
    pub fn fitted(&mut self) -> Features {
        let (index, mut seen) = (self.index.clone(), FxHashSet::default());
        let mut around = |areas: &[Area]| {
            let near = (areas.iter()).flat_map(|it| Party::near(&index, it.grown(2.0 * JOINT)));
            Vec::from_iter(
                near.map(|it| it.0)
                    .filter(|it| seen.insert(address(it.feature))),
            )
        };
        let (mut surfaces, mut further) = (Surfaces::default(), Vec::new());
        for party in around(&std::mem::take(&mut self.touched)) {
            if self.fit(party, &index, &mut surfaces) {
                further.extend(&party.course.pieces);
            }
        }
        // A side road may have side roads of its own.
        for party in around(&further) {
            self.fit(party, &index, &mut surfaces);
        }
        self.index.clone()
    }

    /// Fits one path to its neighbours. True if those may have to be fitted again.
    fn fit(&mut self, party: Party, index: &Features, surfaces: &mut Surfaces) -> bool {
        let meetings = party.meetings(index);
        let built = party.fitted(&meetings, |main| surfaces.of(main, index));
        let junctions = Vec::from_iter(meetings.iter().map(|it| it.junction));
        let was_side = party.path.junctions().iter().any(|it| it.gives_way);
        let is_side = junctions.iter().any(|it| it.gives_way);
        let ribbon = || Ribbon::new(party.course, party.onward(&meetings));
        let path = (party.path).fitted(built, junctions, party.path.has_surface.then(ribbon));
        let runs_on = |path: &crate::field::Path| path.way().map(|it| it.built.runs_on);
        let has_new_ends = runs_on(&path) != runs_on(party.path);
        if path != *party.path {
            let feature = Feature {
                form: Form::Path(path),
                ..**party.feature
            };
            self.replace(self.owners[&address(party.feature)], Some(feature.into()));
        }
        was_side || is_side || has_new_ends
    }
}

/// The courses of main roads. Each is fitted to the drawn courses of its own main roads, not to their
/// fitted ones, so that a change cannot travel round a ring of roads for ever.
#[derive(Default)]
struct Surfaces(FxHashMap<usize, Arc<Course>>);

impl Surfaces {
    fn of(&mut self, main: Party, index: &Features) -> Arc<Course> {
        let fit = || main.fitted(&main.meetings(index), |it| it.course.clone());
        (self.0.entry(address(main.feature)).or_insert_with(fit)).clone()
    }
}
