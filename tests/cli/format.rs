//! `combat fmt`.

use std::fs::File;

use crate::support::{Ran, Scratch, command};

const UNTIDY: &str = "attacker épée{damage:2d6+1}#sharp";
const TIDY: &str = "attacker épée { damage: 2d6 + 1 }  #sharp\n";

#[test]
fn formats_a_folder_and_names_the_files_that_changed() {
    let folder = Scratch::new();
    folder.write("a/untidy.combat", UNTIDY).write("tidy.combat", TIDY).write("notes.txt", UNTIDY);
    let ran = folder.combat(&["fmt"]);
    assert_eq!((ran.status, ran.stdout.replace('\\', "/").as_str()), (0, "formatted a/untidy.combat\n"));
    assert_eq!([folder.read("a/untidy.combat"), folder.read("notes.txt")], [TIDY, UNTIDY]);
    assert_eq!(folder.combat(&["fmt", "--check"]).status, 0);
}

#[test]
fn check_changes_nothing_and_exits_with_1() {
    let folder = Scratch::new();
    let ran = folder.write("a.combat", UNTIDY).combat(&["fmt", "--check", "a.combat"]);
    assert_eq!((ran.status, ran.stdout.as_str()), (1, "a.combat is not formatted\n"));
    assert_eq!(folder.read("a.combat"), UNTIDY);
}

#[test]
fn a_file_with_a_syntax_error_is_left_alone_and_the_rest_are_formatted() {
    let folder = Scratch::new();
    let page = "```combat\n1+1\n```\n\n```combat\n2 * *\n```\n";
    folder.write("a.combat", "1+1\nlet  = 2").write("b.md", page).write("c.combat", UNTIDY);
    let ran = folder.combat(&["fmt"]);
    assert_eq!(ran.status, 2);
    assert!(ran.stderr.contains("a.combat:2:6") && ran.stderr.contains("b.md:6:5"), "{}", ran.stderr);
    assert_eq!(["a.combat", "b.md", "c.combat"].map(|name| folder.read(name)), ["1+1\nlet  = 2", page, TIDY]);
}

#[test]
fn in_markdown_only_the_blocks_that_run_change() {
    let page = |code: &str| {
        let quoted: String = code.lines().map(|line| format!(">   {line}\n")).collect();
        let others = "```combat ignore\n1+1\n```\n```combat error\n1+\n```\n```rust\n1+1\n```";
        format!("Some  prose \n\n```combat\n{code}```\n\n> - item\n>   ```combat\n{quoted}>   ```\n\n{others}")
            .replace('\n', "\r\n")
    };
    let folder = Scratch::new();
    assert_eq!(folder.write("page.md", page("fn f(){1;2}\n")).combat(&["fmt"]).status, 0);
    assert_eq!(folder.read("page.md"), page("fn f() {\n  1\n  2\n}\n"));
    assert_eq!(folder.combat(&["fmt", "--check"]).status, 0);
}

#[test]
fn a_dash_formats_standard_input() {
    let folder = Scratch::new();
    let input = File::open(folder.write("a.combat", UNTIDY).path().join("a.combat")).unwrap();
    let ran = Ran::from(command(folder.path()).args(["fmt", "-"]).stdin(input).output().unwrap());
    assert_eq!((ran.status, ran.stdout.as_str()), (0, TIDY));
}
