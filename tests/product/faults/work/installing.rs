use std::fs;

use serde_json::json;

use super::{Attempt, Work};
use crate::faults::{Harbour, text, walk};
use crate::support::{Handmade, Home};

const INSTALL: &[&str] = &["plugin", "install", "gauge", "--yes"];
const ROLL_BACK: &[&str] = &["plugin", "rollback", "gauge"];

/// A first install, an upgrade that drops the oldest version, the same version again, and a rollback.
pub fn installing() -> Vec<Work> {
    let work = |installed: &'static [u8], arguments: &'static [&str], wanted: u8| {
        let start = Harbour::empty();
        start.home.run(&["history", "list"]).succeeds();
        for &version in installed {
            write_version(&start.home, version);
            start.home.run(INSTALL).succeeds();
        }
        write_version(&start.home, wanted);
        Work::new(
            start,
            arguments,
            Vec::new(),
            move |Attempt { harbour: Harbour { home, .. }, run, .. }| {
                let found = running_version(home);
                assert!(
                    found == Some(wanted) || found == installed.last().copied() && run.status != Some(0),
                    "{found:?}"
                );
                if arguments == INSTALL || found != Some(wanted) {
                    home.run(arguments).succeeds();
                }
                assert_eq!(running_version(home), Some(wanted));

                let previous = installed.iter().copied().rfind(|version| *version != wanted);
                if previous.is_some() {
                    home.run(ROLL_BACK).succeeds();
                    assert_eq!(running_version(home), previous);
                }
                let versions =
                    walk(&home.path("home/plugins")).into_iter().filter(|it| it.ends_with("plugin.wasm"));
                assert_eq!(versions.count(), 1 + previous.iter().count());
            },
        )
    };
    vec![
        work(&[], INSTALL, 1),
        work(&[1, 2], INSTALL, 3),
        work(&[1], INSTALL, 1),
        work(&[1, 2], ROLL_BACK, 1),
    ]
}

/// Each of its files says which version it is of.
fn write_version(home: &Home, version: u8) {
    let output = format!(r#"{{"text": "{version}"}}"#).leak();
    home.write("gauge/plugin.wasm", Handmade { output: Some(output), ..Handmade::plain() }.wasm());
    home.write(
        "gauge/plugin.toml",
        format!("name = 'gauge'\nversion = '{version}'\ndescription = 'A gauge.'"),
    );
    home.write("gauge/README.md", version.to_string());
}

fn running_version(home: &Home) -> Option<u8> {
    let version = text(&home.listed("gauge")?["version"]);
    assert_eq!(home.call("gauge_run", json!({})).text(), version);
    for folder in fs::read_dir(home.path("home/plugins/gauge")).unwrap().map(|it| it.unwrap().path()) {
        let read = |file| fs::read_to_string(folder.join(file)).unwrap_or_default();
        if read("plugin.toml").contains(&format!("'{version}'")) {
            assert_eq!(read("README.md"), version);
        }
    }
    version.parse().ok()
}
