//! A retry delay that concurrent requests share, because an overloaded server is overloaded for all of them.

use std::sync::{Condvar, Mutex, MutexGuard};
use std::time::{Duration, Instant};

const POISON_MESSAGE: &str = "no thread panics while it holds the lock";

pub(super) struct SharedBackoff {
    /// The earliest time at which a request may be sent, or `None` after cancellation.
    resume_time: Mutex<Option<Instant>>,
    cancellation_signal: Condvar,
}

impl SharedBackoff {
    pub(super) fn new() -> Self {
        Self { resume_time: Mutex::new(Some(Instant::now())), cancellation_signal: Condvar::new() }
    }

    /// Blocks all requests for at least `delay` from now.
    pub(super) fn delay_requests(&self, delay: Duration) {
        if let Some(resume_time) = &mut *self.lock_resume_time() {
            *resume_time = (Instant::now() + delay).max(*resume_time);
        }
    }

    /// Wakes the waiting threads, and makes every later wait return `false`.
    pub(super) fn cancel_requests(&self) {
        *self.lock_resume_time() = None;
        self.cancellation_signal.notify_all();
    }

    /// Blocks until a request may be sent. Returns `false` if the requests were canceled.
    pub(super) fn wait_until_ready(&self) -> bool {
        let mut resume_time = self.lock_resume_time();
        while let Some(timeout) = resume_time.and_then(|time| time.checked_duration_since(Instant::now())) {
            resume_time =
                self.cancellation_signal.wait_timeout(resume_time, timeout).expect(POISON_MESSAGE).0;
        }
        resume_time.is_some()
    }

    fn lock_resume_time(&self) -> MutexGuard<'_, Option<Instant>> {
        self.resume_time.lock().expect(POISON_MESSAGE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shorter_delay_does_not_override_longer_delay() {
        let (backoff, start_time) = (SharedBackoff::new(), Instant::now());
        let delay = Duration::from_millis(30);
        backoff.delay_requests(delay);
        backoff.delay_requests(Duration::ZERO);
        assert!(backoff.wait_until_ready());
        assert!(start_time.elapsed() >= delay);
    }

    #[test]
    fn cancellation_unblocks_waiting_thread() {
        let backoff = SharedBackoff::new();
        backoff.delay_requests(Duration::from_secs(3600));
        std::thread::scope(|scope| {
            let handle = scope.spawn(|| backoff.wait_until_ready());
            backoff.cancel_requests();
            assert!(!handle.join().unwrap());
        });
    }
}
