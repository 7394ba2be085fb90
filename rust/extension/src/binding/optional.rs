//! Objects as optional arguments, which the binding's own types cannot be.

use godot::meta::GodotImmutable;
use godot::meta::conv::ByValue;
use godot::meta::error::ConvertError;
use godot::meta::shape::GodotShape;
use godot::prelude::*;

pub struct Optional<T: GodotClass>(pub Option<Gd<T>>);

impl<T: GodotClass> Optional<T> {
    pub const NULL: Self = Self(None);
}

impl<T: GodotClass> Clone for Optional<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: GodotClass> std::fmt::Debug for Optional<T> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(formatter)
    }
}

impl<T: GodotClass> GodotConvert for Optional<T> {
    type Via = Option<Gd<T>>;

    fn godot_shape() -> GodotShape {
        Self::Via::godot_shape()
    }
}

impl<T: GodotClass> ToGodot for Optional<T> {
    type Pass = ByValue;

    fn to_godot(&self) -> Self::Via {
        self.0.clone()
    }
}

impl<T: GodotClass> FromGodot for Optional<T> {
    fn try_from_godot(object: Self::Via) -> Result<Self, ConvertError> {
        Ok(Self(object))
    }
}

// SAFETY: the only default value is null, whose clones share nothing.
unsafe impl<T: GodotClass> GodotImmutable for Optional<T> {}
