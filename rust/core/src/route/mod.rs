//! Ways over the land that can be driven.
