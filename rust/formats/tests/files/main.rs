//! Every format, on files that the tests write themselves.

mod bad_input;
mod elevation;
mod round_trips;
mod support;
mod text;
mod tiles;
mod warnings;
