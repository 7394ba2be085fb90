//! A set of footprints whose copies share all that they have in common.
//!
//! It is a binary trie over a Z-order curve, with a box around each branch. A copy is one pointer,
//! a change copies one path, and two copies are compared only where their pointers differ. An
//! R-tree would have to be copied and compared whole for each tree that is felled.

use std::sync::Arc;

use super::Footprint;
use crate::math::{Area, mix_bits};

/// A footprint that is inserted twice must be removed twice.
#[derive(Clone, Default)]
pub struct Footprints(Option<Arc<Node>>);

struct Node {
    /// The key of any footprint in it. They all agree but for the lowest `shift` bits.
    key: u128,
    shift: u32,
    area: Area,
    content: Content,
}

enum Content {
    /// A footprint, and how often it is in the set.
    Leaf(Footprint, usize),
    Branch([Arc<Node>; 2]),
}

impl Footprints {
    pub fn insert(&mut self, footprint: Footprint) {
        self.0 = adjusted(self.0.as_ref(), key_of(&footprint), &footprint, 1);
    }

    pub fn remove(&mut self, footprint: Footprint) {
        self.0 = adjusted(self.0.as_ref(), key_of(&footprint), &footprint, -1);
    }

    /// Those whose boxes touch `area`.
    pub fn near(&self, area: Area) -> Vec<Footprint> {
        let (mut found, mut open) = (Vec::new(), Vec::from_iter(&self.0));
        while let Some(node) = open.pop() {
            match &node.content {
                _ if !node.area.overlaps(area) => {}
                Content::Leaf(footprint, count) => {
                    found.extend(std::iter::repeat_n(footprint, *count));
                }
                Content::Branch(children) => open.extend(children),
            }
        }
        found
    }

    /// The box of each footprint that one of the two has more often than the other.
    pub fn changes_since(&self, older: &Self) -> Vec<Area> {
        let mut changes = Vec::new();
        compare(self.0.as_deref(), older.0.as_deref(), &mut changes);
        changes
    }
}

impl PartialEq for Footprints {
    fn eq(&self, other: &Self) -> bool {
        self.changes_since(other).is_empty()
    }
}

impl FromIterator<Footprint> for Footprints {
    fn from_iter<I: IntoIterator<Item = Footprint>>(footprints: I) -> Self {
        let mut set = Self::default();
        footprints.into_iter().for_each(|it| set.insert(it));
        set
    }
}

impl Node {
    fn leaf(key: u128, footprint: &Footprint, count: isize) -> Option<Arc<Self>> {
        (count > 0).then(|| {
            Arc::new(Self {
                key,
                shift: 0,
                area: footprint.area(),
                content: Content::Leaf(*footprint, count.cast_unsigned()),
            })
        })
    }

    /// A branch with one child is left out.
    fn join(one: Arc<Self>, other: Option<Arc<Self>>) -> Arc<Self> {
        let Some(other) = other else {
            return one;
        };
        Arc::new(Self {
            key: one.key,
            shift: differing_bits(one.key, other.key),
            area: one.area.union(other.area),
            content: Content::Branch(match one.key < other.key {
                true => [one, other],
                false => [other, one],
            }),
        })
    }

    fn holds(&self, key: u128) -> bool {
        differing_bits(self.key, key) <= self.shift
    }

    /// Which child of a branch `key` belongs to.
    fn side(&self, key: u128) -> usize {
        (key >> (self.shift - 1)) as usize & 1
    }

    fn count(&self) -> Option<usize> {
        match self.content {
            Content::Leaf(_, count) => Some(count),
            Content::Branch(_) => None,
        }
    }
}

/// The square metre of its centre in Z-order, and below that a hash of all of it.
fn key_of(footprint: &Footprint) -> u128 {
    let [x, z] = (footprint.center.as_ivec2().to_array()).map(|it| it.cast_unsigned() ^ (1 << 31));
    let pair = |bit: u32| u64::from((x >> bit & 1) | (z >> bit & 1) << 1) << (2 * bit);
    let place: u64 = (0..32).map(pair).sum();
    let vectors = footprint.axes.iter().chain([&footprint.center]);
    let numbers = vectors
        .flat_map(|it| it.to_array())
        .chain([footprint.radius]);
    let hash = numbers.fold(1, |hash, number| mix_bits(hash ^ number.to_bits()));
    u128::from(place) << 64 | u128::from(hash)
}

fn differing_bits(one: u128, other: u128) -> u32 {
    u128::BITS - (one ^ other).leading_zeros()
}

/// `node` with `change` more of `footprint`.
fn adjusted(
    node: Option<&Arc<Node>>,
    key: u128,
    footprint: &Footprint,
    change: isize,
) -> Option<Arc<Node>> {
    let Some(node) = node else {
        return Node::leaf(key, footprint, change);
    };
    match &node.content {
        _ if !node.holds(key) => Some(Node::join(node.clone(), Node::leaf(key, footprint, change))),
        Content::Leaf(_, count) => Node::leaf(key, footprint, count.cast_signed() + change),
        Content::Branch(children) => {
            let side = node.side(key);
            let changed = adjusted(Some(&children[side]), key, footprint, change);
            Some(Node::join(children[1 - side].clone(), changed))
        }
    }
}

fn compare<'a>(one: Option<&'a Node>, other: Option<&'a Node>, changes: &mut Vec<Area>) {
    let wider = match (one, other) {
        (None, None) => return,
        (Some(a), Some(b)) if std::ptr::eq(a, b) => return,
        (Some(a), Some(b)) if !a.holds(b.key) && !b.holds(a.key) => {
            compare(one, None, changes);
            return compare(None, other, changes);
        }
        (Some(a), Some(b)) if b.shift > a.shift => b,
        (Some(node), _) | (None, Some(node)) => node,
    };
    if wider.shift == 0 {
        let differs = one.and_then(Node::count) != other.and_then(Node::count);
        return changes.extend(differs.then_some(wider.area));
    }
    for side in 0..2 {
        let half = |node: &'a Node| match &node.content {
            Content::Branch(children) if node.shift == wider.shift => Some(&*children[side]),
            _ => (wider.side(node.key) == side).then_some(node),
        };
        compare(one.and_then(half), other.and_then(half), changes);
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec2;
    use proptest::prelude::*;

    use super::*;

    /// From few enough values that some are equal, or share a square metre.
    fn footprint() -> impl Strategy<Value = Footprint> {
        let scale = prop::sample::select(vec![0.3, 7.0, 2e9]);
        (
            prop::array::uniform2(-3..3_i32),
            scale,
            0..2_i32,
            any::<bool>(),
        )
            .prop_map(|([x, z], scale, radius, is_long)| Footprint {
                center: DVec2::new(x.into(), z.into()) * scale,
                axes: [DVec2::new(5.0, -2.0) * f64::from(is_long); 3],
                radius: radius.into(),
            })
    }

    fn sorted<T: std::fmt::Debug>(items: impl IntoIterator<Item = T>) -> Vec<String> {
        let mut texts: Vec<_> = items.into_iter().map(|it| format!("{it:?}")).collect();
        texts.sort();
        texts
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 128,
            rng_seed: proptest::test_runner::RngSeed::Fixed(5),
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_set_finds_and_compares_as_a_list_does(
            first in prop::collection::vec(footprint(), 0..80),
            steps in prop::collection::vec((footprint(), 0..3, 0..80_usize), 0..40),
            center in prop::array::uniform2(-25.0..25.0),
        ) {
            let older: Footprints = first.iter().copied().collect();
            let (mut set, mut list) = (older.clone(), first.clone());
            for (new, action, index) in steps {
                if action == 0 {
                    set.insert(new);
                    list.push(new);
                    continue;
                }
                // Some of those that are removed are not there.
                let old = list.get(index).copied().filter(|_| action == 1).unwrap_or(new);
                set.remove(old);
                if let Some(index) = list.iter().position(|it| *it == old) {
                    list.remove(index);
                }
            }
            let area = Area::around(center.into(), 6.0);
            for (set, list) in [(&set, &list), (&older, &first)] {
                let near = list.iter().filter(|it| it.area().overlaps(area));
                prop_assert_eq!(sorted(set.near(area)), sorted(near));
                prop_assert!(*set == list.iter().rev().copied().collect());
            }
            let count = |list: &[Footprint], one| list.iter().filter(|it| **it == one).count();
            let mut changed = Vec::new();
            for &one in list.iter().chain(&first) {
                if count(&list, one) != count(&first, one) && !changed.contains(&one) {
                    changed.push(one);
                }
            }
            prop_assert_eq!(set == older, changed.is_empty());
            let areas = changed.iter().map(Footprint::area);
            prop_assert_eq!(sorted(set.changes_since(&older)), sorted(areas));
        }
    }
}
