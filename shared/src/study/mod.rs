//! The cells of a sweep, gathered into the paper's tables and figures.
