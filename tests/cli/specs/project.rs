//! A designer's whole round, in a scratch repository.

use super::{assert_ends, assert_says, commit, edit};
use crate::support::Scratch;

const SPEC: &str = r#"# Balance

```combat
fighter hero(level) { hp: 10 * level, damage: 10 }
let monsters = load("monsters.csv")

test "no monster one-shots a hero" {
  for m in monsters, level in 2..3 { assert ohko? m vs hero(level) < 5% }
}
expect monsters["Ogre"] vs hero(2)
```

```output
```
"#;

/// The ogre goes from 2d6+4 (mean 11) to 2d6+10 (mean 17), which reaches 20 on 6 rolls of 36.
#[test]
fn a_stronger_monster_is_caught_measured_written_up_and_drawn() {
    let scratch = Scratch::new();
    scratch.write("monsters.csv", "Name,HP,Damage\nRat,5,1d4\nOgre,40,2d6+4\n").write("balance.md", SPEC);
    assert_ends(&scratch.combat(&["test", "--update"]), 0, "2 passed, 0 failed");
    commit(&scratch);
    assert_says(&scratch.combat(&["diff", "HEAD"]).stdout, &["no changes"]);

    edit(&scratch, "monsters.csv", "2d6+4", "2d6+10");
    let tested = scratch.combat(&["test"]);
    assert_ends(&tested, 1, "0 passed, 2 failed");
    assert_says(&tested.stdout, &["no monster one-shots a hero", "m = Ogre, level = 2", "16.6667%", "< 5%", "stale"]);

    let moved = scratch.combat(&["diff", "HEAD"]).stdout;
    assert_says(&moved, &["passed → failed for m = Ogre, level = 2", "11 → 17", "0% → 16.67%", "2 answers moved"]);
    assert!(!moved.contains("Rat"), "{moved}");

    assert_ends(&scratch.combat(&["test", "--update"]), 1, "1 passed, 1 failed");
    assert_says(&scratch.read("balance.md"), &["17 damage"]);

    assert_eq!(scratch.combat(&["report", "balance.md", "-o", "balance.html"]).status, 1);
    assert_says(&scratch.read("balance.html"), &["<title>Balance<", "1 of 1 check failed", "m = Ogre", "<svg"]);
}
