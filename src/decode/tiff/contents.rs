//! Which of a file's directories are its pages.

use std::collections::HashSet;

use crate::base::{Input, LoadResult};
use crate::decode::directory::{Directory, cut_off, tag};

const MOST_DIRECTORIES: usize = 10_000;
const MOST_REDUCTIONS: usize = 32;
/// Bits of the subfile type.
const REDUCED: u64 = 1;
const MASK: u64 = 4;

pub struct Contents {
    pub pages: Vec<Directory>,
    /// Smaller copies of the first page.
    pub reductions: Vec<Directory>,
}

impl Contents {
    pub fn read(input: &Input) -> LoadResult<Self> {
        let first = Directory::first(input, 0)?;
        if !first.is_whole {
            return Err(cut_off());
        }
        let (mut pages, mut reductions) = (Vec::new(), Vec::new());
        let (mut next, mut seen, mut bytes) = (Some(first), HashSet::new(), 0);
        while let Some(directory) = next.take() {
            // Directories can form a ring, or overlap to seem far larger than the file.
            bytes += directory.entries.iter().map(|entry| 8 + entry.value.len() as u64).sum::<u64>();
            if !seen.insert(directory.next) || bytes / 2 > input.size() {
                break;
            }
            if directory.next != 0 && seen.len() < MOST_DIRECTORIES {
                next = Some(directory.following()?).filter(|next| next.is_whole);
            }
            match directory.number(tag::SUBFILE_TYPE).unwrap_or(0) & (REDUCED | MASK) {
                0 if directory.entry(tag::WIDTH).is_some() => pages.push(directory),
                REDUCED if pages.len() <= 1 && reductions.len() < MOST_REDUCTIONS => {
                    reductions.push(directory)
                }
                _ => {}
            }
        }
        if pages.is_empty() && !reductions.is_empty() {
            pages.push(reductions.remove(0));
        }
        Ok(Self { pages, reductions })
    }
}
