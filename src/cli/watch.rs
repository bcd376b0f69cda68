//! `--watch`: runs a command again whenever a file that it read changes.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, SystemTime};

use notify_debouncer_mini::notify::RecursiveMode;
use notify_debouncer_mini::{DebouncedEventBatch, new_debouncer};

use super::{Context, Status, discover};
use crate::diagnostic::Diagnostic;
use crate::render::number::counted;
use crate::render::style::Ink;

/// Editors save in several steps; this lets them finish.
const SETTLING: Duration = Duration::from_millis(80);
const CLEAR_SCREEN: &str = "\x1b[2J\x1b[H";

/// Returns only if there is nothing to watch, or nobody left to print for.
pub fn watch(context: &Context, command: impl Fn() -> Status) -> Result<Status, Diagnostic> {
    let console = &context.console;
    loop {
        if io::stdout().is_terminal() {
            console.print(CLEAR_SCREEN);
        }
        let started = SystemTime::now();
        let status = command();
        let asked = context.disk.take_asked();
        if console.is_closed() {
            return Ok(status);
        }
        if asked.is_empty() {
            return Err(Diagnostic::error("`--watch` has nothing to watch: no file was read"));
        }
        let files = counted(asked.iter().filter(|path| !path.is_dir()).count() as u64, "file");
        let announce = || {
            console
                .eprint(&format!("\n{}\n", console.err.paint(Ink::Faint, &format!("Watching {files}; Ctrl-C leaves."))))
        };
        wait_for_change(&asked.iter().flat_map(|path| spellings(path)).collect(), started, announce)
            .map_err(|error| Diagnostic::error(format!("cannot watch for changes: {error}")))?;
    }
}

/// The paths that events may come under: the file's own and, for a link, its target's.
fn spellings(path: &Path) -> impl Iterator<Item = PathBuf> {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let in_real_folder = |folder: &Path| Some(folder.canonicalize().ok()?.join(path.strip_prefix(folder).ok()?));
    let own = path.ancestors().skip(1).find_map(in_real_folder);
    own.into_iter().chain(path.canonicalize().ok())
}

/// Folders are watched rather than files, because many editors save by replacing the file.
fn wait_for_change(
    paths: &BTreeSet<PathBuf>,
    since: SystemTime,
    announce: impl Fn(),
) -> Result<(), notify_debouncer_mini::notify::Error> {
    let (sender, batches) = mpsc::channel();
    let mut debouncer = new_debouncer(SETTLING, sender)?;
    let folders: BTreeSet<&Path> =
        paths.iter().filter_map(|path| path.ancestors().find(|folder| folder.is_dir())).collect();
    for folder in folders {
        debouncer.watcher().watch(folder, RecursiveMode::NonRecursive)?;
    }

    let during_the_run = since..=SystemTime::now();
    let was_saved =
        |path: &PathBuf| path.metadata().and_then(|file| file.modified()).is_ok_and(|at| during_the_run.contains(&at));
    if paths.iter().filter(|path| path.is_file()).any(was_saved) {
        return Ok(());
    }
    announce();

    let matters = |changed: &Path| {
        let is_searched = changed.parent().is_some_and(|folder| paths.contains(folder));
        paths.iter().any(|path| path.starts_with(changed))
            || (is_searched && (discover::is_script(changed) || changed.is_dir()))
    };
    for batch in batches {
        match batch? {
            DebouncedEventBatch::Events(events) if !events.iter().any(|event| matters(&event.path)) => {}
            _ => break,
        }
    }
    Ok(())
}
