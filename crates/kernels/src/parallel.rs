//! Data parallelism on rayon's pool, with a sequential fallback when the `threads` feature is off.

#[cfg(feature = "threads")]
use rayon::prelude::*;

/// The rows in one task of a row-wise kernel: enough to amortize the scheduling cost.
pub(crate) const ROWS_PER_TASK: usize = 64;

/// The values in one task of an elementwise kernel.
pub(crate) const VALUES_PER_TASK: usize = 32_768;

/// Returns the number of threads in the pool, or 1 without the `threads` feature.
#[inline]
pub fn get_thread_count() -> usize {
    #[cfg(feature = "threads")]
    return rayon::current_num_threads();
    #[cfg(not(feature = "threads"))]
    1
}

/// Applies `transform` to `items` in parallel, one item per task, and returns the results in order.
pub fn map<T: Sync, U: Send>(items: &[T], transform: impl Fn(&T) -> U + Sync + Send) -> Vec<U> {
    #[cfg(feature = "threads")]
    if items.len() > 1 && get_thread_count() > 1 {
        return items.par_iter().with_max_len(1).map(transform).collect();
    }
    items.iter().map(transform).collect()
}

/// Runs `operation` inside the pool, where the kernels parallelize even a single sentence.
pub fn run_in_pool<T: Send>(operation: impl FnOnce() -> T + Send) -> T {
    #[cfg(feature = "threads")]
    if get_thread_count() > 1 {
        return rayon::scope(|_| operation());
    }
    operation()
}

/// Returns the number of threads available to a kernel that is called from the current thread.
///
/// It is 1 outside the pool: entering the pool for each operation costs more than it saves, so callers wrap a
/// whole forward pass in [`run_in_pool`].
pub(crate) fn get_available_parallelism() -> usize {
    #[cfg(feature = "threads")]
    if rayon::current_thread_index().is_some() {
        return rayon::current_num_threads();
    }
    1
}

/// Runs `operation` on every task: in parallel inside the pool, and sequentially outside it.
pub(crate) fn parallel_for_each<T: Send>(
    tasks: impl Iterator<Item = T>,
    operation: impl Fn(T) + Sync + Send,
) {
    #[cfg(feature = "threads")]
    if get_available_parallelism() > 1 {
        return tasks.collect::<Vec<_>>().into_par_iter().for_each(operation);
    }
    tasks.for_each(operation);
}

/// A pointer to an output buffer, of which each task writes a disjoint range.
#[derive(Clone, Copy)]
pub(crate) struct SharedPointer<T>(*mut T);

// SAFETY: a `SharedPointer` only exposes raw pointers, and callers write disjoint ranges.
unsafe impl<T: Send> Send for SharedPointer<T> {}
// SAFETY: as above.
unsafe impl<T: Send> Sync for SharedPointer<T> {}

impl<T> SharedPointer<T> {
    pub(crate) fn new(start: *mut T) -> Self {
        Self(start)
    }

    pub(crate) fn add(self, index: usize) -> *mut T {
        self.0.wrapping_add(index)
    }
}
