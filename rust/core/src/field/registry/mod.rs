//! The ground layers that a terrain has and once had, so that what names one follows it through
//! changes of the list. `finding` looks labels up.

mod finding;

use std::collections::BTreeMap;

use super::sculpt::palette::{Label, Traits};
use crate::math::mix_bits;

/// Format 2 differs from 1 only in that a layer may have an index over 15.
const FORMAT: u64 = 2;

/// An entry of a terrain's list.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Listed {
    /// Tells it from every other layer of this run. Not 0.
    pub object: u64,
    pub traits: Traits,
}

#[derive(Clone, Debug, PartialEq)]
struct Member {
    label: Label,
    /// 0 if the layer has not been seen in this run.
    object: u64,
    /// The member that took its place, and stands for it until it comes back.
    heir: Option<usize>,
}

/// The member that a label was taken for.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Alias {
    member: usize,
    /// False if they had only the index in common.
    is_sure: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LayerRegistry {
    members: Vec<Member>,
    /// By the label's key.
    aliases: BTreeMap<u64, Alias>,
    /// Labels of indices that have no layer yet. Each goes to the first layer that gets there.
    waiting: Vec<Label>,
}

/// Whether two traits are the same and say something.
fn agree(a: u64, b: u64) -> bool {
    a == b && a != 0
}

/// Pairs off the two sides, the best `score` first. A pair that is `shared` may use a taken member.
fn pair_off<S: Ord>(
    found: &mut [Option<usize>],
    members: usize,
    score: impl Fn(usize, usize) -> Option<S>,
    shared: impl Fn(usize, usize) -> bool,
) {
    let open = (0..found.len()).filter(|&index| found[index].is_none());
    let pairs = open.flat_map(|index| (0..members).map(move |member| (index, member)));
    let mut pairs: Vec<_> = (pairs.filter_map(|it| Some((score(it.0, it.1)?, it)))).collect();
    pairs.sort_by(|a, b| b.0.cmp(&a.0));
    for (_, (index, member)) in pairs {
        if found[index].is_none() && (shared(index, member) || !found.contains(&Some(member))) {
            found[index] = Some(member);
        }
    }
}

impl LayerRegistry {
    /// Takes note of the list as it is now, at most 32 entries. A layer that has the id of another,
    /// as a duplicate does, is given one of its own. `exists` tells whether an object is still alive.
    pub fn follow(&mut self, list: &mut [Option<Listed>], exists: impl Fn(u64) -> bool) {
        let old = self.members.clone();
        let mut found = vec![None; list.len()];
        // The oldest member first, as a swap may pass through a list that has a layer twice.
        let same = |index: usize, member: usize| {
            (list[index]?.object == old[member].object).then_some(std::cmp::Reverse(member))
        };
        pair_off(&mut found, old.len(), same, |_, _| false);
        let known = found.clone();
        let alike = |index: usize, member: usize| {
            let (listed, Member { label, object, .. }) = (list[index]?, &old[member]);
            let (new, own) = (listed.traits, label.traits);
            let (name, look) = (agree(new.name, own.name), agree(new.look, own.look));
            // A duplicate that has been given another look is another layer.
            let id = new.id == own.id && (*object == 0 || new.look == own.look);
            let is_stranger = old.iter().all(|it| it.object != listed.object);
            let place = (label.index.is_some(), label.index == Some(index as u8));
            (is_stranger && (id || name || look)).then_some((id && name, name, id, look, place))
        };
        pair_off(&mut found, old.len(), alike, |_, _| false);
        let replaced = self.replaced(list, &found);

        self.members.iter_mut().for_each(|it| it.label.index = None);
        let mut order: Vec<usize> = (0..list.len()).collect();
        // Who keeps an id that two have. Older objects have lower numbers.
        order.sort_by_key(|&it| {
            (
                known[it].is_none(),
                found[it].is_none(),
                list[it].map(|it| it.object),
            )
        });
        for index in order {
            let Some(listed) = &mut list[index] else {
                continue;
            };
            self.make_id_unique(listed);
            let before = [found[index], replaced[index]];
            let member = self.seat(*listed, known[index], before, &exists);
            self.members[member].label.index = Some(index as u8);
        }
        for label in std::mem::take(&mut self.waiting) {
            match self.at(label.index) {
                Some(member) => self.remember(label.key, member, false),
                None => self.waiting.push(label),
            }
        }
    }

    /// Whether a layer with this id is or was in the list.
    pub fn has_had(&self, id: u64) -> bool {
        self.members.iter().any(|it| it.label.traits.id == id)
    }

    /// For each entry, the member that it was put in the place of. That is so only if the layers that
    /// stay have not moved, as they do when one is deleted.
    fn replaced(&self, list: &[Option<Listed>], found: &[Option<usize>]) -> Vec<Option<usize>> {
        let was = |member: Option<usize>| self.members[member?].label.index;
        let stay = || {
            (0..)
                .zip(found)
                .filter_map(|(now, &it)| Some((now, was(it)?)))
        };
        let count = self.members.iter().filter_map(|it| it.label.index).count();
        let in_place = stay().next().is_none()
            || count == list.iter().flatten().count() && stay().all(|(now, was)| now == was);
        let replaced = |index: usize| {
            let before = self.at(Some(index as u8))?;
            (in_place && !found.contains(&Some(before))).then_some(before)
        };
        (0..list.len()).map(replaced).collect()
    }

    fn make_id_unique(&self, listed: &mut Listed) {
        let holds = |member: &Member, id: u64| {
            member.label.traits.id == id && member.object != listed.object
        };
        let mut id = listed.traits.id;
        if (self.members.iter()).any(|it| it.label.index.is_some() && holds(it, id)) {
            while self.members.iter().any(|it| holds(it, id)) {
                id = mix_bits(id);
            }
        }
        listed.traits.id = id;
    }

    /// The member for `listed`, which inherits from those that it comes in the place of.
    fn seat(
        &mut self,
        listed: Listed,
        known: Option<usize>,
        before: [Option<usize>; 2],
        exists: impl Fn(u64) -> bool,
    ) -> usize {
        let cannot_return = |&member: &usize| {
            let object = self.members[member].object;
            object == 0 || !exists(object)
        };
        let vacant = before.into_iter().flatten().find(cannot_return);
        let member = (known.or(vacant)).unwrap_or_else(|| {
            let key = self.unused_key(listed.traits.id);
            self.add(Label {
                key,
                traits: listed.traits,
                index: None,
            })
        });
        for earlier in before.into_iter().flatten() {
            self.members[earlier].heir = Some(member);
        }
        let seated = &mut self.members[member];
        (seated.object, seated.heir, seated.label.traits) = (listed.object, None, listed.traits);
        member
    }

    fn add(&mut self, label: Label) -> usize {
        let (object, heir) = (0, None);
        self.members.push(Member {
            label,
            object,
            heir,
        });
        self.remember(label.key, self.members.len() - 1, true);
        self.members.len() - 1
    }

    fn remember(&mut self, key: u64, member: usize, is_sure: bool) {
        self.aliases.insert(key, Alias { member, is_sure });
    }

    fn unused_key(&self, mut key: u64) -> u64 {
        while self.aliases.contains_key(&key) {
            key = mix_bits(key);
        }
        key
    }

    fn at(&self, index: Option<u8>) -> Option<usize> {
        (self.members.iter()).position(|it| it.label.index == index && index.is_some())
    }

    /// The oldest format that can hold this registry.
    fn format(&self) -> u64 {
        match self.members.iter().any(|it| it.label.is_wide()) {
            true => FORMAT,
            false => 1,
        }
    }

    /// For a scene: the format, the number of members, a label and an heir for each, and then a key, a
    /// member and a flag for each alias. Empty if the terrain never had a layer.
    pub fn to_words(&self) -> Vec<u64> {
        if self.members.is_empty() {
            return Vec::new();
        }
        let mut words = vec![self.format(), self.members.len() as u64];
        for member in &self.members {
            words.extend(member.label.to_words());
            words.push(member.heir.map_or(0, |heir| heir as u64 + 1));
        }
        for (&key, alias) in &self.aliases {
            words.extend([key, alias.member as u64, alias.is_sure.into()]);
        }
        words
    }

    /// `None` for words that are damaged or of a newer format.
    pub fn from_words(words: &[u64]) -> Option<Self> {
        let mut registry = Self::default();
        let &[format @ 1..=FORMAT, count, ref rest @ ..] = words else {
            return words.is_empty().then_some(registry);
        };
        let length = usize::try_from(count).ok()?.checked_mul(Label::WORDS + 1)?;
        let (members, aliases) = rest.split_at_checked(length)?;
        for words in members.chunks(Label::WORDS + 1) {
            let heir = Some(words[Label::WORDS]).filter(|&heir| heir <= count)?;
            registry.members.push(Member {
                label: Label::from_words(&words[..Label::WORDS])?,
                object: 0,
                heir: (heir as usize).checked_sub(1),
            });
        }
        for words in aliases.chunks(3) {
            let [key, member, is_sure] = words.try_into().ok()?;
            (member < count).then(|| registry.remember(key, member as usize, is_sure != 0))?;
        }
        (registry.format() <= format).then_some(registry)
    }
}
