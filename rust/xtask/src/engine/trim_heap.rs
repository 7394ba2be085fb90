//! A library of its own, which a drawn soak preloads. Whenever the file that `TRIM_HEAP` names
//! appears, it gives glibc's free pages back to the system, and then deletes the file.

use std::path::PathBuf;
use std::time::Duration;

unsafe extern "C" {
    safe fn malloc_trim(pad: usize) -> i32;
}

// SAFETY: the loader calls each function in this section once, and it needs no arguments.
#[unsafe(link_section = ".init_array")]
#[used]
static START: extern "C" fn() = start;

extern "C" fn start() {
    let Some(request) = std::env::var_os("TRIM_HEAP").map(PathBuf::from) else {
        return;
    };
    std::thread::spawn(move || {
        loop {
            std::thread::sleep(Duration::from_millis(20));
            if request.exists() {
                malloc_trim(0);
                std::fs::remove_file(&request).expect("only this thread deletes it");
            }
        }
    });
}
