//! Many runs from one plan, with the stages that they share computed once.
