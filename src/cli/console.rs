//! Standard output and standard error.

use std::io::{self, IsTerminal, Write};
use std::sync::OnceLock;

use anstream::AutoStream;
use clap::ColorChoice;

use super::indicator::Indicator;
use crate::diagnostic::Diagnostic;
use crate::render::{self, Style};
use crate::session::Options;

pub struct Console {
    /// How to draw what goes to standard output.
    pub out: Style,
    /// How to draw what goes to standard error.
    pub err: Style,
    /// What ended standard output; nothing more is written to it.
    broken: OnceLock<io::Error>,
    indicator: Indicator,
}

impl Console {
    pub fn new(color: ColorChoice) -> Self {
        let style = |automatic, is_terminal: bool| {
            let wanted = color == ColorChoice::Auto && automatic != anstream::ColorChoice::Never;
            let abridged = is_terminal.then_some("pipe the output, or send it to a file, to get it all");
            Style { color: wanted || color == ColorChoice::Always, abridged }
        };
        Self {
            out: style(AutoStream::choice(&io::stdout()), io::stdout().is_terminal()),
            err: style(AutoStream::choice(&io::stderr()), io::stderr().is_terminal()),
            broken: OnceLock::new(),
            indicator: Indicator::default(),
        }
    }

    /// Writes to standard output, adding no newline. A closed pipe is no error.
    pub fn print(&self, text: &str) {
        if self.is_closed() {
            return;
        }
        let _hidden = self.indicator.hide();
        let mut out = AutoStream::always(io::stdout().lock());
        if let Err(error) = out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
            self.broken.get_or_init(|| error);
        }
    }

    /// Writes to standard error, adding no newline.
    pub fn eprint(&self, text: &str) {
        let _hidden = self.indicator.hide();
        // There is nowhere left to report a failure to.
        let _ = AutoStream::always(io::stderr().lock()).write_all(text.as_bytes());
    }

    /// Draws errors or warnings on standard error.
    pub fn diagnose(&self, diagnostics: &[Diagnostic]) {
        self.eprint(&render::diagnostic::render_all(diagnostics, self.err));
    }

    /// Does `work`, with a progress bar if it is slow and a terminal is there to show one.
    pub fn showing<T>(&self, options: &Options, work: impl FnOnce() -> T) -> T {
        if io::stderr().is_terminal() { self.indicator.during(options, work) } else { work() }
    }

    pub fn is_closed(&self) -> bool {
        self.broken.get().is_some()
    }

    /// Why output was lost, unless its reader simply had enough.
    pub fn failure(&self) -> Option<&io::Error> {
        self.broken.get().filter(|error| error.kind() != io::ErrorKind::BrokenPipe)
    }
}
