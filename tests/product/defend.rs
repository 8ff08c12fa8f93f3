//! `backdoor-lab defend`, through the real binary.
