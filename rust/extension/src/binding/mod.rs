//! What any class needs from the binding: properties, problems, signals and conversions.

pub mod connection;
pub mod convert;
pub mod deferred;
pub mod freshness;
pub mod move_watch;
pub mod node_watch;
pub mod object_list;
pub mod optional;
pub mod pause;
pub mod presets;
pub mod problems;
pub mod properties;
pub mod saving;
pub mod settings;
pub mod signals;
pub mod threads;
pub mod tree;
