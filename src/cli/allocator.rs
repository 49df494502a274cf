//! The last line of defence against running out of memory, as under `ulimit -v`.
//!
//! The engines keep within their share, but not everything that a command builds is counted. Where
//! the system refuses memory, Rust would abort. This has the watchdog answer "unknown" instead.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering::SeqCst};
use std::time::Duration;

/// Given back at the first refusal, so that the report can still be written.
const RESERVE: Layout = Layout::new::<[u8; 16 << 20]>();

static HELD_BACK: AtomicPtr<u8> = AtomicPtr::new(null_mut());
static IS_EXHAUSTED: AtomicBool = AtomicBool::new(false);

thread_local! {
    static IS_WATCHDOG: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

/// The system's allocator, but for what happens when that refuses.
pub struct Allocator;

/// Promises that this thread looks at [`is_exhausted`] from now on, and then ends the process.
pub fn watch() {
    IS_WATCHDOG.set(true);
    if HELD_BACK.load(SeqCst).is_null() {
        // SAFETY: the layout is not empty.
        HELD_BACK.store(unsafe { System.alloc(RESERVE) }, SeqCst);
    }
}

pub fn is_exhausted() -> bool {
    IS_EXHAUSTED.load(SeqCst)
}

#[inline]
fn persist(allocate: impl Fn() -> *mut u8) -> *mut u8 {
    let memory = allocate();
    if memory.is_null() { after_refusal(&allocate) } else { memory }
}

#[cold]
fn after_refusal(allocate: &dyn Fn() -> *mut u8) -> *mut u8 {
    let reserve = HELD_BACK.swap(null_mut(), SeqCst);
    if !reserve.is_null() {
        IS_EXHAUSTED.store(true, SeqCst);
        // SAFETY: `watch` allocated it with this layout, and the swap gave it to this call alone.
        unsafe { System.dealloc(reserve, RESERVE) };
    }
    loop {
        let memory = allocate();
        if !memory.is_null() || !is_exhausted() || IS_WATCHDOG.get() {
            return memory;
        }
        std::thread::sleep(Duration::from_millis(20));
    }
}

// SAFETY: every call goes to the system's allocator unchanged. One that fails leaves all as it was,
// so it can be repeated.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        persist(|| unsafe { System.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        persist(|| unsafe { System.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        persist(|| unsafe { System.realloc(memory, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        unsafe { System.dealloc(memory, layout) }
    }
}
