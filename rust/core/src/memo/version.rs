//! Numbers that tell whether something has changed, without a look at it and without keeping it.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::math::mix_bits;

/// A number that only its clones share. All compare equal, so it does not affect a derived `PartialEq`.
#[derive(Clone, Copy, Debug)]
pub struct Version(u64);

impl Version {
    pub fn fresh() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }

    pub fn number(self) -> u64 {
        self.0
    }
}

impl PartialEq for Version {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// One number for a list of numbers.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Digest(u64);

impl Digest {
    #[inline]
    pub fn add(&mut self, number: u64) {
        self.0 = mix_bits(self.0 ^ number);
    }

    pub fn value(self) -> u64 {
        self.0
    }
}
