//! The global allocator. Tensors of several megabytes are allocated and freed constantly, and glibc's allocator
//! would return each one to the operating system.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Stops mimalloc from returning freed memory to the operating system.
///
/// Each training step reuses the previous step's memory, and page faults would take up to a sixth of its time.
#[expect(unsafe_code, reason = "mimalloc has no safe interface to its options")]
pub fn disable_memory_purging() {
    const NO_PURGE: std::ffi::c_long = -1;
    // SAFETY: the call stores an integer, and all other threads are still idle.
    unsafe { libmimalloc_sys::mi_option_set_default(libmimalloc_sys::mi_option_purge_delay, NO_PURGE) }
}
