use serde_json::json;

use super::read;
use crate::support::tides::Tides;
use crate::support::{Browser, Home, Reply, Server, Step, assert_lacks, call, wait_until};

#[test]
fn u1_u2_u4_untrusted_text_stays_text_and_no_other_page_gets_in() {
    let (home, tides) = (Home::new(), Tides::start());
    let other = Server::start(|_| Reply::text("<p>another local server").header("content-type", "text/html"));
    let url = &other.url;
    let hostile = format!(
        "![a]({url}/a) ![b][b] <img src='{url}/c' onerror='window.ran=1'> [d](javascript:window.ran=1) \
         <script>window.ran=1</script> \x1b[2J\u{9b}\u{202e}end\n\n[b]: {url}/b"
    );
    let file = home.write("<b>\u{202e}.csv", format!("<i>h</i>\n\"{hostile}\"\n"));
    let mut request = tides.proposal();
    request["capability"] = "<img src=x>\nOrigin  none".into();
    let Step::Reply { calls, finish, .. } = call("query_tables", json!({"sql": "SELECT * FROM t1"})) else {
        unreachable!()
    };
    let chatter = Step::Reply { text: hostile.chars().map(String::from).collect(), calls, finish };
    home.configure("[tools]\nquery_tables = 'ask'");
    home.model.script([
        read("<b>\u{202e}.csv"),
        chatter,
        call("answer_without_api", json!({"answer": hostile})),
        call("request_plugin_build", request),
    ]);
    let served = home.serve(&[]);
    let mut page = Browser::open(&served.link);
    let is_inert = |page: &mut Browser| {
        let active = "window.ran || document.querySelector('#app :is(img:not([alt=\"\"]), script, i, [onerror], [href^=javascript])')?.outerHTML";
        assert_eq!(page.run(active), json!(null));
        assert_eq!(page.run(r"/[\x1b\x9b\u202e]/.test(document.title + document.body.textContent)"), false);
    };
    page.drop_file(&file);
    page.see("#files", ".csv");
    page.enter("#message", &hostile);
    page.see("#blocks .draft", "<script>");
    page.see(".prompt", "Allow");
    is_inert(&mut page);
    page.click(".prompt button", "Allow");
    page.see(".reply", "<script>");
    page.click(".step a", "[1]");
    page.see("#panel td", "<script>");
    page.enter("#message", "Build it");
    page.see(".proposal dd", "<img src=x> Origin");
    is_inert(&mut page);
    page.snap("hostile");
    page.has_clean_console();
    // Were an image to get through, the policy would still stop it.
    page.run(&format!(
        "new Promise(done => Object.assign(new Image(), {{onerror: () => done(), src: '{url}/e'}}))"
    ));
    assert!(other.seen().is_empty());

    page.go(url);
    page.see("p", "another local server");
    assert_eq!(page.run("document.cookie + localStorage.length"), "0");
    let ours = &served.url;
    page.run(&format!(
        "fetch('{ours}/ui/notes', {{method: 'POST', mode: 'no-cors', credentials: 'include', body: '{{\"text\": \"planted\"}}'}}).catch(() => 0)"
    ));
    assert_lacks(served.call("GET /ui/notes", "").1, "planted");
    page.run(&format!("document.body.innerHTML = '<iframe src=\"{ours}\"></iframe>'"));
    wait_until("the frame is refused", || page.console().contains("frame-ancestors"));
    assert!(other.seen().iter().all(|it| !it.headers.contains_key("cookie")));
}
