//! Measures defences on a run's poisoned models.
