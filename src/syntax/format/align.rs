//! Lines up the braces of one-line declarations, and the comments after code, among neighbours
//! that are indented alike.

use unicode_width::UnicodeWidthStr;

use super::WIDTH;
use crate::source::FileId;
use crate::syntax::lexer::lex;
use crate::syntax::token::{Kind, Kinds, Token};

const BEFORE_COMMENT: usize = 2;

struct Line<'a> {
    /// With its indentation. A comment on a line of its own counts as code.
    code: String,
    indent: usize,
    /// Where the `{` is, if the line is a whole declaration that extends nothing.
    brace: Option<usize>,
    comment: Option<&'a str>,
}

/// The lines of formatted text, aligned, without their line ends.
pub fn lines(text: &str) -> impl Iterator<Item = String> {
    let mut lines: Vec<Line> = text.lines().map(Line::new).collect();
    let neighbours = |a: &Line, b: &Line| a.indent == b.indent && a.code.is_empty() == b.code.is_empty();
    for paragraph in lines.chunk_by_mut(neighbours) {
        paragraph.chunk_by_mut(|a, b| a.brace.is_some() && b.brace.is_some()).for_each(align_braces);
        align_comments(paragraph);
    }
    lines.into_iter().map(|line| line.code)
}

impl<'a> Line<'a> {
    fn new(text: &'a str) -> Self {
        let mut tokens: Vec<Token> = lex(FileId::default(), text, 0..text.len()).collect();
        let follows_code = tokens.len() > 1;
        let comment = tokens.pop_if(|last| last.kind == Kind::Comment && follows_code);
        let code = &text[..tokens.last().map_or(0, |last| last.span.end as usize)];
        let brace = match &tokens[..] {
            [role, name, .., last] if role.kind.is(Kinds::ROLES) && name.kind.is(Kinds::NAMES) => {
                let after_heading =
                    tokens[2..].iter().find(|token| matches!(token.kind, Kind::OpenBrace | Kind::Extends));
                let is_stat = tokens[2].kind == Kind::Colon;
                after_heading.filter(|token| token.kind == Kind::OpenBrace && last.kind == Kind::CloseBrace && !is_stat)
            }
            _ => None,
        };
        Self {
            code: code.into(),
            indent: tokens.first().map_or(0, |first| first.span.start as usize),
            brace: brace.map(|brace| brace.span.start as usize),
            comment: comment.map(|comment| &text[comment.span.range()]),
        }
    }
}

fn align_braces(lines: &mut [Line]) {
    let column = |line: &Line| line.brace.map_or(0, |brace| line.code[..brace].width());
    let furthest = lines.iter().map(column).max().unwrap_or(0);
    if lines.iter().any(|line| line.code.width() + furthest - column(line) > WIDTH) {
        return;
    }
    for line in lines {
        let padding = " ".repeat(furthest - column(line));
        line.code.insert_str(line.brace.unwrap_or(0), &padding);
    }
}

fn align_comments(lines: &mut [Line]) {
    let column = |line: &Line| line.code.width() + BEFORE_COMMENT;
    let fits = |column: usize, line: &Line| line.comment.is_some_and(|comment| column + comment.width() <= WIDTH);
    let furthest = lines.iter().filter(|line| fits(column(line), line)).map(column).max().unwrap_or(0);
    for line in lines {
        let Some(comment) = line.comment else { continue };
        let extra = if fits(furthest, line) { furthest.saturating_sub(column(line)) } else { 0 };
        line.code = format!("{}{}{comment}", line.code, " ".repeat(BEFORE_COMMENT + extra));
    }
}
