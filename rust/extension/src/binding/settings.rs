//! Property types that the classes share.
//!
//! Setters only store, and mark as stale the memos that have read the property. So no signal has to
//! travel up a chain of resources and back into an object that is already borrowed.

use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::Arc;

use godot::meta::ClassId;
use godot::meta::shape::GodotShape;
use godot::prelude::*;
use godot::register::property::{BuiltinExport, Export, Var};
use parking_lot::Mutex;
use terrain_core::memo::Notifier;

pub use super::object_list::ObjectList;
use super::threads::Portable;

/// A property that a memo depends on once it has read it.
#[derive(Default)]
pub struct Tracked<T> {
    value: T,
    notifier: Notifier,
}

impl<T> Tracked<T> {
    pub fn new(value: T) -> Self {
        Self {
            value,
            notifier: Notifier::default(),
        }
    }

    pub fn set(&mut self, value: T) {
        self.value = value;
        self.notifier.notify();
    }
}

impl<T> Deref for Tracked<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.notifier.subscribe();
        &self.value
    }
}

impl<T: GodotConvert> GodotConvert for Tracked<T> {
    type Via = T::Via;

    fn godot_shape() -> GodotShape {
        T::godot_shape()
    }
}

impl<T: Var> Var for Tracked<T> {
    type PubType = T::PubType;

    fn var_get(field: &Self) -> T::Via {
        T::var_get(&field.value)
    }

    fn var_set(field: &mut Self, value: T::Via) {
        T::var_set(&mut field.value, value);
        field.notifier.notify();
    }

    fn var_pub_get(field: &Self) -> T::PubType {
        T::var_pub_get(&field.value)
    }

    fn var_pub_set(field: &mut Self, value: T::PubType) {
        T::var_pub_set(&mut field.value, value);
        field.notifier.notify();
    }
}

impl<T: Export> Export for Tracked<T> {}
impl<T: BuiltinExport> BuiltinExport for Tracked<T> {}

/// Implements `Var` for a type with `fn get(&self) -> Via` and `fn set(&mut self, Via)`.
macro_rules! var_through_accessors {
    () => {
        type PubType = Self::Via;

        fn var_get(field: &Self) -> Self::Via {
            field.get()
        }

        fn var_set(field: &mut Self, value: Self::Via) {
            field.set(value);
        }

        fn var_pub_get(field: &Self) -> Self::Via {
            field.get()
        }

        fn var_pub_set(field: &mut Self, value: Self::Via) {
            field.set(value);
        }
    };
}
pub(crate) use var_through_accessors;

/// Like [`Tracked`], but its clones are the same value, and are read without borrowing its owner.
#[derive(Clone, Default)]
pub struct Shared<T>(Arc<(Mutex<Portable<T>>, Notifier)>);

impl<T: Clone> Shared<T> {
    pub fn new(value: T) -> Self {
        Self(Arc::new((Mutex::new(Portable(value)), Notifier::default())))
    }

    pub fn get(&self) -> T {
        self.0.1.subscribe();
        self.0.0.lock().0.clone()
    }

    pub fn set(&self, value: T) {
        // Dropped outside the lock.
        let _old = std::mem::replace(&mut self.0.0.lock().0, value);
        self.0.1.notify();
    }
}

impl<T: GodotConvert> GodotConvert for Shared<T> {
    type Via = T::Via;

    fn godot_shape() -> GodotShape {
        T::godot_shape()
    }
}

impl<T: Var + Clone> Shared<T> {
    fn change(&self, change: impl FnOnce(&mut T)) {
        let mut value = self.get();
        change(&mut value);
        self.set(value);
    }
}

impl<T: Var + Clone> Var for Shared<T> {
    type PubType = T::PubType;

    fn var_get(field: &Self) -> T::Via {
        T::var_get(&field.get())
    }

    fn var_set(field: &mut Self, value: T::Via) {
        field.change(|it| T::var_set(it, value));
    }

    fn var_pub_get(field: &Self) -> T::PubType {
        T::var_pub_get(&field.get())
    }

    fn var_pub_set(field: &mut Self, value: T::PubType) {
        field.change(|it| T::var_pub_set(it, value));
    }
}

impl<T: Export + Clone> Export for Shared<T> {}
impl<T: BuiltinExport + Clone> BuiltinExport for Shared<T> {}

/// An exported node that reads as null once it is freed, where a `Gd` would panic.
pub struct NodeRef<T>(Option<InstanceId>, PhantomData<fn() -> T>);

impl<T> Default for NodeRef<T> {
    fn default() -> Self {
        Self(None, PhantomData)
    }
}

impl<T: Inherits<Node>> NodeRef<T> {
    pub fn get(&self) -> Option<Gd<T>> {
        Gd::try_from_instance_id(self.0?).ok()
    }

    pub fn set(&mut self, node: Option<Gd<T>>) {
        self.0 = node.map(|node| node.instance_id());
    }
}

impl<T: Inherits<Node>> GodotConvert for NodeRef<T> {
    type Via = Option<Gd<T>>;

    fn godot_shape() -> GodotShape {
        Self::Via::godot_shape()
    }
}

impl<T: Inherits<Node>> Var for NodeRef<T> {
    var_through_accessors!();
}

impl<T: Inherits<Node>> Export for NodeRef<T> {
    fn as_node_class() -> Option<ClassId> {
        Some(T::class_id())
    }
}
