//! `backdoor-lab sweep`, through the real binary.
