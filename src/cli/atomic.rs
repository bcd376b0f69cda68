//! Writes a file whole or not at all, so that an error or an interrupt never loses what it held.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::diagnostic::Diagnostic;
use crate::session::reason;

/// Creates the file at `path` with its folders, or replaces it. It keeps its permissions, and a link stays a link.
pub fn write(path: &Path, contents: &str) -> Result<(), Diagnostic> {
    swap_in(path, contents).map_err(|error| cannot_write(path, &reason(&error)))
}

/// As [`write()`], unless the file no longer holds `read`, the text that `contents` was made from.
pub fn rewrite(path: &Path, read: &str, contents: &str) -> Result<(), Diagnostic> {
    if fs::read(path).map_err(|error| cannot_write(path, &reason(&error)))? != read.as_bytes() {
        return Err(cannot_write(path, "it has changed since it was read"));
    }
    write(path, contents)
}

/// Refuses to put `what` in place of a file of another kind: a slip such as `-o design.md` must not cost the user a file.
pub fn spare_other_kinds(path: &Path, what: &str, endings: &[&str]) -> Result<(), Diagnostic> {
    let is_its_kind = path.extension().is_some_and(|end| endings.iter().any(|ending| end.eq_ignore_ascii_case(ending)));
    if is_its_kind || !path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0) {
        return Ok(());
    }
    Err(Diagnostic {
        hint: Some(format!("give a name that ends in `.{}`", endings[0])),
        ..Diagnostic::error(format!("`{}` exists, and {what} would overwrite it", path.display()))
    })
}

fn swap_in(path: &Path, contents: &str) -> io::Result<()> {
    // A new file has nothing to lose, and a device or a pipe must not be replaced.
    if !path.is_file() {
        fs::create_dir_all(path.parent().unwrap_or(Path::new("")))?;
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
