fn main() {
    // For `platform/thread_keys.rs`.
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        println!("cargo::rustc-link-arg=-Wl,--wrap=pthread_key_create");
        println!("cargo::rustc-link-arg=-Wl,--wrap=pthread_key_delete");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
