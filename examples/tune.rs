//! Uses `combat` from Rust: checks a balance spec, then finds how much health makes a boss an even fight.
//!
//! Run it with `cargo run --example tune`.

use combat_lang::{Error, Session};

const SPEC: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/project/balance.md");
const FIGHT: &str = "let hp = 1; win? hero(5) vs ogre with { max_hp: hp, hp: hp }";

fn main() -> Result<(), Error> {
    let mut session = Session::new();
    for check in session.run_file(SPEC)?.checks() {
        println!("{} {}", if check.passed() { "passed" } else { "FAILED" }, check.name());
    }

    // The spec's hero and ogre are still declared.
    println!("\nogre hp   hero wins");
    for hp in (40..=100).step_by(5) {
        let report = session.set("hp", hp).ask(FIGHT)?;
        println!("{hp:>7}   {:>9}", report.value());
        if report.value().as_f64().is_some_and(|chance| chance < 0.5) {
            println!("\n{report}");
            break;
        }
    }
    Ok(())
}
