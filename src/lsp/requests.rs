//! Which requests are answered, and how much must be known about the document first.

use gen_lsp_types::{self as lsp, LspRequestMethod as Method, Request};
use serde_json::Value;

use super::document::{Document, Stage};
use super::position::range;
use super::{colours, formatted, symbols};

pub struct Handler {
    pub needs: Stage,
    pub answer: Box<Answer>,
}

type Answer = dyn Fn(&Document, Value) -> serde_json::Result<Value>;

pub fn handler(method: &str) -> Option<Handler> {
    Some(match Method::from(method) {
        Method::TextDocumentDocumentSymbol => typed::<lsp::DocumentSymbolRequest>(Stage::Unchecked, |document, _| {
            Some(symbols::outline(&document.source).into())
        }),
        Method::TextDocumentFormatting => typed::<lsp::DocumentFormattingRequest>(Stage::Unchecked, formatting),
        Method::TextDocumentInlayHint => typed::<lsp::InlayHintRequest>(Stage::Finished, inlay_hints),
        Method::TextDocumentSemanticTokensFull => {
            typed::<lsp::SemanticTokensRequest>(Stage::Unchecked, |document, _| {
                Some(lsp::SemanticTokens { result_id: None, data: colours::tokens(&document.source) })
            })
        }
        _ => return None,
    })
}

fn typed<R: Request + 'static>(needs: Stage, answer: fn(&Document, R::Params) -> R::Result) -> Handler {
    let answer =
        move |document: &Document, params| serde_json::to_value(answer(document, serde_json::from_value(params)?));
    Handler { needs, answer: Box::new(answer) }
}

/// An edit for each run of changed lines, so that the cursor and the marks elsewhere stay put.
fn formatting(document: &Document, _: lsp::DocumentFormattingParams) -> Option<Vec<lsp::TextEdit>> {
    let source = &document.source;
    let text = formatted(source).ok()?;
    let old: Vec<&str> = source.text.split_inclusive('\n').collect();
    let new: Vec<&str> = text.split_inclusive('\n').collect();
    let start_of = |line: usize| source.line_starts().get(line).copied().unwrap_or(source.text.len());
    let deadline = Some(std::time::Instant::now() + std::time::Duration::from_millis(500));
    let changes = similar::capture_diff_slices_deadline(similar::Algorithm::Myers, &old, &new, deadline);
    let edits = changes.iter().filter(|change| change.tag() != similar::DiffTag::Equal).map(|change| lsp::TextEdit {
        range: range(source, start_of(change.old_range().start)..start_of(change.old_range().end)),
        new_text: new[change.new_range()].concat(),
    });
    Some(edits.collect())
}

fn inlay_hints(document: &Document, params: lsp::InlayHintParams) -> Option<Vec<lsp::InlayHint>> {
    let shown = params.range.start..=params.range.end;
    Some(document.hints.iter().filter(|hint| shown.contains(&hint.position)).cloned().collect())
}
