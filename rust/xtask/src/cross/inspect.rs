//! What a loader would refuse, read from a library's headers: this machine cannot load them all.

use std::path::Path;

use anyhow::{Result, ensure};

use super::toolchain::{GLIBC, System, Toolchain};
use crate::process;

const ENTRY: &str = "gdext_rust_init";
/// The starts of the names of libraries that come with each system.
const LINUX: [&str; 5] = ["libc.", "libm.", "libdl.", "libpthread.", "ld-linux"];
const WINDOWS: [&str; 5] = [
    "api-ms-win-core-",
    "bcryptprimitives.",
    "kernel32.",
    "msvcrt.",
    "ntdll.",
];
const MACOS: [&str; 2] = ["/usr/lib/libsystem.", "@rpath/libwandering_terrain."];

pub fn check(toolchain: &Toolchain, system: System, library: &Path) -> Result<()> {
    let mut objdump = toolchain.llvm("objdump");
    objdump.arg(library).arg("--private-headers");
    objdump.args(match system {
        System::Linux => ["--dynamic-syms"].as_slice(),
        System::Windows => &[],
        System::MacOs => &["--macho", "--exports-trie"],
    });
    judge(system, &process::read(&mut objdump)?)
}

fn judge(system: System, headers: &str) -> Result<()> {
    let words: Vec<&str> = headers.split_whitespace().collect();
    let after = |key: &'static str| {
        let pairs = words.windows(2).filter(move |pair| pair[0] == key);
        pairs.map(|pair| pair[1])
    };
    let exports_entry = words.iter().any(|word| word.ends_with(ENTRY));
    ensure!(exports_entry, "it does not export {ENTRY}");
    let (key, known) = match system {
        System::Linux => ("NEEDED", LINUX.as_slice()),
        System::Windows => ("Name:", WINDOWS.as_slice()),
        System::MacOs => ("name", MACOS.as_slice()),
    };
    ensure!(after(key).next().is_some(), "its headers cannot be read");
    for name in after(key).map(str::to_lowercase) {
        let is_known = known.iter().any(|start| name.starts_with(start));
        ensure!(is_known, "it needs {name}, which a system may lack");
    }
    for version in words.iter().filter_map(|word| word.strip_prefix("GLIBC_")) {
        let numbers = version.split('.').map(|it| it.parse().unwrap_or(u32::MAX));
        ensure!(numbers.le(GLIBC), "it needs glibc {version}");
    }
    if system == System::MacOs {
        ensure!(words.contains(&"LC_CODE_SIGNATURE"), "it is not signed");
        let offset = after("stroff").next().and_then(|it| it.parse::<u64>().ok());
        ensure!(
            offset.is_some_and(|offset| offset % 8 == 0),
            "its string table is not aligned to 8 bytes, which macOS 27 demands"
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_loader_would_refuse_is_named() {
        let linux = "NEEDED libc.so.6\n0x09691a75 0x00 02 GLIBC_2.3.4\nGLIBC_2.28 gdext_rust_init";
        let windows = "DLL Name: KERNEL32.dll\n1 0x1000 gdext_rust_init";
        let mac = "stroff 4096\nname /usr/lib/libSystem.B.dylib (offset 24)\n\
                   cmd LC_CODE_SIGNATURE\n0x4000 _gdext_rust_init";
        for (system, good, old, new, complaint) in [
            (System::Linux, linux, "2.28", "2.35", "glibc 2.35"),
            (System::Linux, linux, "libc.", "libgcc_s.", "libgcc_s"),
            (System::Linux, linux, "NEEDED", "", "cannot be read"),
            (System::Windows, windows, "KERNEL32", "libgcc", "libgcc"),
            (System::Windows, windows, "_init", "", "does not export"),
            (System::MacOs, mac, "4096", "4100", "macOS 27"),
            (System::MacOs, mac, "LC_CODE", "", "not signed"),
        ] {
            judge(system, good).unwrap();
            let error = judge(system, &good.replace(old, new)).unwrap_err();
            assert!(error.to_string().contains(complaint), "{error}");
        }
    }
}
