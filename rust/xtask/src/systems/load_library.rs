//! A Windows program of its own, which loads the DLL, calls its entry and unloads it, twice.

use std::env;
use std::ffi::{CStr, CString, c_char, c_void};
use std::io::Error;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc;
use std::{ptr, thread};

type Pointer = *mut c_void;
type Lookup = unsafe extern "C" fn(*const c_char) -> Pointer;
type Entry = unsafe extern "C" fn(Lookup, Pointer, &mut [usize; 4]) -> u8;

unsafe extern "system" {
    fn LoadLibraryA(path: *const c_char) -> Pointer;
    fn GetProcAddress(library: Pointer, name: *const c_char) -> Option<Entry>;
    fn FreeLibrary(library: Pointer) -> i32;
}

static LOOKUPS: AtomicU32 = AtomicU32::new(0);

/// An engine with no functions. The binding panics at that, and must catch its panic.
unsafe extern "C" fn look_up(name: *const c_char) -> Pointer {
    LOOKUPS.fetch_add(1, Ordering::Relaxed);
    // SAFETY: the library passes a name that ends in a zero.
    println!("It asks for {:?}", unsafe { CStr::from_ptr(name) });
    ptr::null_mut()
}

fn main() {
    let path = CString::new(env::args().nth(1).expect("a path")).unwrap();
    for _ in 0..2 {
        // SAFETY: the path ends in a zero.
        let library = unsafe { LoadLibraryA(path.as_ptr()) };
        assert!(!library.is_null(), "{}", Error::last_os_error());
        // SAFETY: the library is loaded, and its entry has the signature that Godot calls.
        let entry = unsafe { GetProcAddress(library, c"gdext_rust_init".as_ptr()) }.unwrap();
        // Like the engine's threads, this one outlives the library that it has called.
        let ((results, result), (end, ending)) = (mpsc::channel(), mpsc::channel::<()>());
        let caller = thread::spawn(move || {
            // SAFETY: the array is as large as the structure that the entry fills.
            let started = unsafe { entry(look_up, ptr::null_mut(), &mut [0; 4]) };
            results.send(started).unwrap();
            ending.recv().unwrap_err();
        });
        assert_eq!(result.recv(), Ok(0), "it declines to start");
        assert!(LOOKUPS.swap(0, Ordering::Relaxed) > 0, "its code has run");
        // SAFETY: nothing of the library is running.
        assert_ne!(unsafe { FreeLibrary(library) }, 0);
        drop(end);
        caller.join().unwrap();
    }
    println!("The library works.");
}
