//! What a user does with plugins.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::Stdio;

use serde_json::Value;

use super::{Home, Run};

/// The lines of a manifest that grant GET on an origin.
pub fn origin(url: &str) -> String {
    format!("[[grants.origins]]\nurl = '{url}'\n")
}

impl Home {
    /// Writes a plugin's folder in the working folder. Its manifest ends in `more`.
    pub fn write_plugin(&self, name: &str, more: &str, wasm: &[u8]) {
        let manifest = format!("name = '{name}'\nversion = '1.0'\ndescription = 'About {name}.'\n{more}");
        self.write(&format!("{name}/plugin.toml"), manifest);
        self.write(&format!("{name}/plugin.wasm"), wasm);
    }

    pub fn try_install(&self, name: &str, more: &str, wasm: &[u8]) -> Run {
        self.write_plugin(name, more, wasm);
        self.run(&["plugin", "install", name, "--yes"])
    }

    #[track_caller]
    pub fn install(&self, name: &str, more: &str, wasm: &[u8]) {
        self.try_install(name, more, wasm).succeeds();
    }

    /// A file of a plugin that has been installed once.
    pub fn installed_file(&self, name: &str, file: &str) -> PathBuf {
        let mut versions = fs::read_dir(self.path("home/plugins").join(name)).unwrap();
        versions.next().unwrap().unwrap().path().join(file)
    }

    /// What `plugin list` says of a plugin.
    pub fn listed(&self, name: &str) -> Option<Value> {
        let all = self.run(&["plugin", "list", "--json"]).succeeds().json();
        all.as_array().unwrap().iter().find(|plugin| plugin["name"] == name).cloned()
    }

    /// Runs `plugin call --json`.
    pub fn call(&self, tool: &str, arguments: Value) -> Run {
        self.call_with(tool, arguments, &[])
    }

    pub fn call_with(&self, tool: &str, arguments: Value, more: &[&str]) -> Run {
        self.run(&[&["plugin", "call", "--json", tool, &arguments.to_string()], more].concat())
    }

    /// Runs with `input` piped in.
    pub fn pipe(&self, input: &str, arguments: &[&str]) -> Run {
        let (reader, mut writer) = std::io::pipe().unwrap();
        writer.write_all(input.as_bytes()).unwrap();
        drop(writer);
        Run::of(self.command(arguments).stdin(Stdio::from(reader)).spawn().unwrap())
    }
}

impl Run {
    /// The text of a call that succeeded.
    #[track_caller]
    pub fn text(self) -> String {
        self.succeeds().json()["text"].as_str().unwrap().to_owned()
    }
}
