//! What the targets in `fuzz/` do with one input. Each panics if it finds a fault.

use std::io;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use crate::render::{self, Style};
use crate::session::{Engine, Event, Files, Options};
use crate::source::{FileId, Source};
use crate::syntax;

/// Formatted text must parse, and format to itself.
pub fn parse(text: &str) {
    let format = |text: &str| syntax::format(FileId(0), text, 0..text.len());
    match format(text) {
        Ok(once) => assert_eq!(format(&once).as_ref(), Ok(&once)),
        Err(faults) => {
            assert!(faults.iter().all(|fault| fault.span.is_some_and(|span| text.get(span.range()).is_some())));
        }
    }
}

/// Checks and runs a script, and shows all that comes of it.
pub fn run(script: &str) {
    run_beside(script, Vec::new());
}

pub fn paste(bytes: &[u8]) {
    run_beside("use pokemon\nfor set in load(\"team.txt\") { set; set.max_hp }", bytes.to_vec());
}

/// Holds one file, whatever is asked for.
struct OneFile(Vec<u8>);

impl Files for OneFile {
    fn read(&self, _: &Path) -> io::Result<Vec<u8>> {
        Ok(self.0.clone())
    }
}

/// A script may rightly run for long, so it is interrupted. A time-out then shows work that Ctrl-C cannot stop.
fn run_beside(script: &str, file: Vec<u8>) {
    const PATIENCE: Duration = Duration::from_millis(250);
    let options = Options { max_work: 1_000_000, max_memory: 16 << 20, ..Options::default() };
    let (progress, (done, waiting)) = (options.progress.clone(), mpsc::channel::<()>());
    let watcher = std::thread::spawn(move || {
        progress.stop.store(waiting.recv_timeout(PATIENCE).is_err(), Relaxed);
    });
    let mut engine = Engine::new(Arc::new(OneFile(file)), options);
    let ran = engine.run_file(&Source::new("fuzz.combat", script), &mut |event| match event {
        Event::Report(report) => drop(report.to_string()),
        Event::Warning(warning) => drop(warning.to_string()),
        Event::Verdict(verdict) => drop(render::verdict::render(&verdict, Style::PLAIN)),
        Event::Sighting(_) => {}
    });
    drop(done);
    watcher.join().expect("the watcher only waits");
    assert!(ran.err().into_iter().flatten().all(|error| error.place().is_some() && !error.to_string().is_empty()));
}
