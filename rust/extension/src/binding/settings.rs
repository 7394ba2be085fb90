//! Property types that the classes share.
//!
//! Setters only store. Whoever needs the settings reads them again, so no signal has to travel up
//! a chain of resources and back into an object that is already borrowed.

use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::atomic::{AtomicU64, Ordering};

use godot::builtin::AnyArray;
use godot::meta::ClassId;
use godot::meta::shape::GodotShape;
use godot::prelude::*;
use godot::register::property::{BuiltinExport, Export, Var};

static EPOCH: AtomicU64 = AtomicU64::new(0);

/// Tells every height field to read its layers again before its next answer.
pub fn touch() {
    EPOCH.fetch_add(1, Ordering::Release);
}

/// Differs from an earlier value if a setting of any height field may have changed since.
pub fn epoch() -> u64 {
    EPOCH.load(Ordering::Acquire)
}

/// Words as a scene stores them.
pub fn pack_words(words: impl IntoIterator<Item = u64>) -> PackedInt64Array {
    words.into_iter().map(u64::cast_signed).collect()
}

pub fn unpack_words(stored: &PackedInt64Array) -> Vec<u64> {
    bytemuck::cast_slice(stored.as_slice()).to_vec()
}

/// A property that shapes the ground: setting it calls [`touch`].
#[derive(Default)]
pub struct Tracked<T>(pub T);

impl<T> Deref for Tracked<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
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
        T::var_get(&field.0)
    }

    fn var_set(field: &mut Self, value: T::Via) {
        T::var_set(&mut field.0, value);
        touch();
    }

    fn var_pub_get(field: &Self) -> T::PubType {
        T::var_pub_get(&field.0)
    }

    fn var_pub_set(field: &mut Self, value: T::PubType) {
        T::var_pub_set(&mut field.0, value);
        touch();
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

/// An exported array of objects. It takes typed and untyped arrays alike, as scripts pass both.
pub struct ObjectList(VarArray);

impl Default for ObjectList {
    fn default() -> Self {
        Self(VarArray::new())
    }
}

impl ObjectList {
    pub fn get(&self) -> AnyArray {
        // The caller may be about to change the array in place.
        touch();
        self.0.clone().upcast_any_array()
    }

    pub fn set(&mut self, items: AnyArray) {
        self.0 = items.iter_shared().collect();
        touch();
    }

    /// The array is shared with scripts, so a shared borrow can change it too.
    pub fn push(&self, item: &Variant) {
        self.0.clone().push(item);
        touch();
    }

    pub fn replace(&mut self, index: usize, item: &Variant) {
        self.0.set(index, item);
        touch();
    }

    /// Changes when an entry is added, removed, moved or replaced.
    pub fn fingerprint(&self) -> u32 {
        self.0.hash_u32()
    }

    /// Each entry, or `None` where it is null, freed or not a `T`.
    pub fn items<T: GodotClass>(&self) -> impl Iterator<Item = Option<Gd<T>>> {
        self.0.iter_shared().map(|item| item.try_to().ok())
    }
}

impl GodotConvert for ObjectList {
    type Via = AnyArray;

    fn godot_shape() -> GodotShape {
        VarArray::godot_shape()
    }
}

impl Var for ObjectList {
    var_through_accessors!();
}

impl Export for ObjectList {}
