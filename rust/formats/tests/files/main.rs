//! Every format, on files that the tests write themselves.

#![allow(clippy::disallowed_methods, reason = "tests may use system maths")]

mod archives;
mod bad_input;
mod coordinates;
mod elevation;
mod round_trips;
mod sidecars;
mod support;
mod text;
mod tiles;
mod warnings;
