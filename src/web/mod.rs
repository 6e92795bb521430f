//! The browser's interface. Pages are rendered here, and a little script fetches and places them.

mod events;
mod feed;
mod guard;
mod pages;
mod reply;
mod shell;
mod site;
mod turn;
mod turns;
mod uploads;

use std::net::Ipv4Addr;
use std::sync::Arc;

use anyhow::{Context, Result};
use axum::Router;
use axum::serve::ListenerExt;
use tokio::net::TcpListener;

use self::guard::Guard;
use self::site::Site;
use crate::config::Folders;
use crate::gateway;

pub struct Server {
    listener: TcpListener,
    guard: Arc<Guard>,
    site: Arc<Site>,
}

impl Server {
    /// Listens on loopback. Port 0 is any free one, and with no token one is made.
    pub async fn bind(folders: Folders, port: u16, token: Option<String>) -> Result<Self> {
        let site = Arc::new(Site::open(folders)?);
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .await
            .with_context(|| format!("cannot listen on port {port}; choose another with --port"))?;
        let guard = Arc::new(Guard::new(listener.local_addr()?.port(), token)?);
        Ok(Self { listener, guard, site })
    }

    /// Like `http://127.0.0.1:8484`.
    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.guard.port)
    }

    /// Opens everything.
    pub fn token(&self) -> &str {
        &self.guard.token
    }

    pub fn gateway_url(&self) -> String {
        self.url() + gateway::PATH
    }

    /// Opens the gateway and nothing else, so it is the one to hand to other programs.
    pub fn gateway_key(&self) -> &str {
        &self.guard.gateway_key
    }

    /// Serves until `stop`, then stops the running turns and waits until they are saved.
    pub async fn run(self, stop: impl Future<Output = ()>) -> Result<()> {
        let site = self.site.clone();
        let private = Router::new().nest("/ui", pages::routes()).with_state(site.clone());
        let private = private.nest(gateway::PATH, gateway::routes(move || site.app()));
        let routes = self.guard.protect(shell::routes(), private);
        // Otherwise the small writes of a stream wait for each other.
        let listener = self.listener.tap_io(|connection| drop(connection.set_nodelay(true)));
        tokio::select! {
            ended = axum::serve(listener, routes) => ended?,
            () = stop => self.site.turns.stop_all().await,
        }
        Ok(())
    }
}
