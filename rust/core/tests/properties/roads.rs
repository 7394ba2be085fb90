//! Junctions, banks and pads.
