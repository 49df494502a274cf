//! Questions and modules in the formats of other tools.
