//! A scripted server on loopback.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{ConnectInfo, DefaultBodyLimit};
use axum::http::{HeaderMap, Uri};
use axum::response::Response;
use serde_json::Value;
use tokio::net::{TcpListener, TcpSocket};

use super::{DONE, finish, says};

#[derive(Clone)]
pub struct Received {
    /// How many requests came before it.
    pub number: usize,
    pub path: String,
    pub authorization: Option<String>,
    pub headers: HeaderMap,
    pub query: Option<String>,
    pub body: Value,
    pub peer: SocketAddr,
}

pub struct Server {
    pub url: String,
    received: Arc<Mutex<Vec<Received>>>,
}

impl Server {
    pub async fn start(answer: impl Fn(&Received) -> Response + Send + Sync + 'static) -> Self {
        Self::on(TcpListener::bind("127.0.0.1:0").await.unwrap(), answer)
    }

    pub fn on(listener: TcpListener, answer: impl Fn(&Received) -> Response + Send + Sync + 'static) -> Self {
        let url = format!("http://{}", listener.local_addr().unwrap());
        let received = Arc::<Mutex<Vec<Received>>>::default();
        let (log, answer) = (Arc::clone(&received), Arc::new(answer));
        let handle = move |ConnectInfo(peer), uri: Uri, headers: HeaderMap, body: Bytes| async move {
            let mut log = log.lock().unwrap();
            let request = Received {
                number: log.len(),
                path: uri.path().into(),
                authorization: headers.get("authorization").map(|value| value.to_str().unwrap().into()),
                body: serde_json::from_slice(&body).unwrap_or_default(),
                peer,
                query: uri.query().map(Into::into),
                headers,
            };
            log.push(request.clone());
            answer(&request)
        };
        let router = Router::new().fallback(handle).layer(DefaultBodyLimit::disable());
        tokio::spawn(
            axum::serve(listener, router.into_make_service_with_connect_info::<SocketAddr>()).into_future(),
        );
        Self { url, received }
    }

    /// Answers every request with "hi".
    pub async fn friendly() -> Self {
        Self::start(|_| hi()).await
    }

    /// Answers the first request in this way, and later ones with "hi".
    pub async fn at_first(answer: impl Fn() -> Response + Send + Sync + 'static) -> Self {
        Self::start(move |request| if request.number == 0 { answer() } else { hi() }).await
    }

    pub fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }

    pub fn last_body(&self) -> Value {
        self.received().pop().unwrap().body
    }
}

/// A port that is ours, but where nothing listens yet.
pub fn closed_port() -> (TcpSocket, String) {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let url = format!("http://{}", socket.local_addr().unwrap());
    (socket, url)
}

pub fn respond(status: u16, headers: &[(&str, &str)], body: impl Into<Body>) -> Response {
    let start = Response::builder().status(status);
    headers
        .iter()
        .fold(start, |response, (name, value)| response.header(*name, *value))
        .body(body.into())
        .unwrap()
}

pub fn json_response(status: u16, body: Value) -> Response {
    respond(status, &[("content-type", "application/json")], body.to_string())
}

pub fn sse(body: impl Into<Body>) -> Response {
    respond(200, &[("content-type", "text/event-stream")], body)
}

pub fn hi() -> Response {
    sse(says("hi") + &finish("stop") + DONE)
}
