//! Keeps what a software driver no longer uses out of a soak's readings of the whole process.

use std::env;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::{process, workspace};

const LIBRARY: &str = "libtrim_heap.so";

/// `scratch` is emptied before each run.
pub fn release_unused(command: &mut Command, scratch: &Path) -> Result<()> {
    if !cfg!(all(target_os = "linux", target_env = "gnu")) {
        return Ok(());
    }
    // With threads, llvmpipe's pool grows to 64 scenes, and each keeps the last that it drew.
    command.env("LP_NUM_THREADS", "0");

    // Its passing allocations leave hundreds of megabytes in glibc's free lists.
    let source = workspace::root().join("rust/xtask/src/engine/trim_heap.rs");
    process::compile_library(&source, &scratch.join(LIBRARY))?;
    // LD_PRELOAD cannot hold a path with a space.
    let others = env::var_os("LD_LIBRARY_PATH");
    let folders = (others.iter().flat_map(env::split_paths)).chain([scratch.into()]);
    command.env("LD_LIBRARY_PATH", env::join_paths(folders)?);
    command.env("LD_PRELOAD", LIBRARY);
    command.env("TRIM_HEAP", scratch.join("trim_heap"));
    Ok(())
}
