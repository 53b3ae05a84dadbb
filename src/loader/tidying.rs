//! When to return spare memory to the system: in a lull, and seldom, since the next loads pay to get it back.

use std::time::{Duration, Instant};

const LULL: Duration = Duration::from_millis(500);
const LEAST_INTERVAL: Duration = Duration::from_secs(10);

pub struct Tidying {
    /// When work last ended, if any has since the last time.
    worked: Option<Instant>,
    last: Instant,
}

impl Tidying {
    pub fn new(now: Instant) -> Self {
        Self { worked: None, last: now }
    }

    pub fn note_work(&mut self, now: Instant) {
        self.worked = Some(now);
    }

    pub fn due(&self) -> Option<Instant> {
        Some((self.worked? + LULL).max(self.last + LEAST_INTERVAL))
    }

    /// True once, when it is due.
    pub fn take(&mut self, now: Instant) -> bool {
        let is_due = self.due().is_some_and(|due| due <= now);
        if is_due {
            *self = Self::new(now);
        }
        is_due
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_waits_for_a_lull_and_then_sleeps_until_there_is_more_work() {
        let start = Instant::now();
        let (mut tidying, late) = (Tidying::new(start), start + LEAST_INTERVAL * 2);
        tidying.note_work(start);
        assert!(!tidying.take(start + LULL));
        tidying.note_work(late);
        assert!(!tidying.take(late) && tidying.take(late + LULL));
        assert_eq!(tidying.due(), None);
    }
}
