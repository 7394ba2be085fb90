//! Edits that are merged as text.
