//! A last chance to save, for when a library ends the process. Xlib does that when the display is lost.
#![cfg_attr(target_os = "linux", expect(unsafe_code, reason = "only C's own hook sees C's `exit`"))]

use parking_lot::Mutex;

static RESCUE: Mutex<Option<Box<dyn FnOnce() + Send>>> = Mutex::new(None);

/// Runs `work`. Should the process exit in the middle of it, `rescue` runs first.
pub fn guarded<T>(rescue: impl FnOnce() + Send + 'static, work: impl FnOnce() -> T) -> T {
    *RESCUE.lock() = Some(Box::new(rescue));
    #[cfg(target_os = "linux")]
    {
        extern "C" fn run_rescue() {
            if let Some(rescue) = RESCUE.lock().take() {
                rescue();
            }
        }
        // SAFETY: the function stays valid for as long as the process lives.
        unsafe { libc::atexit(run_rescue) };
    }
    let result = work();
    RESCUE.lock().take();
    result
}
