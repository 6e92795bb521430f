use serde_json::json;

use super::{Attempt, Work};
use crate::faults::{Harbour, ORIGIN, latest_conversation, list, text, walk};
use crate::support::tides::Tides;
use crate::support::{Step, say};

/// From the approval, through the install, to the answer.
pub fn building() -> Vec<Work> {
    let start = Harbour::empty();
    let id = tides().propose(&start.home);
    vec![Work::new(start, &["proposal", "approve", &id, "--yes"], script(), recover)]
}

/// At the fixed address, so that every run builds the same component and finds its machine code cached.
fn tides() -> Tides {
    let mut tides = Tides::start();
    tides.api.url = ORIGIN.to_owned();
    tides
}

fn script() -> Vec<Step> {
    [tides().write_it_all(), vec![say("Done.")], Tides::answer_with_it()].concat()
}

fn recover(attempt: &Attempt) {
    let home = &attempt.harbour.home;
    let proposal = || list(home, &["proposal", "list"]).pop().unwrap();
    let passes = || proposal()["passes"].as_array().unwrap().iter().map(text).collect::<Vec<_>>();
    let (id, spent) = (text(&proposal()["id"]), passes());
    assert!(spent.len() == 1 || spent.is_empty() && attempt.model.requests().is_empty(), "{spent:?}");
    attempt.check_nothing_is_lost(&[spent.clone(), vec![latest_conversation(home).unwrap()]].concat());

    let was_installed = home.has_plugin("tides");
    assert!(was_installed || attempt.reported("installed").is_empty());
    if proposal()["state"] != "installed" {
        home.approve(&id, if was_installed { Tides::answer_with_it() } else { script() }).succeeds();
    }
    assert_eq!(proposal()["state"], "installed");
    assert_eq!(passes().len(), spent.len() + usize::from(!was_installed));
    assert_eq!(home.call("tides_heights", json!({"port": "Brest"})).text(), "Tides at Brest");
    home.ask(&["Go on", "--continue"], [say("Yes.")]).succeeds();

    // Closing any proposal clears away the work on all that are closed.
    let other = home.run(&["plugin", "request", "other", "More", "--origin", ORIGIN, "--json"]).exits(3);
    home.run(&["proposal", "decline", &text(&other.event("proposal")["id"])]).succeeds();
    assert_eq!(walk(&home.path("home/builds")), [""; 0].map(std::path::PathBuf::from));
}
