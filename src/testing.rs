//! Support that tests of several modules share.

use std::path::{Path, PathBuf};
use std::process::Command;

/// A file or folder of the public corpus, or `None` with a notice where the corpus is absent.
pub fn corpus(relative: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/corpus").join(relative);
    if !path.exists() {
        eprintln!("skipped: the public test file {} is absent", path.display());
    }
    path.exists().then_some(path)
}

/// Property tests are seeded, so that a failure repeats.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1896);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

/// What ExifTool reads of each file, less its name, or `None` with a notice where ExifTool is absent.
pub fn exiftool(arguments: &[&str], files: &[PathBuf]) -> Option<Vec<serde_json::Value>> {
    let output = Command::new("exiftool").args(["-json", "-n"]).args(arguments).args(files).output();
    let output = output.inspect_err(|_| eprintln!("skipped: ExifTool is absent")).ok()?;
    let mut read: Vec<serde_json::Value> = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(read.len(), files.len());
    read.iter_mut().for_each(|tags| drop(tags["SourceFile"].take()));
    Some(read)
}
