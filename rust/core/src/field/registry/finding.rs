//! Which layer a label means: the one that it names, or else one with its name or look, or else the
//! one at its index. The last two serve layers that a script makes anew in each run.

use std::sync::Arc;

use super::{LayerRegistry, agree, pair_off};
use crate::field::Sculpt;
use crate::field::sculpt::paint::{BANK, PAINT_LAYERS};
use crate::field::sculpt::palette::{Label, Palette};

/// Keys below this are those of bare indices, which another terrain may use for another layer.
const NUMBER_KEYS: u64 = 1 << 32;

impl LayerRegistry {
    /// The label for whatever is given this index now. It must be below [`PAINT_LAYERS`].
    pub fn label(&mut self, index: u8) -> Label {
        if let Some(member) = self.at(Some(index)) {
            return self.members[member].label;
        }
        let mut label = Label::numbered(index);
        while self.aliases.contains_key(&label.key) {
            label.key += BANK as u64;
        }
        self.wait_for(label);
        label
    }

    fn wait_for(&mut self, label: Label) {
        if !self.waiting.contains(&label) {
            self.waiting.push(label);
        }
    }

    /// Brings labels that come from one list up to date. A match by index alone is kept for good if
    /// the list `is_final`, which it is not while a scene may still override it.
    pub fn update(&mut self, labels: &mut [Label], is_final: bool) {
        let found = self.find(labels);
        let pairs = || {
            (labels.iter().zip(&found)).filter_map(|(a, b)| Some((a, &self.members[(*b)?].label)))
        };
        let shares_layers = pairs().any(|(a, b)| agree(a.traits.id, b.traits.id));
        let is_related = pairs().any(|(a, _)| !a.is_only_a_number());
        for (label, &known) in labels.iter_mut().zip(&found) {
            let member = known.or_else(|| self.at(label.index));
            let Some(member) = member else {
                if is_final && label.index.is_some() && label.is_only_a_number() {
                    self.wait_for(*label);
                }
                continue;
            };
            let (own, theirs) = (self.members[member].label.traits, label.traits);
            let is_deleted = known.is_none()
                && !label.is_only_a_number()
                && (found.contains(&Some(member))
                    || shares_layers && own.look != theirs.look
                    || is_related && own.name != theirs.name && own.name.min(theirs.name) != 0);
            if is_deleted {
                label.index = None;
                if is_final {
                    self.add(*label);
                }
                continue;
            }
            let is_sure = agree(own.id, theirs.id)
                || agree(own.name, theirs.name)
                || agree(own.look, theirs.look);
            let is_new = (self.aliases.get(&label.key)).is_none_or(|it| it.member != member);
            if is_new && (is_final || is_sure) {
                self.remember(label.key, member, is_sure);
            }
            let heirs = std::iter::successors(Some(member), |&it| self.members[it].heir);
            let last = heirs.take(self.members.len()).last().unwrap_or(member);
            let now = self.members[last].label;
            (label.traits, label.index) = (now.traits, now.index);
        }
    }

    /// The member that each label has more than its index in common with, or was taken for before.
    fn find(&self, labels: &[Label]) -> Vec<Option<usize>> {
        let aliases: Vec<_> = labels.iter().map(|it| self.aliases.get(&it.key)).collect();
        let alias = |index: usize, member: usize| aliases[index].filter(|it| it.member == member);
        let traits =
            |index: usize, member: usize| (labels[index].traits, self.members[member].label.traits);
        let score = |index: usize, member: usize| {
            let ((theirs, own), alias) = (traits(index, member), alias(index, member));
            let id = agree(own.id, theirs.id);
            let is_sure = alias.is_some_and(|it| it.is_sure);
            let likeness = [
                is_sure && labels[index].key >= NUMBER_KEYS,
                id && own.name == theirs.name,
                is_sure,
                agree(own.name, theirs.name),
                id,
                agree(own.look, theirs.look),
                alias.is_some(),
            ];
            let place = self.members[member].label.index;
            let tie = (place == labels[index].index, place.is_some());
            likeness.contains(&true).then_some((likeness, tie))
        };
        let shared = |index: usize, member: usize| {
            let (theirs, own) = traits(index, member);
            alias(index, member).is_some() || agree(own.id, theirs.id)
        };
        let mut found = vec![None; labels.len()];
        pair_off(&mut found, self.members.len(), score, shared);
        found
    }

    /// [`Self::update`] for the paint of `sculpt`.
    pub fn relabel(&mut self, sculpt: &mut Sculpt, is_final: bool) {
        let used: Vec<usize> = sculpt.used_slots().collect();
        let unused = || (0..PAINT_LAYERS).filter(|slot| !used.contains(slot));
        let mut palette = Palette::default();
        if !used.is_empty() {
            let own = &sculpt.palette.0;
            let mut labels: Vec<Label> = used.iter().map(|&slot| own[slot]).collect();
            labels.extend(
                unused()
                    .map(|slot| own[slot])
                    .filter(|it| !it.is_only_a_number()),
            );
            self.update(&mut labels, is_final);
            if self.members.is_empty() {
                // What the labels say of other layers may serve the next terrain.
                return;
            }
            (used.iter().zip(labels)).for_each(|(&slot, label)| palette.0[slot] = label);
        }
        let is_painted = |label: &Label| used.iter().any(|&it| palette.0[it].index == label.index);
        let listed = (0..PAINT_LAYERS as u8).filter_map(|index| self.at(Some(index)));
        let others = listed.map(|member| self.members[member].label);
        let others: Vec<Label> = others.filter(|it| !is_painted(it)).collect();
        let room = palette.room(sculpt.tiles.summary().painted);
        let open = unused().filter(|&slot| slot < room);
        (open.zip(others)).for_each(|(slot, label)| palette.0[slot] = label);
        if *sculpt.palette != palette {
            sculpt.palette = Arc::new(palette);
        }
    }
}
