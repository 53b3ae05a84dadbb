//! How a loader is set up.

use std::sync::Arc;

use super::display::DisplayProfile;
use crate::base::{Cancel, LoadResult};
use crate::cache::disk::DiskCache;
use crate::cache::memory;
use crate::pipeline::Pipeline;
use crate::platform::process;
use crate::schedule::{Limits, Task};

/// Runs on the worker before each stage. Tests make stages slow, fail, hang or panic with it.
pub type Interceptor = Arc<dyn Fn(&Task, &Cancel) -> LoadResult<()> + Send + Sync>;

pub struct Options {
    pub limits: Limits,
    /// Reads at once on each device. `None` suits them to the device.
    pub streams: Option<usize>,
    pub cache_bytes: u64,
    pub pipeline: Pipeline,
    pub thumbnails: DiskCache,
    pub display_profile: DisplayProfile,
    pub interceptor: Option<Interceptor>,
}

impl Default for Options {
    /// Sized for this machine, for an sRGB display, and with no thumbnails on disk.
    fn default() -> Self {
        let memory = (process::total_memory() / 16).min(512 << 20);
        Self {
            limits: Limits { cores: process::cores().min(16), readers: 64, memory },
            streams: None,
            cache_bytes: memory::DEFAULT_MEGABYTES << 20,
            pipeline: Pipeline::new(),
            thumbnails: DiskCache::new(None, None, 0),
            display_profile: Box::new(|_| Ok(None)),
            interceptor: None,
        }
    }
}
