//! Godot's own release, checked against the sums published with it.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha512};

use crate::{archive, files, process};

pub const RELEASE: &str = "4.6.3-stable";
pub const DOWNLOADS: &str = "https://github.com/godotengine/godot/releases/download";
const SUMS: &str = "SHA512-SUMS.txt";

/// This platform's archive, and the program inside it.
fn names(release: &str) -> Result<(String, String)> {
    let platform = match (OS, ARCH) {
        ("linux", "x86_64") => "linux.x86_64",
        ("linux", "aarch64") => "linux.arm64",
        ("windows", "x86_64") => "win64.exe",
        ("windows", "aarch64") => "windows_arm64.exe",
        ("macos", _) => "macos.universal",
        _ => bail!("Godot has no release for {OS} on {ARCH}"),
    };
    let name = format!("Godot_v{release}_{platform}");
    let program = match OS {
        "macos" => "Godot.app/Contents/MacOS/Godot".to_owned(),
        // Only the console program has a log that can be read.
        _ => name.replace(".exe", "_console.exe"),
    };
    Ok((format!("{name}.zip"), program))
}

pub fn provision(downloads: &str, release: &str, folder: &Path) -> Result<PathBuf> {
    let (zip, program) = names(release)?;
    files::make_once(folder, |_| {
        eprintln!("Downloading Godot {release} into {}", folder.display());
        download(&format!("{downloads}/{release}"), &zip, folder)?;
        ensure!(folder.join(&program).exists(), "{zip} has no {program}");
        Ok(())
    })?;
    Ok(folder.join(program))
}

fn download(address: &str, zip: &str, folder: &Path) -> Result<()> {
    let fetch = |name: &str| -> Result<Vec<u8>> {
        let (url, file) = (format!("{address}/{name}"), folder.join(name));
        let mut curl = Command::new("curl");
        curl.args(["--fail", "--location", "--silent", "--show-error"]);
        process::read(curl.arg("--output").arg(&file).arg(&url)).context(url)?;
        let bytes = files::read(&file)?;
        fs::remove_file(file)?;
        Ok(bytes)
    };

    let sums = String::from_utf8(fetch(SUMS)?)?;
    let published = sums.lines().find_map(|line| line.strip_suffix(zip));
    let published = published.with_context(|| format!("{SUMS} does not list {zip}"))?;
    let bytes = fetch(zip)?;
    ensure!(
        published.trim() == checksum(&bytes),
        "{zip} does not match its published checksum, so it was thrown away"
    );
    archive::unpack(&bytes, folder)
}

fn checksum(bytes: &[u8]) -> String {
    format!("{:x}", Sha512::digest(bytes))
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;

    use super::*;
    use crate::workspace;

    /// Serves each file once, in order, and then stops.
    fn serve(files: Vec<(String, Vec<u8>)>) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://{}", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            for (name, body) in files {
                let mut stream = listener.accept().unwrap().0;
                let lines = BufReader::new(&stream).lines().map(Result::unwrap);
                let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
                let is_known = request[0].starts_with(&format!("GET /{RELEASE}/{name} "));
                let status = if is_known { "200 OK" } else { "404 Not Found" };
                write!(stream, "HTTP/1.0 {status}\r\n\r\n").unwrap();
                let _ = stream.write_all(&body);
            }
        });
        address
    }

    fn provision_from_loopback(name: &str, spoil: fn(&mut Vec<u8>)) -> (PathBuf, Result<PathBuf>) {
        crate::host::require(&[crate::host::CURL]).unwrap();
        let folder = workspace::target().join("tmp").join(name);
        files::empty(&folder).unwrap();
        let (zip, program) = names(RELEASE).unwrap();
        let mut bytes = archive::pack([(program, b"the engine".to_vec())]).unwrap();
        let sums = format!("00  another.zip\n{}  {zip}\n", checksum(&bytes));
        spoil(&mut bytes);
        let server = serve(vec![(SUMS.to_owned(), sums.into()), (zip, bytes)]);
        let result = provision(&server, RELEASE, &folder);
        if let Ok(program) = &result {
            // The server has gone, so this can only come from the cache.
            assert_eq!(&provision(&server, RELEASE, &folder).unwrap(), program);
        }
        (folder, result)
    }

    #[test]
    fn a_release_is_downloaded_once() {
        let program = provision_from_loopback("good", |_| {}).1.unwrap();
        assert_eq!(files::read_text(&program).unwrap(), "the engine");
    }

    #[test]
    fn a_bad_checksum_is_refused_and_nothing_is_kept() {
        let (folder, result) = provision_from_loopback("bad", |bytes| bytes[12] ^= 1);
        assert!(result.unwrap_err().to_string().contains("checksum"));
        assert!(files::list(&folder).unwrap().is_empty());
    }
}
