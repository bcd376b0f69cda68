//! Completion, by the same logic as the REPL's.

use std::collections::HashSet;

use gen_lsp_types::{CompletionItem, CompletionItemKind as Kind, TextEdit};

use super::names::Names;
use super::position::range;
use super::scope::Cursor;
use crate::help::{self, Role, Vocabulary};

pub fn items(cursor: &Cursor) -> Vec<CompletionItem> {
    if cursor.part().is_none() {
        return Vec::new();
    }
    let source = &cursor.script.source;
    let mut vocabulary = Vocabulary::of(&cursor.engine_at(cursor.offset));
    // The engine knows neither the locals nor a name whose declaration has an error.
    let known: HashSet<&str> = vocabulary.names.iter().map(|(name, _)| name.as_str()).collect();
    let visible = Names::at(cursor).visible;
    let others = visible.iter().rev().filter(|binding| !known.contains(binding.name.as_str()));
    let others: Vec<_> = others.map(|binding| (binding.name.to_string(), String::new())).collect();
    vocabulary.names.splice(0..0, others);

    let code = cursor.code_before(cursor.offset);
    let completion = help::complete(&code, code.len(), &vocabulary);
    let replaced = range(source, cursor.offset - (code.len() - completion.start)..cursor.offset);
    let items = completion.candidates.into_iter().enumerate().map(|(rank, candidate)| CompletionItem {
        kind: Some(match candidate.role {
            Role::Keyword => Kind::Keyword,
            Role::Function => Kind::Function,
            Role::Name => Kind::Variable,
            Role::Stat => Kind::Property,
            Role::Field => Kind::Field,
            Role::Quoted => Kind::Value,
        }),
        detail: Some(candidate.detail).filter(|detail| !detail.is_empty()),
        sort_text: Some(format!("{rank:06}")),
        text_edit: Some(TextEdit { range: replaced, new_text: candidate.text.clone() }.into()),
        label: candidate.text,
        ..CompletionItem::default()
    });
    items.collect()
}
