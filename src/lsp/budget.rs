//! Runs an engine against the clock.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread;
use std::time::Duration;

use crossbeam_channel::{Receiver, bounded, select};

use crate::diagnostic::Diagnostic;
use crate::session::Engine;

pub enum Outcome {
    Done,
    Failed(Vec<Diagnostic>),
    Stopped,
}

/// Does `work`, stopping it when the time is up or `wanted` disconnects.
pub fn within(
    budget: Duration,
    wanted: &Receiver<()>,
    engine: &mut Engine,
    work: impl FnOnce(&mut Engine) -> Result<(), Vec<Diagnostic>>,
) -> Outcome {
    engine.options.progress = Arc::default();
    let progress = engine.options.progress.clone();
    let stop = &progress.stop;
    let result = thread::scope(|scope| {
        let (_working, done) = bounded::<()>(0);
        scope.spawn(move || {
            select! {
                recv(done) -> _ => {}
                recv(wanted) -> _ => stop.store(true, Ordering::Relaxed),
                default(budget) => stop.store(true, Ordering::Relaxed),
            }
        });
        work(engine)
    });
    engine.options.progress = Arc::default();
    match result {
        _ if stop.load(Ordering::Relaxed) => Outcome::Stopped,
        Ok(()) => Outcome::Done,
        Err(errors) => Outcome::Failed(errors),
    }
}
