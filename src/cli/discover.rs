//! Finds the scripts that a command's paths stand for.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use super::disk::Disk;
use crate::diagnostic::Diagnostic;
use crate::markdown;

/// Each file named, and the `.combat` and Markdown files under each folder, once each.
///
/// No path at all means the current folder. A folder's files come in order of name, less those
/// that are hidden or that a `.gitignore` names.
pub fn scripts(paths: &[PathBuf], disk: &Disk) -> Result<Vec<PathBuf>, Diagnostic> {
    let here = [PathBuf::from(".")];
    let mut found = Vec::new();
    for path in if paths.is_empty() { &here } else { paths } {
        if path.is_dir() {
            search(path, disk, &mut found)?;
        } else {
            found.push(path.clone());
        }
    }
    let mut seen = HashSet::new();
    found.retain(|path| seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())));
    Ok(found)
}

/// Whether a search of a folder takes a file of this name.
pub fn is_script(path: &Path) -> bool {
    markdown::is_markdown(path) || path.extension().is_some_and(|end| end.eq_ignore_ascii_case("combat"))
}

fn search(folder: &Path, disk: &Disk, found: &mut Vec<PathBuf>) -> Result<(), Diagnostic> {
    // A user's own ignore list is left out, so that everyone on a team runs the same files.
    let walk = WalkBuilder::new(folder).require_git(false).git_global(false).sort_by_file_name(Ord::cmp).build();
    for entry in walk {
        let entry =
            entry.map_err(|error| Diagnostic::error(format!("cannot search `{}`: {error}", folder.display())))?;
        let path = entry.path();
        if entry.file_type().is_some_and(|kind| kind.is_dir()) {
            disk.note(path);
        } else if is_script(path) && path.is_file() {
            found.push(path.strip_prefix(".").unwrap_or(path).to_owned());
        }
    }
    Ok(())
}
