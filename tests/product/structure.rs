//! Rules about the code itself.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::{inputs, root};

fn source_of(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(children) => children.map(|child| source_of(&child.unwrap().path())).collect(),
        Err(_) if path.extension().is_some_and(|extension| extension == "rs") => {
            fs::read_to_string(path).unwrap()
        }
        Err(_) => String::new(),
    }
}

#[test]
fn imports_point_down_the_list_of_modules() {
    let library = fs::read_to_string(root().join("src/lib.rs")).unwrap();
    let layers: Vec<_> =
        library.lines().filter_map(|line| line.split_once("mod ")?.1.strip_suffix(';')).collect();
    assert!(layers.len() > 10);
    for (place, layer) in layers.iter().enumerate() {
        let source = source_of(&root().join("src").join(layer));
        assert!(!source.contains("crate::{"), "{layer} groups imports, which hides them from this test");
        for above in &layers[..place] {
            assert!(!source.contains(&format!("crate::{above}::")), "{layer} imports {above}");
        }
    }
}

#[test]
fn explore_and_build_do_not_import_each_other() {
    assert!(!source_of(&root().join("src/explore")).contains("crate::build"));
    assert!(!source_of(&root().join("src/build")).contains("crate::explore"));
}

#[test]
fn the_bundled_components_are_built_from_this_source() {
    let recorded = fs::read_to_string(root().join("bundled/inputs.sha256")).unwrap();
    assert_eq!(recorded.trim(), inputs::digest(root()).to_string(), "run scripts/bundle");
}

/// `cargo install --git` searches the whole repository, and refuses it if two packages have a binary.
#[test]
fn only_alala_has_a_binary() {
    let mut binaries = Vec::new();
    for workspace in [".", "benches/helpers", "plugins", "tests/guests"] {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["metadata", "--no-deps", "--format-version=1"]).current_dir(root().join(workspace));
        let metadata: Value = serde_json::from_slice(&cargo.output().unwrap().stdout).unwrap();
        for package in metadata["packages"].as_array().unwrap() {
            let targets = package["targets"].as_array().unwrap().iter();
            binaries.extend(targets.filter(|it| it["kind"][0] == "bin").map(|it| it["name"].clone()));
        }
    }
    assert_eq!(binaries, ["alala"]);
}
