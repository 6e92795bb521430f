use std::env;

use anyhow::Result;
use clap::Args;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;
use tokio::signal::unix::{SignalKind, signal};

use super::output::{self, DIM, Output, Styled};
use crate::config::Folders;
use crate::web::Server;

#[derive(Args)]
pub struct Arguments {
    /// The port on 127.0.0.1, or 0 for any free one
    #[arg(long, short, default_value_t = 8484)]
    port: u16,
}

pub async fn run(folders: Folders, Arguments { port }: Arguments, out: Output) -> Result<()> {
    let given = env::var_os("ALALA_TOKEN").map(|token| token.to_string_lossy().trim().to_owned());
    let server = Server::bind(folders, port, given.filter(|token| !token.is_empty())).await?;
    let (mut interrupts, mut ends) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);

    // A browser sends what follows `#` to no server.
    let link = format!("{}/#token={}", server.url(), utf8_percent_encode(server.token(), NON_ALPHANUMERIC));
    let (url, key) = (server.gateway_url(), server.gateway_key());
    let printed = json!({"url": server.url(), "token": server.token(), "link": link, "gateway_url": url, "gateway_key": key});
    out.result(&printed, || {
        output::say(&link)?;
        output::progress(Styled::new(
            &DIM,
            "Open this link in your browser, and keep it to yourself. Ctrl-C stops the server.",
        ));
        output::progress(Styled::default());
        output::progress(Styled::new(&DIM, "For programs that speak OpenAI's API:"));
        output::progress(output::fields(&[("Base URL", url.clone()), ("Key", key.to_owned())]));
        Ok(())
    })?;
    server
        .run(async {
            tokio::select! {
                _ = interrupts.recv() => {}
                _ = ends.recv() => {}
            }
        })
        .await
}
