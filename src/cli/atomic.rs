//! Writes a file whole or not at all, so that an error or an interrupt never loses what it held.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::diagnostic::Diagnostic;
use crate::session::reason;

/// Creates or replaces the file at `path`. It keeps its permissions, and a symbolic link stays one.
pub fn write(path: &Path, contents: &str) -> Result<(), Diagnostic> {
    swap_in(path, contents).map_err(|error| cannot_write(path, &reason(&error)))
}

/// As [`write`], unless the file no longer holds `read`, the text that `contents` was made from.
pub fn rewrite(path: &Path, read: &str, contents: &str) -> Result<(), Diagnostic> {
    if fs::read(path).map_err(|error| cannot_write(path, &reason(&error)))? != read.as_bytes() {
        return Err(cannot_write(path, "it has changed since it was read"));
    }
    write(path, contents)
}

fn swap_in(path: &Path, contents: &str) -> io::Result<()> {
    // A new file has nothing to lose, and a device or a pipe must not be replaced.
    if !path.is_file() {
        return fs::write(path, contents);
    }
    let target = fs::canonicalize(path)?;
    let permissions = fs::metadata(&target)?.permissions();
    if permissions.readonly() {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
    }
    let mut draft = NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
    draft.write_all(contents.as_bytes())?;
    draft.as_file().set_permissions(permissions)?;
    draft.as_file().sync_all()?;
    draft.persist(target)?;
    Ok(())
}

fn cannot_write(path: &Path, cause: &str) -> Diagnostic {
    Diagnostic::error(format!("cannot write `{}`: {cause}", path.display()))
}
