//! The process hierarchy: partitioning, and reduction by `next`.
