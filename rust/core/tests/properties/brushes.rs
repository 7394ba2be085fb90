//! Brushes.
