use super::*;
use crate::{files, workspace};

const MADE_UP: Layering = Layering {
    sources: "",
    order: &["low", "absent", "nodes", "high"],
    independent: &["nodes"],
    root_items: &["noise"],
};

fn check_crate(layering: &Layering) -> Result<()> {
    let root = workspace::root().join(layering.sources);
    let mut sources = Vec::new();
    for file in files::list(&root)? {
        if file.extension().is_some_and(|it| it == "rs") {
            let name = file.to_string_lossy().replace('\\', "/");
            sources.push((name, files::read_text(&root.join(file))?));
        }
    }
    assert!(sources.len() > 1, "{} has no sources", layering.sources);
    let found = Vec::from_iter(layering.violations(&sources)?);
    assert!(
        found.is_empty(),
        "In {}:\n{}",
        layering.sources,
        found.join("\n")
    );
    Ok(())
}

#[test]
fn folders_of_core_import_only_those_before_them() -> Result<()> {
    check_crate(&CORE)
}

#[test]
fn folders_of_the_extension_import_only_those_before_them() -> Result<()> {
    check_crate(&EXTENSION)
}

fn violations(files: &[(&str, &str)]) -> Vec<String> {
    let files = Vec::from_iter(files.iter().map(|&(name, text)| (name.into(), text.into())));
    Vec::from_iter(MADE_UP.violations(&files).unwrap())
}

#[test]
fn a_layered_tree_passes() {
    let found = violations(&[
        ("lib.rs", "mod low; use crate::high::A;"),
        (
            "low/mod.rs",
            "use crate::noise::N; mod tests { use super::*; }",
        ),
        (
            "low/a.rs",
            "/// [crate::high::A]\nconst A: &str = \"crate::high\"; // crate::high",
        ),
        (
            "nodes/mod.rs",
            "pub use self::one::A; use crate::nodes::two::B;",
        ),
        (
            "nodes/one/a.rs",
            "use super::A; pub(in crate::nodes) fn f(a: crate::nodes::one::A) {}",
        ),
        (
            "high/mod.rs",
            "use crate::{low::{self, A}, nodes::two::B}; use super::low::C;",
        ),
    ]);
    assert_eq!(found, [""; 0]);
}

#[test]
fn an_import_of_a_later_folder_is_named_however_it_is_written() {
    for text in [
        "use crate::high::A;",
        "pub(crate) use crate::high::A as B;",
        "use crate::{low::B, high::{A,},};",
        "use {std::fmt, crate::high::A};",
        "use super::super::high::A;",
        "use self::super::{B, super::high::A};",
        "mod inner { use super::super::super::high::A; }",
        "fn f() { crate::high::A::<u8>(); }",
        "fn f() { crate::low::b::<crate::high::A>(); }",
        "fn f() { println!(\"{}\", crate :: high :: A); }",
        "macro_rules! m { () => { $crate::high::A }; }",
        "struct S { #[var(hint = crate::high::A)] a: u8 }",
        "struct S(pub (crate::high::A, u8));",
    ] {
        assert_eq!(
            violations(&[("low/a.rs", text)]),
            ["low/a.rs imports crate::high::A, but high/ comes after low/."],
            "{text}"
        );
    }
}

#[test]
fn one_node_may_not_import_another() {
    for (file, text, import) in [
        ("nodes/one/mod.rs", "use super::two::A;", "nodes::two::A"),
        (
            "nodes/one/a.rs",
            "use crate::nodes::{one::B, two};",
            "nodes::two",
        ),
        ("nodes/one.rs", "use super::*;", "nodes::*"),
        ("nodes/one/a.rs", "use crate::nodes;", "nodes"),
    ] {
        let why = "but no folder of nodes/ may import another";
        let expected = format!("{file} imports crate::{import}, {why}.");
        assert_eq!(violations(&[(file, text)]), [expected]);
    }
}

#[test]
fn loose_files_unlisted_folders_and_imports_through_the_root_are_named() {
    let found = violations(&[
        ("loose.rs", ""),
        ("low/mod.rs", "use super::*; use crate::A;"),
        ("new/a.rs", ""),
        ("new/mod.rs", ""),
    ]);
    let expected = [
        "loose.rs lies loose beside lib.rs. Move it into a folder.",
        "low/mod.rs imports crate::*, which is in no folder of the order.",
        "low/mod.rs imports crate::A, which is in no folder of the order.",
        "new/ is missing from the order. Give it a place.",
    ];
    assert_eq!(found, expected);
}

#[test]
fn a_file_that_cannot_be_read_as_rust_is_an_error() {
    let error = MADE_UP.violations(&[("low/a.rs".into(), "fn f( {".into())]);
    assert_eq!(error.unwrap_err().to_string(), "low/a.rs");
}
