//! A documentation page as text for a model.

use std::io::{self, Read};

use anyhow::{Context, Result, ensure};
use html2text::RcDom;
use tokio::task::spawn_blocking;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use url::Url;

use crate::config::Seconds;
use crate::plugin::openapi::{Document, outline};

const LARGEST_PAGE: usize = 16 << 20;
/// As in browsers. Each level copies the lines within it, and that cannot be interrupted.
const DEEPEST: usize = 512;

/// Parsing nested HTML takes quadratic time, so it ends at the limit, or when this is dropped.
pub(super) async fn readable(
    body: impl AsRef<[u8]> + Send + 'static,
    is_html: bool,
    address: Option<Url>,
    limit: Seconds,
) -> Result<String> {
    ensure!(body.as_ref().len() <= LARGEST_PAGE, "the document is over {} MiB", LARGEST_PAGE >> 20);
    let stop = CancellationToken::new();
    let _stopping = stop.clone().drop_guard();
    let reading = spawn_blocking(move || match Document::parse(body.as_ref(), address) {
        Ok(description) => outline(&description),
        Err(_) if is_html => text_of_html(Stoppable { rest: body.as_ref(), stop }),
        Err(_) => Ok(String::from_utf8_lossy(body.as_ref()).into_owned()),
    });
    let read = timeout(limit.duration(), reading).await.ok();
    read.context("the page is too tangled to read (limits.call_cpu_seconds); try another")??
}

fn text_of_html(html: impl Read) -> Result<String> {
    let config = html2text::config::plain().allow_width_overflow().no_table_borders().no_link_wrapping();
    let config = config.raw_mode(true);
    let page = config.parse_html(html)?;
    ensure!(depth(&page) <= DEEPEST, "the page nests elements more than {DEEPEST} deep; try another");
    let text = config.render_to_string(config.dom_to_render_tree(&page)?, 2000)?;
    Ok(text.lines().map(str::trim_end).collect::<Vec<_>>().join("\n"))
}

fn depth(page: &RcDom) -> usize {
    let levels = std::iter::successors(Some(vec![page.document.clone()]), |level| {
        let below: Vec<_> = level.iter().flat_map(|node| node.children.borrow().clone()).collect();
        (!below.is_empty()).then_some(below)
    });
    levels.count()
}

struct Stoppable<'a> {
    rest: &'a [u8],
    stop: CancellationToken,
}

impl Read for Stoppable<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.stop.is_cancelled() { Err(io::ErrorKind::TimedOut.into()) } else { self.rest.read(buffer) }
    }
}

#[cfg(test)]
mod tests {
    use std::num::NonZeroU32;

    use super::*;

    /// The runtime has one thread for such work, so each page waits for the last to let go of it.
    #[test]
    fn a_tangled_page_is_refused_and_gives_its_thread_back() {
        let runtime =
            tokio::runtime::Builder::new_current_thread().max_blocking_threads(1).enable_time().build();
        let runtime = runtime.unwrap();
        let read = |levels, seconds| {
            let page = "<div>".repeat(levels) + "Tides";
            runtime
                .block_on(readable(page, true, None, Seconds(NonZeroU32::new(seconds).unwrap())))
                .map_err(|error| error.to_string())
        };
        assert!(read(1_000_000, 1).unwrap_err().contains("limits.call_cpu_seconds"));
        assert!(read(600, 300).unwrap_err().contains("more than 512 deep"));
        assert_eq!(read(500, 300).unwrap(), "Tides");
    }
}
