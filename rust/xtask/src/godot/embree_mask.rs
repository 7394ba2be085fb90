//! A library of its own, which is linked into our copy of Debian's Godot. That build hands the
//! system's Embree a ray mask aligned to 16 bytes where AVX needs 64, and crashes with any occluder.

use std::ffi::{c_char, c_void};
use std::sync::LazyLock;

type Pointer = *mut c_void;
type Intersect = unsafe extern "C" fn(*const Mask, Pointer, Pointer, Pointer);

#[repr(C, align(64))]
struct Mask([i32; 16]);

const RTLD_NEXT: isize = -1;

unsafe extern "C" {
    fn dlsym(library: isize, name: *const c_char) -> Option<Intersect>;
}

/// # Safety
///
/// As for Embree's function, but `valid` need not be aligned for AVX.
#[unsafe(no_mangle)]
unsafe extern "C" fn rtcIntersect16(
    valid: *const [i32; 16],
    scene: Pointer,
    rays: Pointer,
    arguments: Pointer,
) {
    static EMBREE: LazyLock<Intersect> = LazyLock::new(|| {
        // SAFETY: the name ends in a zero, and Embree 4 gives the function this signature.
        unsafe { dlsym(RTLD_NEXT, c"rtcIntersect16".as_ptr()) }.expect("Embree is loaded")
    });
    // SAFETY: the caller's arguments go on, with a copy of its mask.
    unsafe { EMBREE(&Mask(*valid), scene, rays, arguments) }
}
