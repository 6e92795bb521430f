use std::path::PathBuf;

/// The error of a coding pass that failed. Its work is kept, and its proposal can be approved again.
#[derive(Debug, thiserror::Error)]
#[error("{plugin} was not installed: {cause}\n{}", self.commands())]
pub struct NotInstalled {
    pub(super) plugin: String,
    pub(super) proposal: String,
    /// A line, and then any report.
    pub(super) cause: String,
    /// The work, unless it could not be installed by hand.
    pub(super) folder: Option<PathBuf>,
}

impl NotInstalled {
    /// For an interface that shows the report itself, and has its own way to go on.
    pub fn briefly(&self, remedy: &str) -> anyhow::Error {
        let cause = self.cause.lines().next().unwrap_or_default();
        anyhow::anyhow!("{} was not installed: {cause}\n{remedy}", self.plugin)
    }

    /// How to go on from a shell.
    pub fn commands(&self) -> String {
        let by_hand = |folder: &PathBuf| {
            format!(", or finish it yourself and run `alala plugin install {}`", folder.display())
        };
        let by_hand = self.folder.as_ref().map(by_hand).unwrap_or_default();
        format!("The work is kept. Go on with `alala proposal approve {}`{by_hand}", self.proposal)
    }
}
