//! Other terrain add-ons, copied into the benchmarks' project from where they are installed.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::files;

struct Peer {
    /// The environment variable that holds the path of its add-on folder.
    variable: &'static str,
    folder: &'static str,
    /// A file by which the right folder is known.
    entry: &'static str,
    /// Whether the editor must scan it. The benchmarks load an extension by themselves.
    is_imported: bool,
}

const PEERS: [Peer; 3] = [
    Peer {
        variable: "TERRAIN3D",
        folder: "addons/terrain_3d",
        entry: "terrain.gdextension",
        is_imported: false,
    },
    Peer {
        variable: "TERRAIN3D_DEMO",
        folder: "addons/terrain_3d_demo",
        entry: "Demo.tscn",
        is_imported: true,
    },
    Peer {
        variable: "HTERRAIN",
        folder: "addons/zylann.hterrain",
        entry: "hterrain.gd",
        is_imported: true,
    },
];

/// Leaves in `project` the peers that the environment names, and returns their versions.
pub fn install(project: &Path) -> Result<Value> {
    let mut versions = json!({});
    for peer in &PEERS {
        let copy = project.join(peer.folder);
        match std::env::var_os(peer.variable).filter(|path| !path.is_empty()) {
            Some(path) => versions[peer.variable] = peer.copy(&PathBuf::from(path), &copy)?.into(),
            None => {
                println!("{} is not set, so that peer is left out", peer.variable);
                files::empty(&copy)?;
            }
        }
    }
    Ok(versions)
}

impl Peer {
    fn copy(&self, from: &Path, to: &Path) -> Result<Option<String>> {
        ensure!(
            from.join(self.entry).is_file(),
            "{} is {}, which has no {}. Set it to the folder that holds that file.",
            self.variable,
            from.display(),
            self.entry
        );
        files::mirror(from, to)?;
        if !self.is_imported {
            files::write(&to.join(".gdignore"), "")?;
        }
        let plugin = files::read_text(&from.join("plugin.cfg")).unwrap_or_default();
        let version = plugin.lines().find_map(|l| l.strip_prefix("version="));
        Ok(version.map(|version| version.trim_matches('"').to_owned()))
    }
}
