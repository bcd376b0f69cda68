//! The outline of a file, from its syntax alone.

use std::sync::Arc;

use gen_lsp_types::{DocumentSymbol, SymbolKind};

use super::position::range;
use super::scope::statements;
use crate::markdown::Script;
use crate::source::{Source, Span};
use crate::syntax::ast::{Name, Role, Rule, RuleKind, Statement, StatementKind};

pub fn outline(source: &Arc<Source>) -> Vec<DocumentSymbol> {
    Outline(source).statements(&statements(&Script::of(source)))
}

struct Outline<'a>(&'a Source);

impl Outline<'_> {
    fn statements(&self, statements: &[Statement]) -> Vec<DocumentSymbol> {
        statements.iter().filter_map(|statement| self.statement(statement)).collect()
    }

    fn statement(&self, Statement { kind, span }: &Statement) -> Option<DocumentSymbol> {
        Some(match kind {
            StatementKind::Let { name, .. } => self.symbol(name.name, "let", SymbolKind::Variable, *span),
            StatementKind::Function { name, .. } => self.symbol(*name, "fn", SymbolKind::Function, *span),
            StatementKind::Declaration(declared) => {
                let kind = if declared.role == Role::Modifier { SymbolKind::Operator } else { SymbolKind::Struct };
                self.symbol(declared.name, declared.role.word(), kind, *span)
            }
            StatementKind::Rules { name, rules, .. } => DocumentSymbol {
                children: Some(rules.iter().filter_map(|rule| self.rule(rule)).collect()),
                ..self.symbol(*name, "rules", SymbolKind::Class, *span)
            },
            StatementKind::Test { name, body } => {
                // The protocol allows no blank name.
                let text = if name.trim().is_empty() { "test" } else { name }.into();
                let heading = Name { text, span: Span { end: body.span.start, ..*span } };
                let children = Some(self.statements(&body.statements));
                DocumentSymbol { children, ..self.symbol(heading, "test", SymbolKind::Event, *span) }
            }
            _ => return None,
        })
    }

    fn rule(&self, Rule { kind, span }: &Rule) -> Option<DocumentSymbol> {
        Some(match kind {
            RuleKind::Stat(stat) => {
                self.symbol(stat.name, &format!("{}: {}", stat.class.word(), stat.ty), SymbolKind::Property, *span)
            }
            RuleKind::Hook { hook, .. } => {
                let word = Span { end: span.start + hook.word().len() as u32, ..*span };
                self.symbol(Name { text: hook.word().into(), span: word }, "hook", SymbolKind::Method, *span)
            }
            RuleKind::Figure { name, .. } => self.symbol(*name, "figure", SymbolKind::Field, *span),
            RuleKind::Simultaneous => return None,
        })
    }

    #[expect(deprecated, reason = "the struct has no default, so its deprecated field must be named")]
    fn symbol(&self, name: Name, detail: &str, kind: SymbolKind, whole: Span) -> DocumentSymbol {
        DocumentSymbol {
            name: name.text.to_string(),
            detail: Some(detail.into()),
            kind,
            tags: None,
            deprecated: None,
            range: range(self.0, whole.range()),
            selection_range: range(self.0, name.span.range()),
            children: None,
        }
    }
}
