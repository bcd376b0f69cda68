//! `combat check`: reports errors without running queries.

use std::path::{Path, PathBuf};

use super::{Context, Format, Printer, Status, discover};
use crate::diagnostic::Diagnostic;
use crate::markdown::Script;
use crate::render::number::counted;
use crate::session::Mode;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Files or folders [default: the current folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
}

const EXAMPLES: &str = "\
Examples:
  combat check                     check every script under this folder
  combat check duel.combat --watch check one file on every save
  combat check --format json       errors as data, for an editor or CI";

pub fn run(args: &Args, context: &Context) -> Result<Status, Diagnostic> {
    let mut printer = Printer::new(context);
    let (mut checked, mut broken, mut errors) = (0, 0, Vec::new());
    for path in discover::scripts(&args.paths, &context.disk)? {
        let Some(outcome) = check(&path, context, &mut printer) else { continue };
        checked += 1;
        broken += u64::from(outcome.is_err());
        errors.extend(outcome.err().unwrap_or_default());
    }
    if checked == 0 {
        let hint = "a script is a `.combat` file, or a Markdown file with `combat` blocks";
        errors.push(Diagnostic { hint: Some(hint.into()), ..Diagnostic::error("no scripts were found") });
    }
    let status = printer.finish(if errors.is_empty() { Ok(()) } else { Err(errors) });
    if context.format != Format::Json && checked > 0 {
        let found = if broken == 0 { "no errors".into() } else { format!("errors in {broken}") };
        context.console.print(&format!("{} checked, {found}\n", counted(checked, "file")));
    }
    Ok(status)
}

/// `None` for a page of prose, which holds no script.
fn check(path: &Path, context: &Context, printer: &mut Printer) -> Option<Result<(), Vec<Diagnostic>>> {
    let script = match context.disk.source(path) {
        Ok(source) => Script::of(&source),
        Err(error) => return Some(Err(vec![error])),
    };
    let has_code = !script.parts.is_empty() || !script.errors.is_empty() || !script.warnings.is_empty();
    has_code.then(|| context.engine(Mode::Check).run_script(&script, &mut |event| printer.event(event)))
}
