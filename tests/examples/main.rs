//! The case studies in `examples/`: their verdicts, their tables and their READMEs.

mod adapters;
mod command;
mod dhcp;
mod families;
mod pages;
mod ppp;
mod tutorial;
