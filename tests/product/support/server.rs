use std::future::pending;
use std::net::TcpListener;
use std::sync::{Arc, LazyLock, Mutex};

use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, Method, Response, Uri};
use futures_util::{StreamExt, stream};
use serde_json::Value;
use tokio::runtime::Runtime;
use tokio::task::JoinHandle;

pub(super) static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

/// An HTTP server on loopback that remembers what it was asked.
pub struct Server {
    /// Like `http://127.0.0.1:1234`.
    pub url: String,
    seen: Arc<Mutex<Vec<Seen>>>,
    task: JoinHandle<()>,
}

#[derive(Clone, Debug)]
pub struct Seen {
    pub method: Method,
    /// The path and query.
    pub target: String,
    pub headers: HeaderMap,
    pub body: Bytes,
}

#[derive(Clone)]
pub struct Reply {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: Vec<u8>,
    /// Sends the body and then neither more nor an end.
    pub hangs: bool,
}

impl Reply {
    pub fn text(body: impl Into<Vec<u8>>) -> Self {
        Self { status: 200, headers: Vec::new(), body: body.into(), hangs: false }
    }

    pub fn json(body: Value) -> Self {
        Self::text(body.to_string()).header("content-type", "application/json")
    }

    pub fn status(self, status: u16) -> Self {
        Self { status, ..self }
    }

    pub fn header(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    fn into_response(self) -> Response<Body> {
        let head = self
            .headers
            .into_iter()
            .fold(Response::builder(), |head, (name, value)| head.header(name, value));
        let body = match self.hangs {
            true => Body::from_stream(
                stream::iter([Ok::<_, std::io::Error>(self.body)]).chain(stream::once(pending())),
            ),
            false => Body::from(self.body),
        };
        head.status(self.status).body(body).unwrap()
    }
}

impl Server {
    pub fn start(answer: impl Fn(&Seen) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (seen, answer) = (Arc::<Mutex<Vec<Seen>>>::default(), Arc::new(answer));
        let log = seen.clone();
        let handler = move |method, uri: Uri, headers, body| {
            let request = Seen { method, target: uri.to_string(), headers, body };
            let reply = answer(&request);
            log.lock().unwrap().push(request);
            async { reply.into_response() }
        };
        let routes = axum::Router::new().fallback(handler).layer(axum::extract::DefaultBodyLimit::disable());
        let task = RUNTIME.spawn(async {
            axum::serve(tokio::net::TcpListener::from_std(listener).unwrap(), routes).await.unwrap();
        });
        Self { url, seen, task }
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().clone()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.task.abort();
    }
}
