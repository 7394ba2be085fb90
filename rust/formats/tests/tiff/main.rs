//! The kinds of TIFF that GDAL writes, on files that the tests write themselves.

#![allow(clippy::disallowed_methods, reason = "tests may use system maths")]

mod bad_input;
mod colours;
mod ground;
mod samples;
#[expect(dead_code, reason = "the other formats' tests use the rest")]
#[path = "../files/support.rs"]
mod support;
mod voids;
mod writer;
