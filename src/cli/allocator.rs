//! The program's allocator, which is also the last line of defence against running out of memory.
//!
//! The engines keep within their share, but not everything that a command builds is counted. Where
//! the system refuses memory, Rust would abort. This has the watchdog answer "unknown" instead.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr::null_mut;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering::SeqCst};
use std::time::Duration;

use mimalloc::MiMalloc;

use super::memory::address_space;

/// Blocks up to this size, such as terms, come from mimalloc, which is faster. Larger ones go back to
/// the system when they are freed, so that what one engine gives up is there for the next.
const LARGEST_SMALL_BLOCK: usize = 1 << 12;

/// Under `ulimit -v` there is no room for the arenas that mimalloc reserves.
static HAS_ROOM: LazyLock<bool> = LazyLock::new(|| address_space().is_none());

/// Given back at the first refusal, so that the report can still be written.
const RESERVE: Layout = Layout::new::<[u8; 16 << 20]>();

static HELD_BACK: AtomicPtr<u8> = AtomicPtr::new(null_mut());
static IS_EXHAUSTED: AtomicBool = AtomicBool::new(false);

thread_local! {
    static IS_WATCHDOG: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

/// The global allocator of the program `refine`.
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
fn is_small(size: usize) -> bool {
    size <= LARGEST_SMALL_BLOCK && *HAS_ROOM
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

// SAFETY: every call goes unchanged to the allocator that the size of its block settles. One that
// fails leaves all as it was, so it can be repeated.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        persist(|| match is_small(layout.size()) {
            true => unsafe { MiMalloc.alloc(layout) },
            false => unsafe { System.alloc(layout) },
        })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        persist(|| match is_small(layout.size()) {
            true => unsafe { MiMalloc.alloc_zeroed(layout) },
            false => unsafe { System.alloc_zeroed(layout) },
        })
    }

    #[inline]
    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        match [layout.size(), size].map(is_small) {
            [true, true] => persist(|| unsafe { MiMalloc.realloc(memory, layout, size) }),
            [false, false] => persist(|| unsafe { System.realloc(memory, layout, size) }),
            _ => unsafe {
                let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                if !moved.is_null() {
                    moved.copy_from_nonoverlapping(memory, size.min(layout.size()));
                    self.dealloc(memory, layout);
                }
                moved
            },
        }
    }

    #[inline]
    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        match is_small(layout.size()) {
            true => unsafe { MiMalloc.dealloc(memory, layout) },
            false => unsafe { System.dealloc(memory, layout) },
        }
    }
}
