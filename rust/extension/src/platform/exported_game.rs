//! What differs when the library is loaded by an exported game.

use std::env;

use godot::classes::Os;
use godot::prelude::*;

/// One library serves the editor, which shows its help pages, and exported games. In a game the
/// binding warns that it holds them, which no user can change, unless this variable is set.
pub fn accept_embedded_docs() {
    const SUPPRESSED: &str = "GDRUST_SUPPRESSED_WARNINGS";
    if !Os::singleton().has_feature("editor") {
        let others = env::var(SUPPRESSED).unwrap_or_default();
        // SAFETY: a game loads its extensions while it starts, before its servers and scripts have
        // threads that could read the environment.
        unsafe { env::set_var(SUPPRESSED, format!("RegisterDocsInExport,{others}")) };
    }
}
