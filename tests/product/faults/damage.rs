//! Files that were cut short, overwritten or written by a later release.

use std::fs;
use std::path::Path;

use rusqlite::Connection;
use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE;
use serde_json::json;

use super::{Harbour, latest_conversation, list, text, walk};
use crate::support::{Handmade, Home, assert_has, call, say};

/// A file's first half, noise, and its start followed by noise.
fn ruins(file: &Path, sound_start: usize) -> [Vec<u8>; 3] {
    let (sound, mut random) = (fs::read(file).unwrap(), fastrand::Rng::with_seed(1));
    let noise: Vec<_> = sound.iter().map(|_| random.u8(..)).collect();
    let start = sound_start.min(sound.len() / 2);
    [sound[..sound.len() / 2].to_vec(), noise.clone(), [&sound[..start], &noise[start..]].concat()]
}

/// Each command fails with the file's name and the remedy, and leaves its bytes as they are.
#[track_caller]
fn check_refused(home: &Home, file: &Path, commands: &[&[&str]], remedy: &str) {
    let before = fs::read(file).unwrap();
    for arguments in commands {
        home.pipe("a-new-key", arguments).fails_with(file.to_str().unwrap()).fails_with(remedy);
        assert!(fs::read(file).unwrap() == before, "{arguments:?} changed it");
    }
}

#[test]
fn a_damaged_database_is_named_and_left_alone_and_the_remedy_works() {
    let Harbour { home, api: _api } = Harbour::settled();
    let (id, file) = (latest_conversation(&home).unwrap(), home.path("home/alala.db"));
    let commands: [&[&str]; 6] = [
        &["ask", "Tides?"],
        &["history", "list"],
        &["history", "search", "tide"],
        &["export", &id, "--output", "a.md"],
        &["proposal", "list"],
        &["note", "add", "More"],
    ];
    for ruin in ruins(&file, 4096).into_iter().chain([Vec::new()]) {
        fs::write(&file, ruin).unwrap();
        check_refused(&home, &file, &commands, "move it away");
    }
    fs::rename(&file, home.path("work/alala.db")).unwrap();
    home.ask(&["Tides?"], [say("Yes.")]).succeeds();
}

#[test]
fn a_damaged_database_is_left_alone_even_with_a_log_to_apply() {
    let Harbour { home, .. } = Harbour::settled();
    let file = home.path("home/alala.db");
    let db = Connection::open(&file).unwrap();
    db.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).unwrap();
    db.execute("UPDATE notes SET text = 'Only in the log'", []).unwrap();
    drop(db);
    let [.., ruin] = ruins(&file, 4096);
    fs::write(&file, ruin).unwrap();
    check_refused(&home, &file, &[&["history", "list"]], "-wal");
    assert!(home.path("home/alala.db-wal").exists());
}

#[test]
fn a_newer_database_is_left_alone_even_with_a_log_to_apply() {
    for keeps_log in [false, true] {
        let Harbour { home, .. } = Harbour::settled();
        let file = home.path("home/alala.db");
        let db = Connection::open(&file).unwrap();
        db.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, keeps_log).unwrap();
        db.pragma_update(None, "user_version", 1000).unwrap();
        drop(db);
        check_refused(&home, &file, &[&["ask", "Tides?"], &["history", "list"]], "upgrade");
    }
}

#[test]
fn a_damaged_entry_costs_one_conversation_which_can_be_deleted() {
    let Harbour { home, .. } = Harbour::settled();
    let id = latest_conversation(&home).unwrap();
    let sql = "UPDATE entries SET body = replace(body, '6.85', '6.95') WHERE body LIKE '{\"answer%'";
    assert_eq!(Connection::open(home.path("home/alala.db")).unwrap().execute(sql, []).unwrap(), 1);
    home.write("../home/chat-history", "And at Roscoff?\n");
    for command in ["show", "fork"] {
        home.run(&["history", command, &id]).fails_with(&format!("alala history delete {id}"));
    }
    assert_has(home.run(&["doctor"]).stdout, &format!("conversation {id} is damaged"));
    home.ask(&["Another"], [say("Yes.")]).succeeds();
    home.run(&["history", "delete", &id]).succeeds();
}

#[test]
fn a_result_that_could_not_be_read_back_never_costs_its_conversation() {
    let home = Home::new();
    for (depth, status) in [(100, 0), (125, 1)] {
        let output = format!(r#"{{"text": "deep", "data": {}{}}}"#, "[".repeat(depth), "]".repeat(depth));
        home.install("deep", "", &Handmade { output: Some(output.leak()), ..Handmade::plain() }.wasm());
        home.ask(&["Go"], [call("deep_run", json!({})), say("Done [1].")]).exits(status);
        home.run(&["history", "show", &latest_conversation(&home).unwrap()]).succeeds();
    }
}

#[test]
fn damaged_or_missing_tables_are_named_and_cost_no_other_conversation() {
    let Harbour { home, api: _api } = Harbour::settled();
    let id = latest_conversation(&home).unwrap();
    let file = home.path(&format!("home/conversations/{id}/tables.db"));
    let query = || [call("query_tables", json!({"sql": "SELECT * FROM t1"})), say("No.")];
    let commands: [&[&str]; 2] =
        [&["export", &id, "--output", "a.csv"], &["export", &id, "--output", "a.html"]];
    for ruin in ruins(&file, 16 << 10) {
        fs::write(&file, ruin).unwrap();
        check_refused(&home, &file, &commands, "new conversation");
        let run = home.ask(&["More", "--conversation", &id], query());
        assert_has(text(&run.event("tool_result")["text"]), "tables.db is damaged");
    }
    fs::remove_file(&file).unwrap();
    home.run(commands[0]).fails_with("tables.db has lost table");
    assert!(walk(&home.path("work")).is_empty());
    let run = home.ask(&["Anew"], [call("tides_heights", json!({"port": "Brest"})), say("High [1].")]);
    assert_eq!(run.succeeds().outcomes(), ["completed"]);
}

#[test]
fn a_damaged_or_newer_index_or_file_of_keys_is_never_reset() {
    let Harbour { home, api: _api } = Harbour::settled();
    let folder = home.installed_file("tides", "");
    let install: &[&str] = &["plugin", "install", folder.to_str().unwrap(), "--yes"];
    let set_key: &[&str] = &["secret", "set", "tides"];
    for (file, field, commands) in [
        ("plugins/index.json", "\"disabled\"", [install, &["plugin", "disable", "web"], &["ask", "Tides?"]]),
        ("secrets.json", "\"origin\"", [set_key, &["secret", "remove", "tides"], &["secret", "list"]]),
    ] {
        let file = home.path("home").join(file);
        let newer = fs::read_to_string(&file).unwrap().replace(field, &format!("\"expires\": 1, {field}"));
        for ruin in ruins(&file, 10).into_iter().chain([Vec::new(), newer.into()]) {
            fs::write(&file, ruin).unwrap();
            check_refused(&home, &file, &commands, "move it away");
        }
        fs::remove_file(file).unwrap();
        home.pipe("a-new-key", commands[0]).succeeds();
    }
    assert_eq!(home.call("tides_heights", json!({"port": "Brest"})).text(), "Tides at Brest");
    assert_eq!(list(&home, &["history", "search", "Roscoff"]).len(), 1);
}

#[test]
fn a_damaged_cache_costs_no_answer() {
    let Harbour { home, api } = Harbour::settled();
    let config = fs::read_to_string(home.path("home/config.toml")).unwrap();
    home.configure_only(&(config + "\n[groups.all]\nstrategy = 'rotate'\nmodels = ['lab/m']"));
    let ask = |tool: &str, arguments| {
        let run = home.ask(&["Go", "--model", "group/all"], [call(tool, arguments), say("Done [1].")]);
        assert_eq!(run.succeeds().outcomes(), ["completed"]);
    };
    let check = |parts: &[&str], ask: &dyn Fn()| {
        ask();
        let parts = parts.iter().map(|part| home.path("cache").join(part));
        let files = parts.clone().flat_map(|part| [walk(&part), vec![part]].concat());
        let files: Vec<_> = files.filter(|path| path.is_file()).collect();
        assert!(files.len() >= parts.len());
        for kind in 0..3 {
            files.iter().for_each(|file| fs::write(file, &ruins(file, 100)[kind]).unwrap());
            ask();
        }
        // A file in place of a folder, and the reverse.
        for part in parts {
            match fs::remove_dir_all(&part) {
                Ok(()) => fs::write(part, "").unwrap(),
                Err(_) => fs::remove_file(&part).and_then(|()| fs::create_dir(part)).unwrap(),
            }
        }
        ask();
    };
    check(&["http", "routing.json"], &|| ask("tides_heights", json!({"port": "Brest"})));
    assert_eq!(api.seen().len(), 5);

    // The machine code that tests share must stay sound.
    fs::remove_file(home.path("cache/code")).unwrap();
    home.install("tiny", "", &Handmade::plain().wasm());
    check(&["code"], &|| ask("tiny_run", json!({})));
}
