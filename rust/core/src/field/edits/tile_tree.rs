//! A sparse, endless grid whose copies share all that they have in common.
//!
//! A copy is one pointer, a change copies one path from the root, and two copies are compared by
//! walking only where their pointers differ. So none of those grows with what is stored.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use glam::I64Vec2;

use super::summary::Summary;
use crate::math::Span;
use crate::memo::Version;

/// Makes every key positive, and keeps the field's origin off the edges of large branches.
const BIAS: i64 = 0x1555_5555_5555;

pub(crate) struct TileTree<T>(Link<T>);

type Link<T> = Option<Arc<Node<T>>>;

#[derive(Clone)]
struct Node<T> {
    /// Its first key, biased.
    corner: I64Vec2,
    /// It is `1 << shift` keys across. Branches with one child are left out.
    shift: u32,
    summary: Summary,
    /// New whenever a tile in it changes.
    version: Version,
    count: usize,
    content: Content<T>,
    swept: Swept,
}

/// Whether [`TileTree::sweep`] has passed all the tiles of a node. A copy is made to be changed, so
/// it starts unset.
#[derive(Default)]
struct Swept(AtomicBool);

impl Clone for Swept {
    fn clone(&self) -> Self {
        Self::default()
    }
}

#[derive(Clone)]
enum Content<T> {
    Tile(T),
    /// Four by four.
    Branch([Link<T>; 16]),
}

impl<T> Node<T> {
    fn holds(&self, key: I64Vec2) -> bool {
        key >> self.shift == self.corner >> self.shift
    }

    fn children(&self) -> &[Link<T>] {
        match &self.content {
            Content::Tile(_) => &[],
            Content::Branch(children) => children,
        }
    }

    /// Only the children under `keys` are touched, which for a single query is one.
    #[inline]
    fn any_child(&self, keys: Span, mut wanted: impl FnMut(&Self) -> bool) -> bool {
        let (own, children) = (self.keys(), self.children());
        let common = own.within(keys);
        let [min, max] = [common.min, common.max].map(|it| (it - own.min) >> (self.shift - 2));
        let child = |x: i64, z: i64| children[(z * 4 + x) as usize].as_deref();
        (min.y..max.y + 1).any(|z| (min.x..max.x + 1).any(|x| child(x, z).is_some_and(&mut wanted)))
    }

    fn tile(&self) -> Option<&T> {
        match &self.content {
            Content::Tile(tile) => Some(tile),
            Content::Branch(_) => None,
        }
    }

    fn keys(&self) -> Span {
        let min = self.corner - BIAS;
        Span {
            min,
            max: min + ((1 << self.shift) - 1),
        }
    }
}

#[inline]
fn slot(key: I64Vec2, shift: u32) -> usize {
    let within = key >> (shift - 2);
    ((within.y & 3) * 4 + (within.x & 3)) as usize
}

impl<T> TileTree<T> {
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn count(&self) -> usize {
        self.0.as_ref().map_or(0, |root| root.count)
    }

    pub fn summary(&self) -> Summary {
        (self.0.as_ref()).map_or(Summary::NOTHING, |root| root.summary)
    }

    #[inline]
    pub fn get(&self, key: I64Vec2) -> Option<&T> {
        let key = key.wrapping_add(I64Vec2::splat(BIAS));
        let mut node = self.0.as_deref()?;
        loop {
            match &node.content {
                Content::Tile(tile) => return (node.corner == key).then_some(tile),
                Content::Branch(children) => node = children[slot(key, node.shift)].as_deref()?,
            }
        }
    }

    /// Whether a tile among `keys` has a summary that is `wanted`.
    pub fn any(&self, keys: Span, wanted: impl Fn(&Summary) -> bool + Copy) -> bool {
        fn search<T>(node: &Node<T>, keys: Span, wanted: impl Fn(&Summary) -> bool + Copy) -> bool {
            wanted(&node.summary)
                && node.keys().overlaps(keys)
                && (node.shift == 0 || node.any_child(keys, |it| search(it, keys, wanted)))
        }
        (self.0.as_deref()).is_some_and(|root| search(root, keys, wanted))
    }

    /// Calls `found` for a few tiles and branches that together are just the tiles among `keys`.
    pub fn outline(&self, keys: Span, found: &mut impl FnMut(&Summary, Version)) {
        fn visit<T>(node: &Node<T>, keys: Span, found: &mut impl FnMut(&Summary, Version)) {
            let own = node.keys();
            if own.within(keys) == own {
                found(&node.summary, node.version);
            } else if own.overlaps(keys) {
                node.any_child(keys, |child| {
                    visit(child, keys, found);
                    false
                });
            }
        }
        self.0.iter().for_each(|root| visit(root, keys, found));
    }

    /// The summary of the tiles among `keys`.
    pub fn summary_in(&self, keys: Span) -> Summary {
        let mut all = Summary::NOTHING;
        self.outline(keys, &mut |summary, _| all = all.beside(*summary));
        all
    }

    /// The tiles among `keys`, in an order that depends on their keys alone.
    pub fn within(&self, keys: Span) -> Vec<(I64Vec2, &T)> {
        self.select(|own, _| own.overlaps(keys))
    }

    /// The tiles that are `wanted`, which is asked of the keys and summary of each branch too.
    pub fn select(&self, wanted: impl Fn(Span, &Summary) -> bool) -> Vec<(I64Vec2, &T)> {
        let (mut found, mut open) = (Vec::new(), Vec::from_iter(self.0.as_deref()));
        while let Some(node) = open.pop() {
            if wanted(node.keys(), &node.summary) {
                found.extend(node.tile().map(|tile| (node.corner - BIAS, tile)));
                open.extend(node.children().iter().rev().flatten().map(Arc::as_ref));
            }
        }
        found
    }

    /// Offers `take` each tile that it has not taken in a sweep of this tree or of a copy, until it
    /// refuses one. True if none is left.
    pub fn sweep(&self, mut take: impl FnMut(I64Vec2, &T) -> bool) -> bool {
        fn sweep<T>(node: &Node<T>, take: &mut impl FnMut(I64Vec2, &T) -> bool) -> bool {
            let is_swept = node.swept.0.load(Ordering::Relaxed)
                || match node.tile() {
                    Some(tile) => take(node.corner - BIAS, tile),
                    None => node.children().iter().flatten().all(|it| sweep(it, take)),
                };
            node.swept.0.fetch_or(is_swept, Ordering::Relaxed);
            is_swept
        }
        self.0.as_deref().is_none_or(|root| sweep(root, &mut take))
    }

    /// Calls `found` with each key that the two do not share, its tile here and its tile in `other`.
    pub fn differences<'a>(
        &'a self,
        other: &'a Self,
        mut found: impl FnMut(I64Vec2, Option<&'a T>, Option<&'a T>),
    ) {
        compare(self.0.as_deref(), other.0.as_deref(), &mut found);
    }
}

fn compare<'a, T>(
    a: Option<&'a Node<T>>,
    b: Option<&'a Node<T>>,
    found: &mut impl FnMut(I64Vec2, Option<&'a T>, Option<&'a T>),
) {
    let wider = match (a, b) {
        (None, None) => return,
        (Some(a), Some(b)) if std::ptr::eq(a, b) => return,
        (Some(a), Some(b)) if !a.holds(b.corner) && !b.holds(a.corner) => {
            compare(Some(a), None, found);
            return compare(None, Some(b), found);
        }
        (Some(a), Some(b)) if b.shift > a.shift => b,
        (Some(node), _) | (None, Some(node)) => node,
    };
    if wider.shift == 0 {
        let [a, b] = [a, b].map(|node| node.and_then(Node::tile));
        return found(wider.corner - BIAS, a, b);
    }
    for index in 0..16 {
        let part = |node: &'a Node<T>| match node.shift == wider.shift {
            true => node.children()[index].as_deref(),
            false => (slot(node.corner, wider.shift) == index).then_some(node),
        };
        compare(a.and_then(part), b.and_then(part), found);
    }
}

impl<T: Clone> TileTree<T> {
    /// Replaces or removes a tile.
    pub fn set(&mut self, key: I64Vec2, tile: Option<(T, Summary)>) {
        if tile.is_none() && self.get(key).is_none() {
            return;
        }
        let leaf = tile.map(|(tile, summary)| {
            Arc::new(Node {
                corner: key + BIAS,
                shift: 0,
                summary,
                version: Version::fresh(),
                count: 1,
                content: Content::Tile(tile),
                swept: Swept::default(),
            })
        });
        put(&mut self.0, key + BIAS, leaf);
    }
}

fn put<T: Clone>(link: &mut Link<T>, key: I64Vec2, leaf: Link<T>) {
    let Some(mut shared) = link.take().filter(|n| n.shift > 0 || n.corner != key) else {
        *link = leaf;
        return;
    };
    if !shared.holds(key) {
        let apart = (key ^ shared.corner).max_element();
        let shift = (i64::BITS - apart.leading_zeros()).next_multiple_of(2);
        let mut children = [const { None }; 16];
        let index = slot(shared.corner, shift);
        children[index] = Some(shared);
        shared = Arc::new(Node {
            corner: key >> shift << shift,
            shift,
            summary: Summary::NOTHING,
            version: Version::fresh(),
            count: 0,
            content: Content::Branch(children),
            swept: Swept::default(),
        });
    }
    let node = Arc::make_mut(&mut shared);
    (node.swept, node.version) = (Swept::default(), Version::fresh());
    if let Content::Branch(children) = &mut node.content {
        put(&mut children[slot(key, node.shift)], key, leaf);
        let present = || children.iter().flatten();
        if present().count() == 1 {
            *link = present().next().cloned();
            return;
        }
        node.summary = present().fold(Summary::NOTHING, |all, child| all.beside(child.summary));
        node.count = present().map(|child| child.count).sum();
    }
    *link = Some(shared);
}

impl<T> Default for TileTree<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> Clone for TileTree<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PartialEq for TileTree<T> {
    /// Whether one is an unchanged copy of the other.
    fn eq(&self, other: &Self) -> bool {
        self.0.as_ref().map(Arc::as_ptr) == other.0.as_ref().map(Arc::as_ptr)
    }
}

impl<T> std::fmt::Debug for TileTree<T> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} tiles", self.count())
    }
}
