//! A server on loopback that can misbehave down to the byte.

use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

/// What came over one connection.
#[derive(Clone, Debug, Default)]
pub struct Seen {
    /// Of the connection, from 0.
    pub number: usize,
    pub method: String,
    pub target: String,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Seen {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }
}

/// Pieces to write, each with the pause that follows it. Then the connection is closed.
pub type Script = Box<dyn Iterator<Item = (Vec<u8>, Duration)> + Send>;

pub fn raw(bytes: impl Into<Vec<u8>>) -> Script {
    Box::new([(bytes.into(), Duration::ZERO)].into_iter())
}

pub fn reply(status: u16, headers: &[(&str, &str)], body: impl AsRef<[u8]>) -> Script {
    let headers: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
    let length = body.as_ref().len();
    let head =
        format!("HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {length}\r\n{headers}\r\n");
    raw([head.as_bytes(), body.as_ref()].concat())
}

pub fn ok(body: impl AsRef<[u8]>) -> Script {
    reply(200, &[], body)
}

pub fn redirect(status: u16, location: &str) -> Script {
    reply(status, &[("location", location)], "")
}

/// A success whose body is these pieces and has no stated length.
pub fn stream(pieces: impl Iterator<Item = Vec<u8>> + Send + 'static, pause: Duration) -> Script {
    Box::new(
        raw("HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n").chain(pieces.map(move |piece| (piece, pause))),
    )
}

pub struct Mock {
    pub url: String,
    pub port: u16,
    seen: Arc<Mutex<Vec<Seen>>>,
}

impl Mock {
    /// Serves until the test's runtime ends.
    pub async fn start(answer: impl Fn(&Seen) -> Script + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        let seen = Arc::<Mutex<Vec<Seen>>>::default();
        let log = seen.clone();
        tokio::spawn(async move {
            for number in 0..usize::MAX {
                let mut socket = BufReader::new(listener.accept().await.unwrap().0);
                let request = Seen { number, ..read(&mut socket).await.unwrap_or_default() };
                let script = answer(&request);
                log.lock().unwrap().push(request);
                tokio::spawn(play(script, socket.into_inner()));
            }
        });
        Self { url: format!("http://127.0.0.1:{port}"), port, seen }
    }

    pub async fn saying(body: &'static str) -> Self {
        Self::start(move |_| ok(body)).await
    }

    pub fn at(&self, path: &str) -> String {
        format!("{}{path}", self.url)
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().clone()
    }

    pub fn targets(&self) -> Vec<String> {
        self.seen().into_iter().map(|seen| seen.target).collect()
    }
}

async fn read(socket: &mut BufReader<TcpStream>) -> Option<Seen> {
    let mut lines = (&mut *socket).lines();
    let first = lines.next_line().await.ok()??;
    let mut words = first.split(' ');
    let mut seen = Seen { method: words.next()?.into(), target: words.next()?.into(), ..Seen::default() };
    while let Some((name, value)) = lines.next_line().await.ok()??.split_once(": ") {
        seen.headers.push((name.into(), value.into()));
    }
    seen.body = vec![0; seen.header("content-length").unwrap_or("0").parse().ok()?];
    socket.read_exact(&mut seen.body).await.ok()?;
    Some(seen)
}

async fn play(script: Script, mut socket: TcpStream) -> io::Result<()> {
    socket.set_nodelay(true)?;
    for (piece, pause) in script {
        socket.write_all(&piece).await?;
        tokio::time::sleep(pause).await;
    }
    Ok(())
}
