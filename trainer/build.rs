//! `include_dir!` tells cargo of the files that it found, and not of those that come later.

fn main() {
    println!("cargo::rerun-if-changed=../static/models");
    println!("cargo::rerun-if-changed=../static/more-models");
}
