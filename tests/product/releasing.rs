//! The package and the archive. `scripts/prove-release` installs and runs them, which takes too long for here.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::process::Command;

use regex::Regex;

use crate::support::{Home, assert_has, root};

/// Resolves `..` and leaves links as they are.
fn plain(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut whole, part| {
        match part {
            Component::ParentDir => drop(whole.pop()),
            part => whole.push(part),
        }
        whole
    })
}

fn files_under(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(root().join(&path)) {
        Ok(children) => children.flat_map(|it| files_under(path.join(it.unwrap().file_name()))).collect(),
        Err(_) => vec![path],
    }
}

#[test]
fn the_package_has_every_file_that_the_crate_embeds() {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["package", "--list", "--allow-dirty", "--offline", "--package=alala"]).current_dir(root());
    let output = cargo.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let packaged: BTreeSet<_> = str::from_utf8(&output.stdout).unwrap().lines().map(PathBuf::from).collect();

    let beside = r#"include_(?:str|bytes)!\(\s*"([^"]+)""#;
    let from_root = r#"(?:include_dir!\("\$CARGO_MANIFEST_DIR/|bindgen!\(\{\s*path: ")([^"]+)""#;
    let [beside, from_root] = [beside, from_root].map(|pattern| Regex::new(pattern).unwrap());
    let mut embedded = Vec::new();
    for file in packaged.iter().filter(|path| path.starts_with("src")) {
        let source = fs::read_to_string(root().join(file)).unwrap();
        let source = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
        embedded.extend(beside.captures_iter(source).map(|found| plain(&file.with_file_name(&found[1]))));
        embedded.extend(from_root.captures_iter(source).flat_map(|found| files_under(found[1].into())));
    }
    for known in
        ["bundled/sdk/sdk/wit/plugin.wit", "bundled/plugins/web/plugin.wasm", "plugin-sdk/REFERENCE.md"]
    {
        assert!(embedded.contains(&known.into()), "the patterns miss {known}");
    }
    embedded.retain(|path| !packaged.contains(path));
    assert!(embedded.is_empty(), "the package lacks {embedded:?}; see docs/developing.md");
}

#[test]
fn there_is_a_man_page_for_each_command() {
    let home = Home::new();
    home.configure_only("broken");
    home.run(&["man", "man/man1"]).succeeds();
    let page = |name| fs::read_to_string(home.path("work/man/man1").join(name)).unwrap();
    assert_has(page("alala.1"), r"alala\-ask(1)");
    assert_has(page("alala-plugin-test.1"), r"\-\-record");
    home.run(&["man", "man/man1/alala.1"]).fails_with("cannot write the man pages");
}
