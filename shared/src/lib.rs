//! The method of "Where to Attack" (Lu et al., COLING 2022), for native code and wasm alike.
//!
//! A sentence flows one way: the [`locator`] scores its words, an [`attack`] places the triggers,
//! and a [`lab::Lab`] gathers both classifiers' verdicts into one [`records::analysis::Analysis`].
//! A [`scan`] looks for a backdoor in a data set, and an [`audit`] in a model.
//! Nothing here touches files, the network, a terminal or the DOM.

pub mod adapter;
pub mod attack;
pub mod audit;
pub mod classroom;
pub mod defence;
pub mod lab;
pub mod legibility;
pub mod locator;
pub mod metrics;
pub mod scan;
pub mod word_vectors;
