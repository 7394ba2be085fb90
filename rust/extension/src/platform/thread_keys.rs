//! Lets the engine's threads end after the editor has reloaded the library.
//!
//! On Linux, Rust leaves a destructor under a pthread key in each thread that calls it. Once the
//! library is unloaded, that thread would crash as it ends, so the keys are deleted with the code.

use std::ffi::{c_int, c_void};
use std::sync::{Mutex, PoisonError};

use libc::pthread_key_t;

type Destructor = Option<unsafe extern "C" fn(*mut c_void)>;

static KEYS: Mutex<Vec<pthread_key_t>> = Mutex::new(Vec::new());

unsafe extern "C" {
    fn __real_pthread_key_create(key: *mut pthread_key_t, destructor: Destructor) -> c_int;
}

/// The linker sends this library's own calls here, as `build.rs` asks.
#[unsafe(no_mangle)]
extern "C" fn __wrap_pthread_key_create(key: &mut pthread_key_t, destructor: Destructor) -> c_int {
    // SAFETY: the caller's arguments go on unchanged.
    let error = unsafe { __real_pthread_key_create(key, destructor) };
    // Rust gives key 0 back at once, and it may then become another library's.
    if error == 0 && *key != 0 {
        let mut keys = KEYS.lock().unwrap_or_else(PoisonError::into_inner);
        keys.push(*key);
    }
    error
}

#[used]
#[unsafe(link_section = ".fini_array")]
static ON_UNLOAD: extern "C" fn() = delete_keys;

extern "C" fn delete_keys() {
    for key in std::mem::take(&mut *KEYS.lock().unwrap_or_else(PoisonError::into_inner)) {
        // SAFETY: the key is this library's, and none of its code runs after this.
        unsafe { libc::pthread_key_delete(key) };
    }
}
