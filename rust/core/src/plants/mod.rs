//! Plants that are generated from a few numbers.

pub mod fern;
