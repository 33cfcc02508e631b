//! Keeps background work from slowing recommendations.

/// Lowers the priority of this thread, and of those it starts, to about a quarter of a busy core.
/// Only Linux keeps a priority for each thread.
pub fn lower() {
    #[cfg(target_os = "linux")]
    // SAFETY: `nice` takes no pointer, and its failure is harmless.
    unsafe {
        libc::nice(5);
    }
}

/// Runs `work` on threads of its own at a low priority, so that the parallel steps of a
/// recommendation never queue behind its own.
pub fn in_background<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    match rayon::ThreadPoolBuilder::new().start_handler(|_| lower()).build() {
        Ok(pool) => pool.install(work),
        Err(_) => work(),
    }
}
