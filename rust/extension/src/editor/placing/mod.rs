//! Putting things on the ground in the editor.
