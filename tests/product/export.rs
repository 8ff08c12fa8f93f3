//! `backdoor-lab export`, through the real binary.
