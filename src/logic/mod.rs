//! Temporal properties.
