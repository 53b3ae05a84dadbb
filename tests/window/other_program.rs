//! Another program that adds, replaces, cuts short and removes pictures while Kinora works on them.
//!
//! It swaps files and never overwrites one, so it sees all that it takes away, whatever Kinora has just
//! put under that name. Any other loss is Kinora's.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use rustix::fs::{CWD, RenameFlags, renameat_with};
use walkdir::WalkDir;

use crate::rig::Home;
use crate::support::photo;

/// A photo's number is part of its name and its colour. A file is only replaced with one of a number
/// that is equal modulo this, so that a name always tells which pixels may go with it.
pub const NAMES: usize = 32;

pub struct OtherProgram {
    photos: PathBuf,
    /// Where a file is before it is swapped in, and after it is swapped out.
    aside: PathBuf,
    pictures: &'static [Vec<u8>],
    /// Each content that has to stay somewhere, with where it was put.
    kept: BTreeMap<Vec<u8>, PathBuf>,
    /// The user has deleted these for good, which may still be under way.
    doomed: BTreeSet<PathBuf>,
    files_made: usize,
}

impl OtherProgram {
    pub fn new(home: &Home) -> Self {
        static PICTURES: std::sync::LazyLock<Vec<Vec<u8>>> =
            std::sync::LazyLock::new(|| (0..NAMES * 2).map(photo).collect());
        Self {
            photos: home.photos(),
            aside: home.path("aside"),
            pictures: &PICTURES,
            kept: BTreeMap::new(),
            doomed: BTreeSet::new(),
            files_made: 0,
        }
    }

    pub fn add_a_file(&mut self, random: &mut Rng) {
        let number = random.usize(..NAMES);
        let path = self.photos.join(any_name_for(number, random)).with_extension("jpg");
        self.put(path, &self.pictures[number], RenameFlags::NOREPLACE);
    }

    pub fn change_a_file(&mut self, random: &mut Rng) {
        let Some(path) = random.choice(self.kept.values()).cloned() else { return self.add_a_file(random) };
        let picture = &self.pictures[number_of_name(&path) + NAMES * random.usize(..2)];
        match random.u8(..5) {
            0 => self.put(path, picture, RenameFlags::EXCHANGE),
            1 => self.put(path, &picture[..random.usize(..picture.len())], RenameFlags::EXCHANGE),
            2 => {
                if fs::rename(path, &self.aside).is_ok() {
                    self.discard_what_is_aside();
                }
            }
            _ => self.add_a_file(random),
        }
    }

    pub fn note_deletion(&mut self, path: &Path) {
        self.kept.remove(&fs::read(path).unwrap_or_default());
        self.doomed.insert(path.into());
    }

    /// Where the pictures were put that are now nowhere under `root`.
    pub fn lost(&self, root: &Path) -> Vec<&PathBuf> {
        let files = WalkDir::new(root).into_iter().flatten();
        let everywhere: BTreeSet<_> = files.filter_map(|file| fs::read(file.path()).ok()).collect();
        self.kept.iter().filter(|(content, _)| !everywhere.contains(*content)).map(|(_, path)| path).collect()
    }

    fn put(&mut self, path: PathBuf, picture: &[u8], how: RenameFlags) {
        if self.doomed.contains(&path) {
            return;
        }
        // Bytes after the end of the JPEG make every file's content its own.
        self.files_made += 1;
        let content = [picture, format!(" {}", self.files_made).as_bytes()].concat();
        fs::write(&self.aside, &content).unwrap();
        if renameat_with(CWD, &self.aside, CWD, &path, how).is_ok() {
            self.kept.insert(content, path);
        }
        self.discard_what_is_aside();
    }

    fn discard_what_is_aside(&mut self) {
        if let Ok(content) = fs::read(&self.aside) {
            self.kept.remove(&content);
            fs::remove_file(&self.aside).unwrap();
        }
    }
}

/// There are few, so that the user's names and the other program's often clash.
pub fn any_name_for(number: usize, random: &mut Rng) -> String {
    format!("{number} {}", random.usize(..6))
}

pub fn number_of_name(path: &Path) -> usize {
    path.file_name().unwrap().to_str().unwrap().split(' ').next().unwrap().parse().unwrap()
}
