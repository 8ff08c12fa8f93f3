//! Defences against backdoors: on each input, on the training set, and on the model.
