//! Running code against models: simulation, logs and model-based testing.
