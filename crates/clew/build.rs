//! The binary carries the plugin, so a file added to it must bring a rebuild.

fn main() {
    println!("cargo::rerun-if-changed=../../plugin");
}
