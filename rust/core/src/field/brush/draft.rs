//! A copy of a field's edits, which any thread can work on before it is stored.

use std::sync::Arc;

use super::{Brush, BrushError, Tip};
use crate::field::{CopyEdit, Field, MAX_COPY_EDITS, Sculpt, SculptLayer, StoredError};
use crate::math::Area;

/// A change to the edits of copies.
#[derive(Debug, Default, PartialEq)]
pub struct CopyChanges {
    /// Edits to take out of every layer.
    pub forgotten: Vec<CopyEdit>,
    /// Edits to put into the layer that takes new ones.
    pub made: Vec<CopyEdit>,
}

pub struct Draft {
    field: Arc<Field>,
    /// The sculpts of the layers that brushes may change, from the bottom up.
    sculpts: Vec<Sculpt>,
    /// The index of the sculpt that takes new edits. Without it, edits can only be taken away.
    own: Option<usize>,
    /// The indices of the sculpts that `field` has no layer for, as they were empty.
    absent: Vec<usize>,
    is_field_stale: bool,
}

impl Draft {
    /// `field` has a layer for each of `sculpts` that is not empty.
    pub fn new(field: Arc<Field>, sculpts: Vec<Sculpt>, own: Option<usize>) -> Self {
        Self {
            absent: Vec::from_iter((0..sculpts.len()).filter(|&it| sculpts[it].is_empty())),
            field,
            sculpts,
            own,
            is_field_stale: false,
        }
    }

    pub fn into_sculpts(self) -> Vec<Sculpt> {
        self.sculpts
    }

    /// The field with the heights and copies that have been drafted.
    pub fn field(&mut self) -> Arc<Field> {
        if std::mem::take(&mut self.is_field_stale) {
            let layers = &mut Arc::make_mut(&mut self.field).edits.sculpts;
            for index in self.absent.drain(..) {
                layers.insert(index.min(layers.len()), SculptLayer::default());
            }
            for (layer, sculpt) in layers.iter_mut().zip(&self.sculpts) {
                // Its palette has the terrain's own indices.
                let palette = layer.sculpt.palette.clone();
                layer.sculpt = Sculpt {
                    palette,
                    ..sculpt.clone()
                };
            }
        }
        self.field.clone()
    }

    /// An error changes nothing.
    pub fn apply(&mut self, brush: Brush, tip: &Tip) -> Result<(), BrushError> {
        let (field, mut sculpts) = (self.field(), self.sculpts.clone());
        brush.check(field.cell_size)?;
        for (index, sculpt) in sculpts.iter_mut().enumerate() {
            match Some(index) == self.own || brush.erases() {
                true => sculpt.apply_with(brush, tip, &field)?,
                false => sculpt.give_way(brush, tip, &field, Some(index) > self.own),
            }
        }
        (self.sculpts, self.is_field_stale) = (sculpts, true);
        Ok(())
    }

    /// An error changes nothing.
    pub fn edit_copies(&mut self, changes: &CopyChanges) -> Result<(), StoredError> {
        let area = Area::holding(changes.forgotten.iter().map(|it| it.position));
        let keys = rustc_hash::FxHashSet::from_iter(changes.forgotten.iter().map(CopyEdit::key));
        let mut sculpts = self.sculpts.clone();
        for (index, sculpt) in sculpts.iter_mut().enumerate() {
            if !keys.is_empty() {
                sculpt.copies.forget(area, |it| keys.contains(&it.key()));
            }
            if Some(index) == self.own {
                sculpt.copies.insert(changes.made.iter().copied());
            }
            if sculpt.copies.count() > MAX_COPY_EDITS {
                return Err(StoredError::Full);
            }
        }
        (self.sculpts, self.is_field_stale) = (sculpts, true);
        Ok(())
    }
}
