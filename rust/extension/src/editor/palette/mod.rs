//! The dock that shows a terrain's ground layers and plants.
