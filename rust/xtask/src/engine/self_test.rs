//! Breaks each thing that the runner must notice, in the real engine.

use std::time::Duration;

use super::{Clock, Outcome, Runner, Selection};
use crate::project::Project;
use crate::{files, workspace};

const FAULTS: &str = "tests/support/faults.gd";

/// Runs those functions of the file of faults whose names contain `filter`.
fn run_faults(filter: &str, seconds: u64, spoil: impl Fn(&Project)) -> Vec<Outcome> {
    let project = Project::open("self-test").unwrap();
    project.add_tests().unwrap();
    spoil(&project);
    let selection = Selection {
        filter: Some(filter.to_owned()),
        only: None,
        timeout: Duration::from_secs(seconds),
    };
    let source = files::read_text(&workspace::root().join(FAULTS)).unwrap();
    let cases = selection.cases_in(FAULTS, &source, "test_").unwrap();
    let runner = Runner::new(&project, Clock::Fixed, selection.timeout);
    runner.run(&cases).unwrap()
}

fn failures(outcomes: &[Outcome], name: &str) -> String {
    let outcome = outcomes.iter().find(|o| o.name.ends_with(name));
    outcome.expect(name).failures.join("\n")
}

#[track_caller]
fn assert_fails(outcomes: &[Outcome], name: &str, reason: &str) {
    let failures = failures(outcomes, name);
    assert!(failures.contains(reason), "{name}: {failures:?}");
}

#[test]
fn every_kind_of_complaint_fails_its_own_test() {
    let outcomes = run_faults("logs_", 60, |_| {});
    for (name, reason) in [
        ("a_false_check", "faults.gd:"),
        ("a_false_check_in_colour", "red"),
        ("nan_as_near", "nan"),
        ("no_check", "checks nothing"),
        ("a_script_error", "SCRIPT ERROR"),
        ("a_shader_error", "SHADER ERROR"),
        ("an_engine_error", "unexpected ERROR"),
        ("a_warning", "unexpected WARNING"),
        ("less_than_expected", "was not logged"),
        ("more_than_expected", "unexpected ERROR: twice"),
        ("a_wait_in_vain", "never"),
    ] {
        assert_fails(&outcomes, name, reason);
    }
    assert_eq!(failures(&outcomes, "what_it_expects"), "");
    assert_eq!(outcomes.last().unwrap().skipped(), Some("not today"));
}

#[test]
fn leaks_fail_the_run() {
    let outcomes = run_faults("leaks_", 60, |_| {});
    assert_fails(&outcomes, "a_node", "1 nodes");
    assert_fails(&outcomes, "start and exit", "ObjectDB instance");
    assert_fails(&outcomes, "start and exit", "RID allocations");
}

#[test]
fn a_hang_or_a_crash_fails_one_test_and_the_rest_run() {
    let outcomes = run_faults("dies_", 3, |_| {});
    assert_fails(&outcomes, "by_hanging", "hung");
    assert_fails(&outcomes, "by_a_kill", "the engine stopped");
    assert_eq!(failures(&outcomes, "dies_not"), "");
}

#[test]
fn a_file_that_does_not_parse_fails() {
    let outcomes = run_faults("dies_not", 60, |project| {
        files::write(&project.folder.join(FAULTS), "func (").unwrap();
    });
    assert_fails(&outcomes, "dies_not", "Parse Error");
}
