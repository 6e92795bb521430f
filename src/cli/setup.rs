//! Finding a model, with the user's help where it takes a download.

use std::sync::OnceLock;

use anyhow::Result;
use async_trait::async_trait;
use indicatif::{ProgressBar, ProgressStyle};

use super::output::{self, DIM, Styled};
use super::prompt;
use crate::app::App;
use crate::model::{Model, Setup};

pub async fn choose_model(app: &App, wanted: Option<&str>) -> Result<Model> {
    app.model(wanted, &TerminalSetup::new(Leave::Ask)).await
}

/// How far setting up may go.
#[derive(Clone, Copy, PartialEq)]
pub enum Leave {
    Look,
    /// It may start what is installed.
    Start,
    /// It may also download, if the user says yes.
    Ask,
    Download,
}

impl Leave {
    pub async fn allows_download(self, question: &str) -> bool {
        self == Self::Download || (self == Self::Ask && prompt::confirm(question).await == Some(true))
    }
}

pub struct TerminalSetup {
    leave: Leave,
    bar: OnceLock<ProgressBar>,
}

impl TerminalSetup {
    pub fn new(leave: Leave) -> Self {
        Self { leave, bar: OnceLock::new() }
    }
}

#[async_trait]
impl Setup for TerminalSetup {
    fn notice(&self, text: &str) {
        output::progress(Styled::new(&DIM, text));
    }

    fn may_start(&self) -> bool {
        self.leave != Leave::Look
    }

    async fn may_download(&self, what: &str) -> bool {
        self.leave.allows_download(&format!("Download {what}?")).await
    }

    fn download_progress(&self, done: u64, total: u64) {
        let style =
            || ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes} {eta}").expect("it is valid");
        let bar = self.bar.get_or_init(|| ProgressBar::new(total).with_style(style()));
        bar.set_length(total);
        bar.set_position(done);
    }
}
