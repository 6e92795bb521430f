use std::collections::BTreeSet;
use std::time::Duration;

use similar::TextDiff;

use super::Snapshot;

impl Snapshot {
    /// A unified diff from these files to `new`. Fixtures are named but not shown.
    pub fn diff(&self, new: &Self) -> String {
        let paths: BTreeSet<_> = self.files().chain(new.files()).map(|(path, _)| path).collect();
        let changed = paths.into_iter().filter(|path| self.get(path) != new.get(path));
        let diff = |path: &str| {
            let (old_name, new_name) = (format!("a/{path}"), format!("b/{path}"));
            let [before, after] = [self, new].map(|files| files.get(path).unwrap_or_default());
            if path.starts_with("tests/fixtures/") {
                return format!(
                    "--- {old_name}\n+++ {new_name}\n({} bytes, was {})\n",
                    after.len(),
                    before.len()
                );
            }
            let [before, after] = [before, after].map(String::from_utf8_lossy);
            let lines = TextDiff::configure().timeout(Duration::from_secs(2)).diff_lines(&*before, &*after);
            lines.unified_diff().header(&old_name, &new_name).to_string()
        };
        changed.map(diff).collect()
    }
}
