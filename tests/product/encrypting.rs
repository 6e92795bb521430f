//! HTTPS, to a model and through the broker.

use serde_json::json;

use crate::support::{Home, Reply, Run, Server, Tls, assert_has, guest, origin, say};

fn run_trusting(home: &Home, trusted: &Tls, arguments: &[&str]) -> Run {
    let store = home.write("trusted.pem", &trusted.certificate);
    Run::of(home.command(arguments).env("SSL_CERT_FILE", store).spawn().unwrap())
}

#[test]
fn a_model_is_asked_only_if_its_certificate_is_trusted_and_is_for_its_address() {
    let home = Home::new();
    let [right, misnamed] = ["127.0.0.1", "other.test"].map(|name| Tls::before(&home.model.server, name));
    let ask = |server: &Tls, trusted: &Tls| {
        let url = &server.url;
        home.configure_only(&format!(
            "model = 'lab/m'\n[providers.lab]\nprotocol = 'openai-chat'\nbase_url = '{url}/v1'"
        ));
        run_trusting(&home, trusted, &["ask", "Hello"])
    };
    home.model.script([say("Good morning.")]);
    ask(&right, &misnamed).fails_with("certificate");
    ask(&misnamed, &misnamed).fails_with("certificate");
    assert!(home.model.requests().is_empty());
    assert_has(ask(&right, &right).succeeds().stdout, "Good morning.");
}

#[test]
fn a_plugin_fetches_only_from_a_server_whose_certificate_is_trusted() {
    let (home, api) = (Home::new(), Server::start(|_| Reply::text("high tide")));
    let [server, other] = [(); 2].map(|()| Tls::before(&api, "127.0.0.1"));
    home.install("probe", &origin(&server.url), &guest("probe"));
    let call = ["plugin", "call", "probe_fetch", &json!({"url": server.url}).to_string()];
    run_trusting(&home, &other, &call).fails_with("certificate");
    assert!(api.seen().is_empty());
    assert_has(run_trusting(&home, &server, &call).succeeds().stdout, "high tide");
}
