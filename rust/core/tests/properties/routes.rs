//! Routes and grades.
