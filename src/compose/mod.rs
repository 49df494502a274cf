//! Proving large systems from small pieces.
