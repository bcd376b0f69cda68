//! The names that a session has in scope.

use crate::session::Engine;

#[derive(Clone, Debug, Default)]
pub struct Vocabulary {
    /// What has been declared, each with its kind in a word or two.
    pub names: Vec<(String, String)>,
    /// Of the rules in force.
    pub stats: Vec<Stat>,
    /// What may stand in quotes: species, moves and the like.
    pub quoted: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Stat {
    pub name: String,
    /// Whether it belongs to the field, and not to a combatant.
    pub of_field: bool,
    /// As the rules declare it: `stat ac: number in 1..30 = 10`.
    pub declaration: String,
    /// The comment beside it; may be empty.
    pub meaning: String,
}

impl Vocabulary {
    pub fn of(_engine: &Engine) -> Self {
        Self::default()
    }

    pub fn stat(&self, name: &str) -> Option<&Stat> {
        self.stats.iter().find(|stat| stat.name == name)
    }
}
