//! The notes of a search's cells, for its own report.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use super::subject::Subject;
use crate::fight::Scope;
use crate::num::Num;
use crate::report::number;
use crate::syntax::ast::Question;

/// Of notes that differ only in their figures, past this many only a few are shown.
const MOST_ALIKE: usize = 8;
const A_FEW: usize = 3;

#[derive(Default)]
pub struct Notes(IndexSet<Note, FxBuildHasher>);

#[derive(Clone, PartialEq, Eq, Hash)]
struct Note {
    text: String,
    /// For a note on who acts first, what it comes to whoever fights.
    order: Option<Order>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Order {
    Leads(usize),
    Other,
}

impl Notes {
    /// Those that the query's own report would have.
    pub fn add(&mut self, subject: &Subject, question: Question, within: Option<Num>) {
        let scope = match (question, within) {
            (Question::Expect, None) => Scope::Attack,
            (Question::Expect, Some(_)) => Scope::Damage,
            (Question::Ohko, _) => Scope::Knockout,
            (Question::Encounter, _) => Scope::Exchange,
            (Question::Win | Question::Advise, _) => Scope::Whole,
            (Question::Ko | Question::Ttk, _) => Scope::OneSided,
        };
        for (index, text) in subject.notes(scope).into_iter().enumerate() {
            let order = (scope == Scope::Whole && index == 0).then(|| order(&text, subject));
            self.0.insert(Note { text, order });
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn say(&mut self, text: String) {
        self.0.insert(Note { text, order: None });
    }

    pub fn extend(&mut self, more: &Self) {
        self.0.extend(more.0.iter().cloned());
    }

    /// Each once. Where one side leads in every cell, that is said of the side, not of each combatant.
    pub fn sentences(&self) -> Vec<String> {
        let orders: Vec<_> = self.0.iter().filter_map(|note| note.order).collect();
        let leader = match orders[..] {
            [Order::Leads(side), _, ..] if orders.iter().all(|order| *order == Order::Leads(side)) => Some(side),
            _ => None,
        };
        let mut alike: IndexMap<String, IndexSet<String>> = IndexMap::new();
        for note in &self.0 {
            let text = match leader.filter(|_| note.order.is_some()) {
                Some(side) => format!("The {} side acts first.", ["first", "second"][side]),
                None => note.text.clone(),
            };
            alike.entry(text.replace(|mark: char| mark.is_ascii_digit() || mark == '.', "")).or_default().insert(text);
        }
        let abridged = |mut texts: IndexSet<String>| {
            if texts.len() > MOST_ALIKE {
                let more = texts.split_off(A_FEW).len() as u64;
                texts.insert(format!(
                    "… and {} more that differ from these only in their figures.",
                    number::count(more)
                ));
            }
            texts
        };
        alike.into_values().flat_map(abridged).collect()
    }
}

fn order(note: &str, subject: &Subject) -> Order {
    let is_leader = |side| note.strip_suffix(" acts first.") == Some(&subject.matchup.side_title(side));
    match [0, 1].map(is_leader) {
        [true, false] => Order::Leads(0),
        [false, true] => Order::Leads(1),
        _ => Order::Other,
    }
}
