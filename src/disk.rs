//! Files from the disk, and scripts from bytes.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::session::Files;
use crate::source::{Place, Source};

/// Reads files, and remembers which were asked for, so that `--watch` can watch them.
#[derive(Debug, Default)]
pub struct Disk {
    asked: Mutex<BTreeSet<PathBuf>>,
}

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.note(path);
        let file = File::open(path)?;
        if file.metadata()?.len() > limits::BYTES as u64 {
            return Err(too_large());
        }
        read_within_limit(file)
    }
}

impl Disk {
    /// A script or a Markdown file. Its text is the file's, byte for byte.
    pub fn source(&self, path: &Path) -> Result<Arc<Source>, Diagnostic> {
        decode(&path.to_string_lossy(), self.read(path))
    }

    /// Counts a file, or a folder that was searched, among those that a run depends on.
    pub fn note(&self, path: &Path) {
        self.asked.lock().unwrap_or_else(PoisonError::into_inner).insert(path.into());
    }

    /// What has been asked for since the last call, whether or not it could be read.
    pub fn take_asked(&self) -> BTreeSet<PathBuf> {
        std::mem::take(&mut self.asked.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// All of standard input, as a script.
pub fn standard_input() -> Result<Arc<Source>, Diagnostic> {
    decode("<stdin>", read_within_limit(io::stdin().lock()))
}

/// A script from the outcome of reading the file called `name`.
pub fn decode(name: &str, bytes: io::Result<Vec<u8>>) -> Result<Arc<Source>, Diagnostic> {
    let bytes = bytes.map_err(|error| Diagnostic::error(format!("cannot read `{name}`: {}", reason(&error))))?;
    String::from_utf8(bytes).map(|text| Source::new(name, text)).map_err(|error| {
        let at = error.utf8_error().valid_up_to();
        let source = Source::new(name, String::from_utf8_lossy(error.as_bytes()));
        Diagnostic {
            place: Some(Place { source, range: at..at + char::REPLACEMENT_CHARACTER.len_utf8() }),
            hint: Some("save the file as UTF-8".into()),
            ..Diagnostic::error("this is not UTF-8 text")
        }
    })
}

/// Why a file could not be read or written, without the system's error number.
pub fn reason(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => "there is no such file or folder".into(),
        io::ErrorKind::IsADirectory => "it is a folder".into(),
        kind if error.raw_os_error().is_some() && kind == io::ErrorKind::PermissionDenied => kind.to_string(),
        _ => error.to_string(),
    }
}

/// A pipe or a device has no length to look at first.
fn read_within_limit(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(limits::BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limits::BYTES { Err(too_large()) } else { Ok(bytes) }
}

fn too_large() -> io::Error {
    io::Error::new(io::ErrorKind::FileTooLarge, format!("it is over the limit of {} MiB", limits::BYTES >> 20))
}
