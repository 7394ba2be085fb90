//! Threads, loading and unloading, and exported games.

mod entry;
pub mod exported_game;
#[cfg(target_os = "linux")]
mod thread_keys;
pub mod workers;
