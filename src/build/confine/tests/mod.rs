mod ending;
mod reach;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use super::process::{self, Bounds};
use super::transcript::Transcript;
use super::{Finished, shell, system};
use crate::config::Limits;

pub const SECRET: &str = "a secret of this test";

/// A folder to work in, with a canary beside it.
pub struct Place(pub TempDir);

impl Place {
    pub fn new() -> Self {
        let place = Self(tempfile::tempdir().unwrap());
        fs::create_dir(place.inside()).unwrap();
        fs::write(place.canary(), SECRET).unwrap();
        place
    }

    pub fn inside(&self) -> PathBuf {
        self.0.path().join("a plugin")
    }

    pub fn canary(&self) -> PathBuf {
        self.0.path().join("canary")
    }

    async fn shell(&self, command: &str) -> Finished {
        self.limited(command, "").await
    }

    async fn limited(&self, command: &str, settings: &str) -> Finished {
        shell(command, &self.inside(), &limits(settings)).await.unwrap()
    }
}

pub fn limits(settings: &str) -> Limits {
    toml::from_str(settings).unwrap()
}

/// Shows that an attempt would have worked.
async fn unconfined(command: &str, folder: PathBuf) -> Finished {
    let mut bash = Command::new("bash");
    bash.args(["-c", command]).current_dir(folder);
    process::run(bash, &Bounds::seconds(60), None).await.unwrap()
}

#[tokio::test]
async fn everyday_commands_work_without_complaint() {
    let script = "set -e; mkdir -p src/deep; touch src/a; echo one > src/a; cp -r src copy; cp -p src/a b
        sed -i s/one/two/ b; mv b src/deep/b; grep -r two .; find . -name b | sort | xargs wc -l
        awk '{print $1}' <<< 'x y' > /dev/stderr; diff <(cat src/a) copy/a; ls -l > /dev/null; rm -r copy
        tar cf t.tar src; echo kept > $(mktemp); sleep 0.01; ln -s src/a link; cat link
        if type -P python3 > /dev/null; then
            python3 -c 'import json, subprocess; json.loads(subprocess.check_output([\"echo\", \"1\"]))'
        fi; exit 7";
    let finished = Place::new().shell(script).await;
    assert_eq!(finished.output, "./src/deep/b:two\n1 ./src/deep/b\nx\none\n");
    assert_eq!((finished.status, finished.stopped), (Some(7), None));
}

#[test]
fn a_private_folder_is_cut_out_of_a_system_one() {
    let root = tempfile::tempdir().unwrap();
    let at = |path: &str| root.path().join(path);
    for folder in ["locale", "apps/other", "apps/alala/plugins"] {
        fs::create_dir_all(at(folder)).unwrap();
    }
    std::os::unix::fs::symlink(at("apps/alala"), at("shortcut")).unwrap();
    let mut granted = system::around(root.path().into(), &[at("apps/alala")]);
    granted.sort();
    assert_eq!(granted, [at("apps/other"), at("locale")]);
    assert_eq!(system::around(at("locale"), &[at("apps/alala")]), [at("locale")]);
}

#[test]
fn a_transcript_keeps_both_ends_and_counts_what_it_cuts() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..100 {
        let printed: String = (0..random.usize(..40_000)).map(|_| random.lowercase()).collect();
        let mut transcript = Transcript::default();
        printed.as_bytes().chunks(random.usize(1..30_000)).for_each(|chunk| transcript.push(chunk));
        match transcript.text().split('\n').collect::<Vec<_>>()[..] {
            [head, notice, tail] => {
                assert!(printed.starts_with(head) && printed.ends_with(tail));
                assert_eq!(head.len() + tail.len(), 16_000);
                assert_eq!(notice, format!("[{} bytes are left out here]", printed.len() - 16_000));
            }
            ref whole => assert_eq!(whole, [&printed]),
        }
    }
}
