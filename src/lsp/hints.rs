//! Gathers the answers of a script's queries into inlay hints.

use std::collections::BTreeMap;

use gen_lsp_types::InlayHint;

use super::position::position;
use crate::render::number;
use crate::render::style::{clip, harmless};
use crate::report::Figure;
use crate::source::Source;

const WIDEST_LABEL: usize = 40;

/// By the byte at which each query ends and then by its length, which puts an inner one first.
#[derive(Default)]
pub struct Answers(BTreeMap<(usize, usize), Seen>);

/// A query in a loop or a search has many answers.
struct Seen {
    least: Figure,
    most: Figure,
    times: u64,
}

fn size(figure: &Figure) -> Option<f64> {
    figure.value.as_f64()
}

impl Answers {
    pub fn has(&self, query: &std::ops::Range<usize>) -> bool {
        self.0.contains_key(&(query.end, query.len()))
    }

    /// Only numbers make hints.
    pub fn add(&mut self, query: std::ops::Range<usize>, answer: Figure) {
        if size(&answer).is_none() {
            return;
        }
        let first = || Seen { least: answer.clone(), most: answer.clone(), times: 0 };
        let seen = self.0.entry((query.end, query.len())).or_insert_with(first);
        seen.times += 1;
        if size(&answer) < size(&seen.least) {
            seen.least = answer;
        } else if size(&answer) > size(&seen.most) {
            seen.most = answer;
        }
    }

    pub fn into_hints(self, source: &Source) -> Vec<InlayHint> {
        let hints = self.0.into_iter().map(|((end, _), Seen { least, most, times })| {
            let (least, most) = (number::figure(&least), number::figure(&most));
            let tooltip = (times > 1).then(|| format!("asked {}", number::counted(times, "time")));
            hint(source, end, &if least == most { least } else { format!("{least} to {most}") }, tooltip)
        });
        hints.collect()
    }
}

pub fn too_slow(source: &Source, end: usize) -> InlayHint {
    hint(source, end, "…", Some("This takes too long to work out while you type; run the file to see it.".into()))
}

fn hint(source: &Source, end: usize, answer: &str, tooltip: Option<String>) -> InlayHint {
    InlayHint {
        position: position(source, end),
        label: format!("→ {}", clip(&harmless(answer), WIDEST_LABEL)).into(),
        kind: None,
        text_edits: None,
        tooltip: tooltip.map(Into::into),
        padding_left: Some(true),
        padding_right: None,
        data: None,
    }
}
