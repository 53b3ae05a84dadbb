//! What passes between the UI thread and the coordinator.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crossbeam_channel::Sender;

use super::{Metric, Statistics};
use crate::base::{FileId, LoadError};
use crate::cache::memory::Picture;
use crate::pipeline::Probe;
use crate::schedule::{RequestId, Want};

pub enum Message {
    Demand(Vec<Want>),
    Forget(Arc<Path>),
    SuitMonitor([i32; 2]),
    Discard(Vec<Arc<Picture>>),
    Record(Metric, Duration),
    Statistics(Sender<Statistics>),
}

pub enum Event {
    Ended {
        request: RequestId,
        want: Want,
        outcome: Outcome,
    },
    /// No later event is about the version of the file that was to be forgotten.
    Forgotten(Arc<Path>),
    /// All pictures so far are for another display, and every request has been cancelled.
    Recoloured,
    Stalled(Option<PathBuf>),
    Problem(String),
}

#[derive(Clone)]
pub enum Outcome {
    Loaded {
        id: FileId,
        probe: Option<Arc<Probe>>,
        picture: Arc<Picture>,
        took: Duration,
    },
    /// The file is not the one that was cached.
    Replaced,
    Nothing,
    Failed(LoadError),
}
