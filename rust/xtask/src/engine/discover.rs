//! Finds tests by reading their text, so that a file that does not parse troubles no other.

use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::RunKind;
use crate::{files, workspace};

/// What the command line asked for.
pub struct Selection {
    /// Texts with commas between, of which a case must contain one.
    pub filter: Option<String>,
    pub only: Option<RunKind>,
    pub timeout: Duration,
}

/// One function of one file, in one kind of run.
#[derive(Clone, Debug)]
pub struct Case {
    /// Relative to the checkout, and so to `res://`.
    pub file: String,
    pub function: String,
    pub kind: RunKind,
}

impl Selection {
    pub fn is_everything(&self) -> bool {
        self.filter.is_none() && self.only.is_none()
    }

    pub fn matches(&self, text: &str) -> bool {
        let mut filters = self.filter.as_deref().unwrap_or("").split(',');
        filters.any(|filter| text.contains(filter))
    }

    /// The chosen functions whose name, like their file's, starts with `prefix`.
    pub fn discover(&self, prefix: &str) -> Result<Vec<Case>> {
        let root = workspace::root();
        let mut cases = Vec::new();
        for path in files::list(&root.join("tests"))? {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if name.starts_with(prefix) && name.ends_with(".gd") && !path.starts_with("support") {
                let file = format!("tests/{}", files::slashed(&path));
                let source = files::read_text(&root.join(&file))?;
                cases.extend(self.cases_in(&file, &source, prefix).context(file)?);
            }
        }
        Ok(cases)
    }

    pub fn cases_in(&self, file: &str, source: &str, prefix: &str) -> Result<Vec<Case>> {
        let functions: Vec<&str> = source
            .lines()
            .filter_map(|line| line.strip_prefix("func ")?.split('(').next())
            .filter(|name| name.starts_with(prefix))
            .filter(|name| self.matches(file) || self.matches(name))
            .collect();
        if functions.is_empty() {
            ensure!(!self.matches(file), "it has no `func {prefix}...()`");
            return Ok(Vec::new());
        }
        let mut cases = Vec::new();
        for kind in runs(source)? {
            if self.only.is_none_or(|only| only == kind) {
                cases.extend(functions.iter().map(|&function| Case {
                    file: file.to_owned(),
                    function: function.to_owned(),
                    kind,
                }));
            }
        }
        Ok(cases)
    }
}

fn runs(source: &str) -> Result<Vec<RunKind>> {
    let list = source
        .split_once("\nconst RUNS")
        .and_then(|(_, rest)| rest.split_once('=')?.1.split_once(']'))
        .map(|(list, _)| list)
        .filter(|list| list.contains('"'))
        .context("it needs a line such as `const RUNS = [\"headless\"]`")?;
    list.split('"').skip(1).step_by(2).map(str::parse).collect()
}
