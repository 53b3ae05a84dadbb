//! Locks between the windows on one machine.

use std::fs::File;
use std::io;

/// On a file or a folder. It ends with the process, and leaves nothing behind.
pub struct Lock(File);

impl Lock {
    pub fn wait_for(file: File) -> io::Result<Self> {
        file.lock().map(|()| Self(file))
    }

    pub fn if_free(file: File) -> Option<Self> {
        file.try_lock().ok().map(|()| Self(file))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough while a child process that is being started holds a copy.
        self.0.unlock().ok();
    }
}
