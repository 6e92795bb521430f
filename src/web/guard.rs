//! Who may talk to the server. There is no cookie, since a browser would send it to every other
//! port of this host: each request carries a bearer key, which no other page can make it do.

use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::post;

use crate::gateway::{self, Refusal};
use crate::record::Digest;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
    img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
const HEADERS: [(&str, &str); 8] = [
    ("content-security-policy", POLICY),
    ("x-frame-options", "DENY"),
    ("x-content-type-options", "nosniff"),
    ("x-dns-prefetch-control", "off"),
    ("referrer-policy", "no-referrer"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cache-control", "no-store"),
];

pub struct Guard {
    pub port: u16,
    pub token: String,
    /// Opens the gateway alone. It is a hash of the token, so it lasts as long and does not give it away.
    pub gateway_key: String,
    /// What a browser keeps in place of the token. It dies with this process, so a program that
    /// later has this port learns nothing from it.
    pass: String,
}

impl Guard {
    pub fn new(port: u16, token: Option<String>) -> Result<Self> {
        let token = token.map_or_else(random_key, Ok)?;
        ensure!(
            token.chars().all(|c| c.is_ascii_graphic()),
            "ALALA_TOKEN can have only ASCII letters, digits and punctuation"
        );
        let gateway_key = format!("alala-{:.48}", Digest::of(format!("gateway key of {token}")));
        Ok(Self { port, token, gateway_key, pass: random_key()? })
    }

    /// Every request must be addressed to this server and come from no other page. All that is
    /// not `public` needs a key too.
    pub fn protect(self: Arc<Self>, public: Router, private: Router) -> Router {
        let pass = self.pass.clone();
        let private = private.route("/ui/pass", post(async || pass));
        public
            .fallback_service(private.layer(from_fn_with_state(self.clone(), check_key)))
            .layer(from_fn_with_state(self, check_address))
    }

    fn is_own_host(&self, host: &str) -> bool {
        let (name, port) = host.split_once(':').unwrap_or((host, "80"));
        (name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost")) && port == self.port.to_string()
    }
}

fn random_key() -> Result<String> {
    let mut bytes = [0; 24];
    getrandom::fill(&mut bytes).map_err(|error| anyhow!("cannot make a token: {error}"))?;
    Ok(hex::encode(bytes))
}

async fn check_address(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let headers = request.headers();
    let host = headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    let mut response = if !guard.is_own_host(host) {
        refuse(
            &request,
            StatusCode::FORBIDDEN,
            &format!("this server answers only as 127.0.0.1:{}", guard.port),
        )
    } else if headers.get_all(header::ORIGIN).iter().any(|origin| *origin != format!("http://{host}")) {
        refuse(&request, StatusCode::FORBIDDEN, "requests from other pages are refused")
    } else {
        next.run(request).await
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

async fn check_key(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let authorization = request.headers().get(header::AUTHORIZATION).and_then(|it| it.to_str().ok());
    let bearer =
        authorization.and_then(|it| it.split_once(' ')).filter(|it| it.0.eq_ignore_ascii_case("bearer"));
    // How long it takes to compare hashes says nothing of the key.
    let given = bearer.map(|(_, key)| Digest::of(key.trim()));
    let is = |key: &str| Some(Digest::of(key)) == given;
    let is_client = is(&guard.gateway_key);
    if is(&guard.token) || is(&guard.pass) || (is_client && is_for_gateway(&request)) {
        return next.run(request).await;
    }
    if is_client {
        return refuse(&request, StatusCode::FORBIDDEN, &format!("this key opens only {}", gateway::PATH));
    }
    let message = "the key is missing or wrong; `alala serve` printed it";
    ([(header::WWW_AUTHENTICATE, "Bearer")], refuse(&request, StatusCode::UNAUTHORIZED, message))
        .into_response()
}

fn is_for_gateway(request: &Request) -> bool {
    request
        .uri()
        .path()
        .strip_prefix(gateway::PATH)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// In the form that the path's clients read.
fn refuse(request: &Request, status: StatusCode, message: &str) -> Response {
    if is_for_gateway(request) {
        Refusal::new(status, message).into_response()
    } else {
        (status, message.to_owned()).into_response()
    }
}
