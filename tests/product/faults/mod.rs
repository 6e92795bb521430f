//! Kills, full and read-only disks, damaged files, crowds of processes, and homes from earlier releases.

mod crowding;
mod damage;
mod disks;
mod formats;
mod killing;
mod leftovers;
mod work;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Home, Reply, ScriptedModel, Server, root};

/// The API of the plugin in the fixture, which is always mirrored on loopback.
const ORIGIN: &str = "https://tides.example";

/// A home, and the server that stands in for `ORIGIN`.
struct Harbour {
    home: Home,
    api: Server,
}

impl Harbour {
    fn empty() -> Self {
        let api = Server::start(|request| match request.target.as_str() {
            "/v1/tides?port=Brest" => Reply::json(json!([{"day": "2027-01-02", "height": 6.85}])),
            "/v1/sightings" => Reply::text("noted"),
            _ => Reply::text("no such port").status(404),
        });
        let mut harbour = Self { home: Home::new(), api };
        harbour.change_model();
        harbour
    }

    /// With the conversation and the plugin of the fixture.
    fn settled() -> Self {
        Self::copy_of(&fixture(), &["home"])
    }

    fn copy_of(from: &Path, folders: &[&str]) -> Self {
        let mut harbour = Self::empty();
        let mut copy = Command::new("cp");
        copy.arg("-R").args(folders).arg(harbour.home.path("")).current_dir(from);
        assert!(copy.status().unwrap().success());
        harbour.change_model();
        harbour
    }

    /// Gives the earlier one, which a killed process's last request may still reach.
    fn change_model(&mut self) -> ScriptedModel {
        let earlier = std::mem::replace(&mut self.home.model, ScriptedModel::start());
        self.home
            .configure(&format!("[mirrors]\n'{ORIGIN}' = {{ url = '{}', secrets = true }}", self.api.url));
        earlier
    }
}

fn fixture() -> PathBuf {
    root().join("tests/fixtures/format-1")
}

/// What a command that lists things prints.
fn list(home: &Home, arguments: &[&str]) -> Vec<Value> {
    serde_json::from_value(home.run(&[arguments, &["--json"]].concat()).succeeds().json()).unwrap()
}

fn text(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}

fn latest_conversation(home: &Home) -> Option<String> {
    list(home, &["history", "list"]).first().map(|it| text(&it["id"]))
}

/// Every file and folder under this one. No link is followed.
fn walk(folder: &Path) -> Vec<PathBuf> {
    let children = fs::read_dir(folder).into_iter().flatten().map(|child| child.unwrap().path());
    children.filter(|path| !path.is_symlink()).flat_map(|path| [walk(&path), vec![path]].concat()).collect()
}

fn check_databases(home: &Home) {
    for file in walk(&home.path("home")).iter().filter(|it| it.extension().is_some_and(|it| it == "db")) {
        let db = rusqlite::Connection::open(file).unwrap();
        let verdict: String = db.pragma_query_value(None, "integrity_check", |row| row.get(0)).unwrap();
        assert_eq!(verdict, "ok", "{}", file.display());
    }
}
