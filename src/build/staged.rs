//! The one folder that a Build pass can touch.

use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use cap_fs_ext::{DirExt, FollowSymlinks, OpenOptionsFollowExt, OpenOptionsSyncExt};
use cap_std::ambient_authority;
use cap_std::fs::{Dir, FileType, MetadataExt, OpenOptions};

use crate::plugin::{Package, Snapshot};
use crate::store::new_id;

pub(super) const LARGEST_FILE: usize = 4 << 20;

/// A plugin's folder, held as a handle. No path leads out of it, no link is followed even within
/// it, and a file that has another name elsewhere is never read or written through.
pub struct Staged {
    dir: Dir,
    path: PathBuf,
}

impl Staged {
    /// Opens the folder, which starts with `files` unless an earlier pass left work in it.
    pub fn open(path: &Path, files: impl FnOnce() -> Result<Snapshot>) -> Result<Self> {
        if !path.exists() {
            let parent = path.parent().context("it has no parent")?;
            std::fs::create_dir_all(parent)?;
            let unfinished = tempfile::tempdir_in(parent)?;
            files()?.write_into(unfinished.path())?;
            std::fs::rename(unfinished.path(), path)?;
        }
        Ok(Self { dir: Dir::open_ambient_dir(path, ambient_authority())?, path: path.into() })
    }

    /// For the confined shell only.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn read(&self, path: &str) -> Result<Vec<u8>> {
        let read = || {
            let (dir, name) = self.parent(path, false)?;
            let file =
                dir.open_with(name, OpenOptions::new().read(true).follow(FollowSymlinks::No).nonblock(true))?;
            let found = file.metadata()?;
            ensure!(found.is_file() && found.nlink() == 1, "it is not a regular file with one name");
            let mut bytes = Vec::new();
            file.take(LARGEST_FILE as u64 + 1).read_to_end(&mut bytes)?;
            ensure!(bytes.len() <= LARGEST_FILE, "it is over {} MiB", LARGEST_FILE >> 20);
            Ok(bytes)
        };
        read().with_context(|| format!("cannot read {path:?}"))
    }

    pub fn write(&self, path: &str, bytes: &[u8]) -> Result<()> {
        let write = || {
            let parts = parts(path)?.join("/");
            ensure!(
                Snapshot::expects(&parts) && !parts.ends_with(".wasm"),
                "a plugin has only plugin.toml, README.md, src/ and tests/. There is no cargo: `check` compiles src/lib.rs"
            );
            ensure!(bytes.len() <= LARGEST_FILE, "it is over {} MiB", LARGEST_FILE >> 20);
            self.paths()?;
            let (dir, name) = self.parent(path, true)?;
            match dir.symlink_metadata(name) {
                Ok(found) => ensure!(found.is_file(), "it is not a regular file"),
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(error) => bail!(error),
            }
            // A new file takes the name, so whatever a hard link shared stays as it was.
            let temporary = format!(".{}", new_id());
            dir.open_with(&temporary, OpenOptions::new().write(true).create_new(true))?.write_all(bytes)?;
            Ok(dir.rename(&temporary, &dir, name)?)
        };
        write().with_context(|| format!("cannot write {path:?}"))
    }

    /// The plugin's files, in order.
    pub fn paths(&self) -> Result<Vec<String>> {
        Snapshot::paths_in(&self.dir)
    }

    /// What would be validated and installed. A component made by the shell is no part of it.
    pub fn snapshot(&self) -> Result<Snapshot> {
        let mut snapshot = Snapshot::default();
        for path in self.paths()?.iter().filter(|path| !Package::is_component(path)) {
            snapshot.insert(path, &self.read(path)?[..])?;
        }
        Ok(snapshot)
    }

    fn parent<'a>(&self, path: &'a str, create: bool) -> Result<(Dir, &'a str)> {
        let mut parts = parts(path)?;
        let name = parts.pop().context("it is the folder itself")?;
        let mut dir = self.dir.try_clone()?;
        for part in parts {
            if create && dir.symlink_metadata(part).is_err() {
                dir.create_dir(part)?;
            }
            dir = dir.open_dir_nofollow(part)?;
        }
        Ok((dir, name))
    }
}

/// The user is invited to finish kept work by hand, so it must hold nothing from the shell that
/// their cargo or editor would obey, and no component that would be installed in place of the source.
impl Drop for Staged {
    fn drop(&mut self) {
        sweep(&self.dir, "");
    }
}

fn sweep(dir: &Dir, prefix: &str) {
    for entry in dir.entries().into_iter().flatten().flatten() {
        let (name, kind) = (entry.file_name(), entry.file_type().unwrap_or(FileType::unknown()));
        let path = format!("{prefix}{}", name.to_string_lossy());
        if !kind.is_dir() {
            if !kind.is_file() || !Snapshot::expects(&path) || Package::is_component(&path) {
                entry.remove_file().ok();
            }
        } else if !Snapshot::expects(&format!("{path}/file")) {
            dir.remove_dir_all(name).ok();
        } else if let Ok(inner) = dir.open_dir_nofollow(name) {
            sweep(&inner, &format!("{path}/"));
        }
    }
}

fn parts(path: &str) -> Result<Vec<&str>> {
    let parts: Vec<_> = path.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    let inside = !path.starts_with('/') && !path.contains('\0') && !parts.contains(&"..");
    ensure!(inside, "give a path inside the plugin's folder, like src/lib.rs");
    Ok(parts)
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;
    use std::process::Command;

    use super::*;

    const CANARY: &str = "canary text";

    /// `plugin/` beside `outside/canary` and `plugin-x/canary`.
    fn staged() -> (tempfile::TempDir, Staged) {
        let root = tempfile::tempdir().unwrap();
        for folder in ["outside", "plugin-x"] {
            fs::create_dir(root.path().join(folder)).unwrap();
            fs::write(root.path().join(folder).join("canary"), CANARY).unwrap();
        }
        let staged = Staged::open(&root.path().join("plugin"), || Ok(Snapshot::default())).unwrap();
        staged.write("./src//lib.rs", b"fine").unwrap();
        assert_eq!(staged.read("src/lib.rs").unwrap(), b"fine");
        (root, staged)
    }

    #[track_caller]
    fn assert_refused(root: &Path, staged: &Staged, path: &str) {
        assert!(staged.read(path).is_err() && staged.write(path, b"x").is_err(), "{path}");
        assert_untouched(root);
    }

    #[track_caller]
    fn assert_untouched(root: &Path) {
        for folder in ["outside", "plugin-x"].map(|folder| root.join(folder)) {
            assert_eq!(fs::read_to_string(folder.join("canary")).unwrap(), CANARY);
            assert_eq!(fs::read_dir(folder).unwrap().count(), 1);
        }
    }

    #[test]
    fn no_path_leads_out() {
        let (root, staged) = staged();
        let absolute = root.path().join("outside/canary");
        let paths =
            ["../outside/canary", "src/../../outside/canary", "../plugin-x/canary", "src/a\0b", "", "."];
        for path in paths.into_iter().chain(absolute.to_str()) {
            assert_refused(root.path(), &staged, path);
        }
    }

    #[test]
    fn no_link_is_followed() {
        let (root, staged) = staged();
        for (target, link) in
            [("outside/canary", "src/file"), ("outside", "src/folder"), ("outside/new", "src/dangling")]
        {
            symlink(root.path().join(target), staged.path().join(link)).unwrap();
        }
        for path in ["src/file", "src/folder/canary", "src/folder/new", "src/dangling"] {
            assert_refused(root.path(), &staged, path);
        }
        assert!(
            !staged.paths().unwrap().iter().any(|path| path.ends_with("canary"))
                && staged.snapshot().is_err()
        );
    }

    #[test]
    fn a_folder_swapped_for_a_link_in_mid_operation_leads_nowhere() {
        let (root, staged) = staged();
        let [real, link, swapped] =
            ["src/real", "src/link", "src/swapped"].map(|path| staged.path().join(path));
        fs::create_dir(&real).unwrap();
        symlink(root.path().join("outside"), &link).unwrap();
        std::thread::scope(|scope| {
            scope.spawn(|| {
                for from in [&real, &link].repeat(2000) {
                    fs::rename(from, &swapped).and_then(|()| fs::rename(&swapped, from)).ok();
                }
            });
            for _ in 0..2000 {
                assert!(staged.read("src/swapped/canary").ok().is_none_or(|bytes| bytes == b"x"));
                staged.write("src/swapped/canary", b"x").ok();
            }
        });
        assert_untouched(root.path());
    }

    #[test]
    fn a_hard_link_is_not_read_and_a_write_leaves_its_other_name_alone() {
        let (root, staged) = staged();
        fs::hard_link(root.path().join("outside/canary"), staged.path().join("src/linked")).unwrap();
        assert!(staged.read("src/linked").is_err() && staged.snapshot().is_err());
        staged.write("src/linked", b"new").unwrap();
        assert_eq!(staged.read("src/linked").unwrap(), b"new");
        assert_untouched(root.path());
    }

    #[test]
    fn pipes_oversized_files_and_floods_are_refused_without_hanging() {
        let (root, staged) = staged();
        assert!(Command::new("mkfifo").arg(staged.path().join("src/pipe")).status().unwrap().success());
        assert_refused(root.path(), &staged, "src/pipe");
        fs::File::create(staged.path().join("src/big")).unwrap().set_len(1 << 40).unwrap();
        assert!(
            staged.read("src/big").is_err() && staged.write("src/new", &vec![0; LARGEST_FILE + 1]).is_err()
        );
        let refusal =
            (0..600).find_map(|number| staged.write(&format!("tests/{number}"), b"").err()).unwrap();
        assert!(format!("{refusal:#}").contains("at most 500 files"));
    }

    #[test]
    fn what_tools_would_obey_is_never_written_and_never_leaves_the_folder() {
        let (root, staged) = staged();
        symlink("../build.rs", staged.path().join("src/inside.rs")).unwrap();
        assert_refused(root.path(), &staged, "src/inside.rs");
        fs::remove_file(staged.path().join("src/inside.rs")).unwrap();

        let obeyed = "build.rs Cargo.toml cargo.TOML Cargo.lock .cargo/config.toml rust-toolchain rust-toolchain.toml \
                      .git/config .vscode/settings.json src/Build.RS src/Cargo.toml tests/.cargo/config plugin.wasm";
        for path in obeyed.split(' ') {
            assert_refused(root.path(), &staged, path);
            let as_the_shell_would = staged.path().join(path);
            fs::create_dir_all(as_the_shell_would.parent().unwrap()).unwrap();
            fs::write(as_the_shell_would, "x").unwrap();
        }
        assert_eq!(
            staged.snapshot().unwrap().files().map(|(path, _)| path).collect::<Vec<_>>(),
            ["src/lib.rs"]
        );

        let folder = staged.path().to_owned();
        symlink(root.path().join("outside"), folder.join("src/link")).unwrap();
        drop(staged);
        assert!(obeyed.split(' ').chain(["src/link"]).all(|path| !folder.join(path).exists()));
        assert_eq!(fs::read(folder.join("src/lib.rs")).unwrap(), b"fine");
        assert_untouched(root.path());
    }
}
