//! The games and the experiment.
