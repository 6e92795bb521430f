//! Work to cut short, each kind with what must hold afterwards wherever it was cut.

mod asking;
mod building;
mod exporting;
mod installing;

use serde_json::Value;

use super::{Harbour, check_databases, walk};
use crate::support::{Run, ScriptedModel, Step};

pub use {asking::asking, building::building, exporting::exporting, installing::installing};

pub struct Work {
    /// How things stand before it. Each attempt gets a copy.
    start: Harbour,
    pub arguments: Vec<String>,
    script: Vec<Step>,
    /// Checks what the attempt left, and then finishes the work as its user would.
    recover: Box<dyn Fn(&Attempt) + Sync>,
}

pub struct Attempt {
    pub harbour: Harbour,
    pub run: Run,
    /// The model that the attempt talked to.
    model: ScriptedModel,
}

impl Work {
    fn new(
        start: Harbour,
        arguments: &[&str],
        script: Vec<Step>,
        recover: impl Fn(&Attempt) + Sync + 'static,
    ) -> Self {
        let arguments = arguments.iter().chain(&["--json"]).map(|it| it.to_string()).collect();
        Self { start, arguments, script, recover: Box::new(recover) }
    }

    /// Runs the binary under `wrapper`, a program and its arguments.
    pub fn attempt(&self, wrapper: &[&str]) -> Attempt {
        let mut harbour = Harbour::copy_of(&self.start.home.path(""), &["home", "work"]);
        harbour.home.model.script(self.script.clone());
        let mut command = harbour.home.program(wrapper[0], &wrapper[1..]);
        let run = Run::of(command.arg(env!("CARGO_BIN_EXE_alala")).args(&self.arguments).spawn().unwrap());
        Attempt { model: harbour.change_model(), harbour, run }
    }

    pub fn check(&self, attempt: &Attempt) {
        (self.recover)(attempt);
        let home = &attempt.harbour.home;
        check_databases(home);
        let all = ["home", "work"].into_iter().flat_map(|folder| walk(&home.path(folder)));
        let hidden = all.filter(|path| path.file_name().unwrap().to_string_lossy().starts_with('.'));
        // Half a reply that is never fetched again stays until its conversation is deleted.
        let (replies, litter): (Vec<_>, Vec<_>) =
            hidden.partition(|it| it.parent().unwrap().ends_with("replies"));
        assert!(litter.is_empty() && replies.len() <= 1, "{litter:?} {replies:?}");

        let db = rusqlite::Connection::open(home.path("home/alala.db")).unwrap();
        for folder in std::fs::read_dir(home.path("home/conversations")).into_iter().flatten() {
            let id = folder.unwrap().file_name().into_string().unwrap();
            let is_known = db.prepare("SELECT 1 FROM conversations WHERE id = ?").unwrap().exists([&id]);
            assert!(is_known.unwrap(), "the folder {id} belongs to no conversation");
        }
    }
}

impl Attempt {
    /// The events of this type that it printed whole.
    fn reported(&self, kind: &str) -> Vec<Value> {
        let events = self.run.stdout.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        events.filter(|event| event["type"] == kind).collect()
    }

    /// Checks that these conversations have each result and answer that the user or the model was given.
    fn check_nothing_is_lost(&self, conversations: &[String]) -> Vec<Value> {
        let show =
            |id: &String| self.harbour.home.run(&["history", "show", id, "--json"]).json()["entries"].take();
        let entries: Vec<Value> =
            conversations.iter().filter_map(|id| show(id).as_array().cloned()).flatten().collect();
        let is_kept = |kind: &str, text: &Value| entries.iter().any(|entry| entry[kind]["text"] == *text);
        for (event, kind) in [("tool_result", "tool"), ("answer", "answer")] {
            self.reported(event).iter().for_each(|it| assert!(is_kept(kind, &it["text"]), "{it} is lost"));
        }
        for request in self.model.requests() {
            let results = request["messages"].as_array().unwrap().iter().filter(|it| it["role"] == "tool");
            results.for_each(|it| assert!(is_kept("tool", &it["content"]), "{it} is lost"));
        }
        entries
    }
}
