//! Searching modules with a SAT solver.
