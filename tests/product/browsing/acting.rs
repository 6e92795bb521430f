use serde_json::json;

use crate::support::tides::{Tides, edit};
use crate::support::{Browser, Home, Reply, Server, Step, assert_has, assert_lacks, call, say, wait_until};

#[test]
fn turns_run_in_the_server_where_any_window_steers_and_stops_them() {
    let home = Home::new();
    home.configure("[tools]\nquery_tables = 'ask'");
    let served = home.serve(&[]);
    let mut page = Browser::open(&served.link);
    home.model.script([Step::Hang, call("query_tables", json!({"sql": "SELECT 1"})), Step::Hang]);
    page.enter("#message", "The first question");
    page.see("#blocks", "Well");
    page.see(".bar h1", "The first question");
    page.click(".new", "");
    page.enter(".welcome #message", "The second question");
    page.see(".prompt", "Allow query_tables?");
    page.enter("#message", "In euros, please");
    page.see("#foot .aside", "In euros");
    page.see("#conversations", "needs you");
    page.snap("asking");
    page.reload();
    page.click(".prompt button", "Allow");
    page.see("#blocks .draft", "Well");
    assert_has(home.model.messages("user").concat(), "In euros, please");
    page.snap("busy");

    // More windows than a browser has connections.
    let address = page.run("location.href");
    for _ in 0..7 {
        page.open_window(address.as_str().unwrap());
        assert_eq!(page.see("#blocks", "In euros").matches("Well").count(), 1);
    }
    page.enter("#message", "And in pounds");
    page.see("#foot .aside", "pounds");
    page.click("#stop", "");
    page.see(".remark", "Stopped");
    page.click("#conversations a:has(.spinner)", "The first");
    page.see(".asked", "The first");
    page.click("#stop", "");
    page.see(".remark", "Stopped");
    page.click("#conversations a", "The second");
    page.click(".aside button", "Put it back");
    page.press("Enter");
    page.see(".failure", "the script is over");
    assert_has(home.model.messages("user").concat(), "And in pounds");
    page.snap("failed");
    page.has_clean_console();
}

#[test]
fn what_the_user_is_doing_outlasts_the_end_of_a_turn() {
    let home = Home::new();
    let served = home.serve(&[]);
    let mut page = Browser::open(&served.link);
    let [first, second, third] = ["First", "Second", "Third"].map(|question| {
        home.model.script([Step::Hang]);
        page.click(".new", "");
        page.enter(".welcome #message", question);
        page.see("#blocks", "Well");
        format!("POST /ui{}/stop", page.run("location.pathname").as_str().unwrap())
    });
    page.click("#more summary", "");
    page.fill("#more input", "Renamed");
    served.call(&third, "");
    page.see(".remark", "Stopped");
    page.press("Enter");
    page.see("#conversations", "Renamed");

    // A turn that ends takes its conversation to the top, but not from under the pointer.
    let place = page.hover("#conversations a", "Second");
    served.call(&first, "");
    page.see_no("#conversations a:has(.spinner)", "First");
    page.mouse("mousePressed", &place);
    page.mouse("mouseReleased", &place);
    page.see(".bar h1", "Second");

    let place = page.hover("#star", "");
    page.see("#conversations h2 + a", "First");
    page.mouse("mousePressed", &place);
    page.run("window.pressed = document.querySelector('#star')");
    served.call(&second, "");
    wait_until("it has ended", || !served.call("GET /ui/conversations", "").1.contains("spinner"));
    page.run("fetch('/').then(reply => reply.text())");
    assert_eq!(page.run("pressed.isConnected"), true);
    page.mouse("mouseReleased", &place);
    page.see("#conversations h2", "Starred");

    home.model.script([Step::Hang]);
    page.enter("#message", "Again");
    page.see("#foot .spinner", "");
    page.has_clean_console();
    served.kill();
    page.see("#offline", "does not answer");
    page.see_no(".spinner", "");
}

#[test]
fn a_build_is_amended_approved_and_given_a_key_and_its_edit_rolled_back() {
    const KEY: &str = "a-key-for-the-tides";
    let (home, tides) = (Home::new(), Tides::start());
    let mut request = tides.proposal();
    request["secrets"] = json!([{"name": "api_key", "signup_url": "https://tides.test/keys"}]);
    home.configure("[tools]\ntides_heights = 'allow'\ncheck = 'ask'");
    home.model.script([call("request_plugin_build", request.clone())]);
    let served = home.serve(&[]);
    let mut page = Browser::open(&served.link);
    page.enter("#message", "How high is the tide at Brest?");
    page.see(".proposal.open", "on THIS MACHINE");
    page.snap("proposal");
    page.click(".proposal button", "Amend");
    page.fill(".amend textarea", "Heights of high tides");
    page.snap("amend");
    page.click(".amend button", "Save");
    page.see(".proposal dd", "Heights of high tides");
    assert!(tides.api.seen().is_empty());

    let build = [tides.write_it_all(), vec![call("check", json!({})), say("Done.")]].concat();
    home.model.script([vec![say("Done."), say("Done.")], build, Tides::answer_with_it()].concat());
    page.click(".proposal button", "Approve");
    page.see(".prompt", "needs a key");
    page.snap("key");
    page.enter(".prompt [type=password]", KEY);
    assert_lacks(page.see(".failure", "Approve again"), "alala ");
    page.see(".proposal pre", "no src/lib.rs");
    page.snap("not-installed");
    page.click(".proposal button", "Approve again");
    page.see("#blocks .step", "src/lib.rs");
    page.see(".prompt", "Allow check?");
    page.snap("building");
    page.click(".prompt button", "Allow");
    page.click(".reply .citation", "[1]");
    page.click("#panel summary", "Raw reply");
    page.see("#panel pre", r#""height":6.85"#);
    page.see("#panel .facts", "/v1/tides?port=Brest");
    page.click(".proposal summary", "Build's steps, pass 2");
    page.see(".proposal .step", "probe");
    page.snap("built");
    page.press("Escape");

    let change =
        [edit("src/lib.rs", "tide.height]", "tide.height * 100.0]"), edit("tests/brest.json", "6.85", "685")];
    home.model.script(
        [
            vec![call("request_plugin_build", request)],
            change.to_vec(),
            vec![say("Done.")],
            Tides::answer_with_it(),
        ]
        .concat(),
    );
    page.enter("#message", "In centimetres?");
    page.click(".proposal.open button", "Approve");
    page.see("#thread > .fold .added", "tide.height * 100.0");
    page.snap("diff");
    page.click(".fold a", "its page");
    page.see(".readme", "The tides API");
    page.snap("plugin");
    page.click("summary", "src/lib.rs");
    page.see("pre", "* 100.0");
    assert_lacks(page.run("document.body.innerHTML").to_string(), KEY);
    page.click("#view button", "Roll back");
    page.click("#confirm button", "Roll back");
    page.see_no("pre", "* 100.0");
    page.click("summary", "src/lib.rs");
    page.see("pre", "tide.height]");
    page.click("#view button", "Remove");
    page.click("#confirm button", "Remove");
    assert_lacks(page.see(".tiles", "wikipedia"), "tides");
    page.snap("plugins");
    assert_lacks(home.all_text("home"), KEY);
    page.has_clean_console();
}

#[test]
fn with_no_model_the_page_leads_to_one_and_notes_reach_it() {
    let (home, idle) = (Home::new(), Server::start(|_| Reply::text("").status(404)));
    let listed = Server::start(|request| match request.target.as_str() {
        "/v1/models" => Reply::json(json!({"data": [{"id": "small", "max_model_len": 8192}]})),
        _ => Reply::text("").status(404),
    });
    let local = ["ollama", "llamacpp", "lmstudio"]
        .map(|name| format!("[providers.{name}]\nbase_url = '{}'\n", idle.url));
    let own = format!(
        "[providers.lab]\nbase_url = '{}/v1'\n[providers.vllm]\nbase_url = '{}'\n",
        home.model.server.url, listed.url
    );
    std::fs::write(home.path("home/config.toml"), local.concat() + &own).unwrap();
    let served = home.serve(&[]);
    let mut page = Browser::open(&served.link);
    page.enter("#message", "Hello?");
    page.see(".failure", "no model was found");
    page.snap("no-model");
    page.click(".model", "Choose a model");
    page.click(".choices button", "vllm/small");
    page.see(".choices [aria-pressed=true]", "vllm/small");
    page.enter("[aria-label=MISTRAL_API_KEY]", "an-invented-key");
    page.see(".choices", "mistral/");
    page.snap("models");
    page.enter("input[name=model]", "lab/m");
    page.see(".choices [aria-pressed=true]", "lab/m");

    page.click(".places a", "Notes");
    page.see(".empty", "No notes yet");
    page.snap("no-notes");
    for note in ["I work in euros", "I live in Brest"] {
        page.enter("#note", note);
        page.see(".standing", note);
    }
    page.snap("notes");
    page.click(".standing:last-child button", "");
    page.see_no(".standing", "Brest");
    home.model.script([say("Hello.")]);
    page.click(".new", "");
    page.enter("#message", "Hello?");
    page.see(".reply", "No source consulted");
    let request = String::from_utf8_lossy(&home.model.server.seen().pop().unwrap().body).into_owned();
    assert_has(&request, "I work in euros");
    assert_lacks(&request, "Brest");
    page.has_clean_console();
    page.go(&format!("{}/c/nothing", served.url));
    page.see(".welcome", "none of the conversations");
    page.snap("missing");
}
