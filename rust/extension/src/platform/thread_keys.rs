//! Lets the engine's threads end after the editor has reloaded the library.
//!
//! On Linux, Rust leaves a destructor under a pthread key in each thread that calls it. Once the
//! library is unloaded, that thread would crash as it ends, so the keys are deleted with the code.
//!
//! Rust deletes some keys itself: key 0, and one that loses a race between two threads. Their
//! numbers may then go to another library. So the linker sends this library's calls of both
//! functions here, as `build.rs` asks, and the list holds just the keys that are its own.

use std::ffi::{c_int, c_void};
use std::sync::{Mutex, MutexGuard, PoisonError};

use libc::pthread_key_t;

type Destructor = Option<unsafe extern "C" fn(*mut c_void)>;

static KEYS: Mutex<Vec<pthread_key_t>> = Mutex::new(Vec::new());

fn keys() -> MutexGuard<'static, Vec<pthread_key_t>> {
    KEYS.lock().unwrap_or_else(PoisonError::into_inner)
}

unsafe extern "C" {
    fn __real_pthread_key_create(key: *mut pthread_key_t, destructor: Destructor) -> c_int;
    fn __real_pthread_key_delete(key: pthread_key_t) -> c_int;
}

/// # Safety
///
/// As for `pthread_key_create`: `key` can be written to.
#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_pthread_key_create(
    key: *mut pthread_key_t,
    destructor: Destructor,
) -> c_int {
    // SAFETY: the caller's arguments go on unchanged.
    let error = unsafe { __real_pthread_key_create(key, destructor) };
    if error == 0 {
        // SAFETY: the call has succeeded, so it has written the key.
        keys().push(unsafe { *key });
    }
    error
}

#[unsafe(no_mangle)]
extern "C" fn __wrap_pthread_key_delete(key: pthread_key_t) -> c_int {
    let mut keys = keys();
    let Some(index) = keys.iter().position(|&it| it == key) else {
        return libc::EINVAL;
    };
    // SAFETY: a listed key was made by this library and has not been deleted since.
    unsafe { __real_pthread_key_delete(keys.swap_remove(index)) }
}

// SAFETY: the loader calls each entry of this section as a C function with no arguments.
#[used]
#[unsafe(link_section = ".fini_array")]
static ON_UNLOAD: extern "C" fn() = delete_keys;

extern "C" fn delete_keys() {
    for key in std::mem::take(&mut *keys()) {
        // SAFETY: a listed key was made by this library and has not been deleted since.
        unsafe { __real_pthread_key_delete(key) };
    }
}
