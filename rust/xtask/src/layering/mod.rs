//! Checks that the folders of a crate import each other in one direction only.

mod paths;
mod tests;

use std::collections::BTreeSet;

use anyhow::{Context, Result};

struct Layering {
    /// From the workspace's root.
    sources: &'static str,
    /// Each may import those before it. One that does not exist is passed over.
    order: &'static [&'static str],
    /// Folders whose own folders may not import each other.
    independent: &'static [&'static str],
    /// What may be imported from `lib.rs`. Anything else there could hide a folder's item.
    root_items: &'static [&'static str],
}

const CORE: Layering = Layering {
    sources: "rust/core/src",
    order: &[
        "math",
        "memo",
        "raster",
        "stream",
        "water",
        "erosion",
        "field",
        "route",
        "light",
        "orthographic",
        "ground",
        "scatter",
        "plants",
        "clipmap",
        "collision",
        "meshes",
    ],
    independent: &[],
    root_items: &["noise"],
};

const EXTENSION: Layering = Layering {
    sources: "rust/extension/src",
    order: &[
        "binding",
        "platform",
        "servers",
        "resources",
        "state",
        "blending",
        "nodes",
        "editor",
    ],
    independent: &["nodes"],
    root_items: &["start_binding"],
};

impl Layering {
    /// `files` has each file's path below `sources`, with `/` between its parts, and its text.
    fn violations(&self, files: &[(String, String)]) -> Result<BTreeSet<String>> {
        let mut found = BTreeSet::new();
        for (file, text) in files {
            let Some((folder, _)) = file.split_once('/') else {
                if file != "lib.rs" {
                    found.insert(format!(
                        "{file} lies loose beside lib.rs. Move it into a folder."
                    ));
                }
                continue;
            };
            if self.rank(folder).is_none() {
                found.insert(format!(
                    "{folder}/ is missing from the order. Give it a place."
                ));
                continue;
            }
            let module = file.trim_end_matches(".rs").trim_end_matches("/mod");
            let module: Vec<_> = module.split('/').map(str::to_owned).collect();
            for path in paths::in_file(text, &module).with_context(|| file.clone())? {
                if let Some(why) = self.objection(&module, &path) {
                    found.insert(format!("{file} imports crate::{}, {why}.", path.join("::")));
                }
            }
        }
        Ok(found)
    }

    fn rank(&self, folder: &str) -> Option<usize> {
        self.order.iter().position(|it| *it == folder)
    }

    fn objection(&self, module: &[String], path: &[String]) -> Option<String> {
        let (own, target) = (&module[0], path.first().map_or("", String::as_str));
        if target == own {
            let is_apart = self.independent.contains(&target) && module.len() > 1;
            return (is_apart && path.get(1) != module.get(1))
                .then(|| format!("but no folder of {own}/ may import another"));
        }
        match self.rank(target) {
            None if self.root_items.contains(&target) => None,
            None => Some("which is in no folder of the order".into()),
            rank => (rank > self.rank(own)).then(|| format!("but {target}/ comes after {own}/")),
        }
    }
}
