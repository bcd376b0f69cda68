//! The `combat` command.

mod atomic;
mod console;
mod context;
mod diff;
mod discover;
mod disk;
mod flags;
mod fmt;
mod report;
mod run;
mod test;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

pub(crate) use context::{Context, Status};
pub(crate) use flags::Format;

use crate::diagnostic::Diagnostic;

/// Exact answers to questions about game combat
#[derive(Parser)]
#[command(name = "combat", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    script: run::Args,
    #[command(flatten, next_help_heading = "Shared options")]
    flags: flags::Flags,
}

const EXAMPLES: &str = "\
Examples:
  combat                           start the REPL
  combat duel.combat               run a script and print its reports
  combat -e '4d6kh3'               run one line
  combat duel.combat --watch       run it again on every save
  combat test balance/             run the tests in a folder

Exit status: 0 if all is well, 1 if an assertion, a test or a --check failed, 2 for any other error.";

#[derive(Subcommand)]
enum Command {
    /// Run a script or a Markdown file, and print its reports
    Run(run::Args),
    /// Run tests and assertions, printing only failures
    Test(test::Args),
    /// Report errors without running queries
    Check { paths: Vec<PathBuf> },
    /// Show how each query's answer has moved since a git revision
    Diff(diff::Args),
    /// Write one self-contained web page with charts
    Report(report::Args),
    /// Format scripts, and the `combat` blocks of Markdown files
    Fmt(fmt::Args),
    /// Start the REPL, with a file's declarations loaded
    Repl { file: Option<PathBuf> },
    /// Start the language server, on standard input and output
    Lsp,
    /// Print a script that completes commands and flags in a shell
    Completions { shell: clap_complete::Shell },
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let context = Context::new(cli.flags);
    let command = cli.command.unwrap_or(Command::Run(cli.script));
    let status = execute(&command, &context).unwrap_or_else(|error| context.fail(&[error]));
    context.exit_code(status)
}

fn execute(command: &Command, context: &Context) -> Result<Status, Diagnostic> {
    match command {
        Command::Run(args) => run::run(args, context),
        Command::Test(args) => test::run(args, context),
        Command::Diff(args) => diff::run(args, context),
        Command::Report(args) => report::run(args, context),
        Command::Fmt(args) => fmt::run(args, context),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "combat", &mut script);
            context.console.print(&String::from_utf8_lossy(&script));
            Ok(Status::Success)
        }
        Command::Check { .. } | Command::Repl { .. } | Command::Lsp => todo!(),
    }
}
