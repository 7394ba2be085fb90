//! Judges Godot's log. Exit codes hide script and shader errors, and leaks are only reported
//! after the last script has gone, so the log is the one place where every failure shows.

use serde_json::{Value, json};

/// Starts a line by which `tests/support/events.gd` speaks to this program.
const EVENT: &str = "@@event ";

/// Complaints about the machine, which no code of ours can cause.
const HARMLESS: [&str; 1] = ["Could not set V-Sync mode"];

pub fn event(line: &str) -> Option<Value> {
    // Godot's JSON leaves control characters as they are, such as those of a child's colours.
    let json = line.split_once(EVENT)?.1.replace(char::is_control, " ");
    let garbled = || json!({"event": "fail", "text": format!("unreadable event: {json}")});
    Some(serde_json::from_str(&json).unwrap_or_else(|_| garbled()))
}

/// An error or a warning, with the lines that continue it.
pub struct Complaint {
    level: &'static str,
    pub text: String,
}

fn level(line: &str) -> Option<&'static str> {
    match line.split_once(':').map(|(label, _)| label) {
        Some("ERROR" | "SCRIPT ERROR" | "SHADER ERROR") => Some("error"),
        Some("WARNING") => Some("warning"),
        _ if line.starts_with("thread '") && line.contains("panicked at") => Some("panic"),
        _ => None,
    }
}

pub fn complaints(log: &[String]) -> Vec<Complaint> {
    let mut found: Vec<Complaint> = Vec::new();
    let mut is_open = false;
    for line in log {
        if let Some(level) = level(line) {
            let text = line.clone();
            found.push(Complaint { level, text });
            is_open = true;
        } else if let Some(last) = found.last_mut().filter(|_| is_open) {
            // A message runs up to the line that says where it came from.
            is_open = !line.trim_start().starts_with("at: ") && !line.contains(EVENT);
            if is_open {
                last.text = format!("{}\n{line}", last.text);
            }
        }
    }
    found.retain(|complaint| !HARMLESS.iter().any(|text| complaint.text.contains(text)));
    found
}

/// Why the stretch of log that one test wrote is a failure. Empty if it is not.
pub fn failures(log: &[String]) -> Vec<String> {
    let mut failures = Vec::new();
    let mut complaints = complaints(log);
    for event in log.iter().filter_map(|line| event(line)) {
        let text = event["text"].as_str().unwrap_or_default();
        if event["event"] == "fail" {
            failures.push(text.to_owned());
        } else if event["event"] == "expect" {
            let level = event["level"].as_str().unwrap_or_default();
            let is_it = |found: &Complaint| found.level == level && found.text.contains(text);
            match complaints.iter().position(is_it) {
                Some(index) => drop(complaints.remove(index)),
                None => failures.push(format!("the expected {level} was not logged: {text}")),
            }
        }
    }
    failures.extend(complaints.iter().map(|c| format!("unexpected {}", c.text)));
    failures
}
