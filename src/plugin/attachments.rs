use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::{self, Component, Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, bail, ensure};
use cap_fs_ext::OpenOptionsSyncExt;
use cap_std::ambient_authority;
use cap_std::fs::{Dir, File, OpenOptions};
use jiff::Timestamp;

use crate::record::{Digest, FileRead};

const MOST_LISTED: usize = 10_000;

/// The files and folders that the user attached: all that a plugin with the `files` grant can read.
/// In a folder, hidden files and Alala's own home are left out, and no link leads outside.
#[derive(Debug, Default)]
pub struct Attachments {
    roots: Vec<PathBuf>,
    home: Option<PathBuf>,
}

/// A file that a plugin with the `files` grant can read.
#[derive(Debug)]
pub struct AttachedFile {
    /// The name that a plugin reads it by.
    pub name: String,
    pub path: PathBuf,
    pub size: u64,
}

/// A file inside an attachment, or with `inside` empty the attachment itself.
struct Place<'a> {
    root: &'a Path,
    inside: PathBuf,
}

impl Attachments {
    /// Checks a path that the user gave, and gives the form to record.
    pub fn locate(path: &Path) -> Result<PathBuf> {
        let found = fs::metadata(path).with_context(|| format!("cannot attach {}", path.display()))?;
        ensure!(
            found.is_file() || found.is_dir(),
            "cannot attach {}: it is not a file or a folder",
            path.display()
        );
        // The folders are resolved, but a linked file keeps the name that the user knows it by.
        let absolute = path::absolute(path)?;
        let located = match (absolute.parent(), absolute.file_name()) {
            (Some(folder), Some(name)) if found.is_file() => folder.canonicalize()?.join(name),
            _ => absolute.canonicalize()?,
        };
        ensure!(located.to_str().is_some(), "cannot attach {}: its name is not UTF-8", path.display());
        Ok(located)
    }

    pub fn new(roots: impl IntoIterator<Item = PathBuf>, home: Option<&Path>) -> Self {
        let mut roots: Vec<_> = roots.into_iter().collect();
        roots.sort();
        roots.dedup();
        let home = home.filter(|_| !roots.is_empty()).and_then(|home| home.canonicalize().ok());
        Self { roots, home }
    }

    /// The shortest ending of an attachment's path that no other attachment has.
    pub fn name_of(&self, root: &Path) -> PathBuf {
        let parts: Vec<_> = root.components().collect();
        let mut endings = (0..parts.len()).rev().map(|start| parts[start..].iter().collect::<PathBuf>());
        let unique =
            |ending: &PathBuf| self.roots.iter().all(|other| other == root || !other.ends_with(ending));
        endings.find(unique).unwrap_or_else(|| root.to_owned())
    }

    /// Each file's name and size.
    pub fn list(&self) -> Result<Vec<(String, u64)>> {
        let named = |(place, size): (Place, u64)| (self.name(&place), size);
        Ok(self.walk()?.into_iter().map(named).collect())
    }

    /// Returns the files in those attachments that are in `roots`.
    pub fn list_under(&self, roots: &[PathBuf]) -> Result<Vec<AttachedFile>> {
        let files = self.walk_roots(self.roots.iter().filter(|root| roots.contains(root)))?.into_iter();
        Ok(files
            .map(|(file, size)| AttachedFile { name: self.name(&file), path: file.path(), size })
            .collect())
    }

    /// Reads a file by its listed name, the path that the user typed, or its bare name if unique.
    pub fn read(&self, name: &str, most_mb: u32) -> Result<(Vec<u8>, FileRead)> {
        let (place, file) = self.find(Path::new(name))?;
        let file = file.into_std();
        let before = file.metadata()?;
        let (size, most) = (before.len(), u64::from(most_mb) * 1_000_000);
        let too_large = || format!("{name} is over the limit of {most_mb} MB (limits.file_mb)");
        ensure!(size <= most, too_large());
        let mut bytes = Vec::with_capacity(size as usize);
        let size = (&file).take(most + 1).read_to_end(&mut bytes)? as u64;
        ensure!(
            get_revision(&before) == get_revision(&file.metadata()?),
            "{name} changed while it was being read; read it again once it is no longer being written"
        );
        ensure!(size <= most, too_large());
        let path = place.path().to_string_lossy().into_owned().into();
        let record = FileRead { path, read_at: Timestamp::now(), sha256: Digest::of(&bytes), size };
        Ok((bytes, record))
    }

    fn find(&self, name: &Path) -> Result<(Place<'_>, File)> {
        ensure!(
            !self.roots.is_empty(),
            "no file is attached; the user can attach one (in a shell, with --file)"
        );
        let name: PathBuf = name.components().filter(|part| *part != Component::CurDir).collect();
        let mut found = self.open_all(self.roots.iter().flat_map(|root| places_named(root, &name)));
        if found.is_empty() {
            // A path relative to where the user stands, or through a linked folder.
            let typed =
                name.parent().zip(name.file_name()).filter(|(folder, _)| !folder.as_os_str().is_empty());
            let typed = typed.and_then(|(folder, file)| Some(folder.canonicalize().ok()?.join(file)));
            found = self.open_all(
                typed.iter().flat_map(|path| self.roots.iter().flat_map(|root| places_named(root, path))),
            );
        }
        if found.is_empty() {
            let all = self.walk()?.into_iter().map(|(place, _)| place);
            // A name that is not UTF-8 is known only as it was listed.
            let is_named = |place: &Place| Path::new(&*place.path().to_string_lossy()).ends_with(&name);
            found = self.open_all(all.filter(|place| name.file_name().is_some() && is_named(place)));
        }
        if let Some(exact) = found.iter().position(|(place, _)| Path::new(&self.name(place)) == name) {
            return Ok(found.swap_remove(exact));
        }
        match found.len() {
            1 => Ok(found.remove(0)),
            0 => {
                let names: Vec<_> = self.list()?.into_iter().take(20).map(|(name, _)| name).collect();
                bail!(
                    "{} is not an attached file that can be read. Attached: {}",
                    name.display(),
                    names.join(", ")
                )
            }
            _ => {
                let names: Vec<_> = found.iter().take(20).map(|(place, _)| self.name(place)).collect();
                bail!("{} could be {}; name one", name.display(), names.join(" or "))
            }
        }
    }

    fn open_all<'a>(&self, places: impl Iterator<Item = Place<'a>>) -> Vec<(Place<'a>, File)> {
        let visible = places.filter(|place| {
            self.is_visible(place) && place.without_links().is_ok_and(|target| self.is_visible(&target))
        });
        let mut opened: Vec<_> =
            visible.filter_map(|place| place.open().ok().map(|file| (place, file))).take(20).collect();
        opened.dedup_by_key(|(place, _)| place.path());
        opened
    }

    fn is_visible(&self, place: &Place) -> bool {
        let hidden = |part: Component| part.as_os_str().as_encoded_bytes().starts_with(b".");
        let enters_home =
            |home: &PathBuf| !place.inside.as_os_str().is_empty() && place.path().starts_with(home);
        !place.inside.components().any(hidden) && !self.home.iter().any(enters_home)
    }

    fn name(&self, place: &Place) -> String {
        self.name_of(place.root)
            .components()
            .chain(place.inside.components())
            .collect::<PathBuf>()
            .display()
            .to_string()
    }

    fn walk(&self) -> Result<Vec<(Place<'_>, u64)>> {
        self.walk_roots(self.roots.iter())
    }

    fn walk_roots<'a>(
        &self,
        roots: impl DoubleEndedIterator<Item = &'a PathBuf>,
    ) -> Result<Vec<(Place<'a>, u64)>> {
        let mut files = Vec::new();
        let mut waiting: Vec<_> = roots.rev().map(|root| Place { root, inside: PathBuf::new() }).collect();
        while let Some(place) = waiting.pop() {
            let path = place.path();
            let found = if place.inside.as_os_str().is_empty() {
                fs::metadata(&path)
            } else {
                fs::symlink_metadata(&path)
            };
            match found {
                Ok(found) if found.is_file() => files.push((place, found.len())),
                Ok(found) if found.is_dir() => {
                    let mut names: Vec<_> =
                        fs::read_dir(path).into_iter().flatten().flatten().map(|it| it.file_name()).collect();
                    names.sort();
                    let children =
                        names.iter().rev().map(|name| Place { inside: place.inside.join(name), ..place });
                    waiting.extend(children.filter(|child| self.is_visible(child)));
                }
                _ => {}
            }
            ensure!(
                files.len() <= MOST_LISTED,
                "over {MOST_LISTED} files are attached; attach a smaller folder"
            );
        }
        Ok(files)
    }
}

/// Returns the size, mtime and ctime. A writer can restore the mtime, but not the ctime.
fn get_revision(metadata: &fs::Metadata) -> (u64, [i64; 4]) {
    (metadata.len(), [metadata.mtime(), metadata.mtime_nsec(), metadata.ctime(), metadata.ctime_nsec()])
}

/// What `name` could mean in `root`: it starts with some ending of the root's path, or with none.
fn places_named<'a>(root: &'a Path, name: &Path) -> Vec<Place<'a>> {
    let parts: Vec<_> = root.components().collect();
    let endings = (0..=parts.len()).map(|start| parts[start..].iter().collect::<PathBuf>());
    let insides = endings.filter_map(|ending| Some(name.strip_prefix(ending).ok()?.to_owned()));
    insides
        .filter(|inside| inside.is_relative() && name.file_name().is_some())
        .map(|inside| Place { root, inside })
        .collect()
}

impl Place<'_> {
    fn path(&self) -> PathBuf {
        self.root.components().chain(self.inside.components()).collect()
    }

    fn without_links(&self) -> io::Result<Self> {
        let inside = match self.inside.as_os_str().is_empty() {
            true => PathBuf::new(),
            false => Dir::open_ambient_dir(self.root, ambient_authority())?.canonicalize(&self.inside)?,
        };
        Ok(Self { inside, ..*self })
    }

    fn open(&self) -> io::Result<File> {
        let mut options = OpenOptions::new();
        options.read(true).nonblock(true);
        let file = match self.inside.as_os_str().is_empty() {
            true => File::open_ambient_with(self.root, &options, ambient_authority())?,
            false => {
                Dir::open_ambient_dir(self.root, ambient_authority())?.open_with(&self.inside, &options)?
            }
        };
        if file.metadata()?.is_file() { Ok(file) } else { Err(io::ErrorKind::InvalidInput.into()) }
    }
}
