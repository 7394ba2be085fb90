//! Walks up and down a scene tree.

use godot::prelude::*;

/// The parent comes first.
pub fn ancestors(node: &Node) -> impl Iterator<Item = Gd<Node>> + use<> {
    std::iter::successors(node.get_parent(), |it| it.get_parent())
}

/// The roots of the scenes that a node is part of. The innermost comes first.
pub fn owners(node: &Node) -> impl Iterator<Item = Gd<Node>> + use<> {
    std::iter::successors(node.get_owner(), |it| it.get_owner())
}

/// Whether `node` is `root` or lies below it.
pub fn is_within(node: &Gd<Node>, root: &Gd<Node>) -> bool {
    node == root || root.is_ancestor_of(node)
}

/// The nodes of a class below `root`. The class may be one that the editor keeps to itself.
pub fn descendants<T: Inherits<Node>>(root: &Node, class: &str) -> Vec<Gd<T>> {
    let found = root.find_children_ex("*").type_(class).owned(false).done();
    found.iter_shared().flat_map(Gd::try_cast).collect()
}

/// `node` and all below it that are a `T`, in tree order.
pub fn subtree<T: Inherits<Node>>(node: Gd<Node>) -> Vec<Gd<T>> {
    // A cast that fails is far slower than `is_class`.
    let (class, mut found, mut open) = (T::class_id().to_gstring(), Vec::new(), vec![node]);
    while let Some(node) = open.pop() {
        open.extend(
            (0..node.get_child_count())
                .rev()
                .filter_map(|at| node.get_child(at)),
        );
        found.extend(
            node.is_class(&class)
                .then(|| node.try_cast().ok())
                .flatten(),
        );
    }
    found
}
