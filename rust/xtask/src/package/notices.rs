//! The licences of the crates that are linked into the library.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::cross::toolchain::TARGETS;
use crate::{addon, files, process, workspace};

/// Holds a table from FastNoiseLite, whose notice is the file's only plain comment.
const NOISE_TABLE: &str = "rust/noise/src/directions/random.rs";

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn field<'a>(value: &'a Value, name: &str) -> &'a str {
    value[name].as_str().unwrap_or_default()
}

fn find<'a>(list: &'a Value, key: &str, wanted: &str) -> Result<&'a Value> {
    let found = items(list).find(|item| item[key] == wanted);
    found.with_context(|| format!("cargo does not describe {wanted}"))
}

/// Build scripts, macros and test helpers leave no code of their own in the library.
fn linked_packages(metadata: &Value) -> Result<Vec<&Value>> {
    let mut pending = vec![field(
        find(&metadata["packages"], "name", addon::CRATE)?,
        "id",
    )];
    let (mut seen, mut linked) = (BTreeSet::new(), Vec::new());
    while let Some(id) = pending.pop() {
        let package = find(&metadata["packages"], "id", id)?;
        let is_macro = items(&package["targets"]).any(|target| target["kind"][0] == "proc-macro");
        if is_macro || !seen.insert(id) {
            continue;
        }
        let is_ours = package["source"].is_null();
        linked.extend((!is_ours).then_some(package));
        let uses = items(&find(&metadata["resolve"]["nodes"], "id", id)?["deps"]);
        let uses = uses.filter(|used| items(&used["dep_kinds"]).any(|how| how["kind"].is_null()));
        pending.extend(uses.map(|used| field(used, "pkg")));
    }
    linked.sort_by_key(|package| field(package, "name"));
    Ok(linked)
}

pub fn text() -> Result<String> {
    let mut cargo = workspace::cargo();
    cargo.args(["metadata", "--format-version=1"]);
    cargo.args(TARGETS.map(|target| format!("--filter-platform={}", target.triple)));
    let metadata: Value = serde_json::from_str(&process::read(&mut cargo)?)?;

    let mut text = String::from(
        "Wandering Terrain's library contains the Rust standard library (MIT OR Apache-2.0) and \
         these crates,\nunchanged. The source of each is at the address given. Licences whose text \
         is not below\ncan be read by name at https://spdx.org/licenses/.\n\n",
    );
    let mut users_by_licence: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for package in linked_packages(&metadata)? {
        let [name, version, licence, repository, manifest] =
            ["name", "version", "license", "repository", "manifest_path"]
                .map(|name| field(package, name));
        writeln!(text, "{name} {version} ({licence}) {repository}")?;
        let folder = Path::new(manifest).with_file_name("");
        for file in files::list(&folder)? {
            let upper = files::slashed(&file).to_uppercase();
            let starts = ["LICENSE", "LICENCE", "COPYING", "COPYRIGHT", "NOTICE"];
            if starts.iter().any(|start| upper.starts_with(start)) {
                let terms = files::read_text(&folder.join(file))?.trim().to_owned();
                users_by_licence.entry(terms).or_default().push(name);
            }
        }
    }
    for (terms, users) in users_by_licence {
        write!(text, "\n\n==== {} ====\n\n{terms}\n", users.join(", "))?;
    }
    text += "\n\n==== The Windows library ====\n\n\
             It also contains start-up code from MinGW-w64 (https://www.mingw-w64.org, ZPL-2.1 and \
             public domain)\nand GCC's unwinder (GPL-3.0-or-later WITH GCC-exception-3.1).\n";
    text += "\n\n==== The table of random directions in the noise ====\n\n";
    for line in files::read_text(&workspace::root().join(NOISE_TABLE))?.lines() {
        if line == "//" || line.starts_with("// ") {
            writeln!(text, "{}", line[2..].trim_start())?;
        }
    }
    Ok(text)
}
