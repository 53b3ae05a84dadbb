//! The culler, on real files.
#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used)]

mod card;
mod files;
mod folders;
mod kills;
mod marks;
mod shoot;
mod speed;
mod storage;
