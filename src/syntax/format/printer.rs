//! Reads the text token by token, and lays out the gaps between tokens with the comments in them.
//!
//! A comment is always followed by a line break in the gap where it stood, and one was there
//! before, so the break is as harmless as it was.

use std::ops::Range;

use pretty::{Arena, DocAllocator, DocBuilder};

use super::INDENT;
use crate::source::FileId;
use crate::syntax::lexer::lex;
use crate::syntax::token::Kind;

pub type Doc<'a> = DocBuilder<'a, Arena<'a>>;

/// A token or a comment. Commas and semicolons are left out, as the layout decides those.
#[derive(Clone, Copy)]
struct Piece<'a> {
    kind: Kind,
    text: &'a str,
    /// Line breaks since the piece before.
    breaks: usize,
}

impl Piece<'_> {
    /// Whether a line ends before the next token.
    fn is_apart(&self) -> bool {
        self.kind == Kind::Comment || self.breaks > 0
    }
}

pub struct Printer<'a> {
    pub arena: &'a Arena<'a>,
    /// Last first.
    pieces: Vec<Piece<'a>>,
}

/// How the items between two brackets are set out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// One to a line, though a single one may share its braces' line.
    Statements,
    /// `{ a, b }`, or one to a line without commas.
    Entries,
    /// `[a, b]`, or one to a line with commas.
    Items,
    /// As `Items`, but several to a line.
    Packed,
}

impl<'a> Printer<'a> {
    pub fn new(arena: &'a Arena<'a>, text: &'a str, part: Range<usize>) -> Self {
        let mut pieces = Vec::new();
        let mut breaks = 0;
        for token in lex(FileId::default(), text, part) {
            match token.kind {
                Kind::Newline => breaks += 1,
                Kind::Comma | Kind::Semicolon => {}
                kind => {
                    pieces.push(Piece { kind, text: &text[token.span.range()], breaks: std::mem::take(&mut breaks) })
                }
            }
        }
        pieces.reverse();
        Self { arena, pieces }
    }

    pub fn nil(&self) -> Doc<'a> {
        self.arena.nil()
    }

    /// `pretty` indents a line as whatever follows the break, so an empty text holds the place.
    pub fn newline(&self) -> Doc<'a> {
        self.arena.hardline() + DocBuilder(self.arena, pretty::Doc::BorrowedText("").into())
    }

    fn line_breaks(&self, blank: bool) -> Doc<'a> {
        if blank { self.newline() + self.newline() } else { self.newline() }
    }

    fn breaks_ahead(&self) -> usize {
        self.pieces.last().map_or(0, |piece| piece.breaks)
    }

    fn comment_ahead(&self) -> bool {
        self.pieces.last().is_some_and(|piece| piece.kind == Kind::Comment)
    }

    pub fn starts_line(&self) -> bool {
        self.pieces.last().is_some_and(Piece::is_apart)
    }

    /// Whether the next token is a bracket that ends its line, which is how a user asks for one item to a line.
    pub fn opens_spread(&self) -> bool {
        self.pieces.iter().rev().skip_while(|piece| piece.kind == Kind::Comment).nth(1).is_some_and(Piece::is_apart)
    }

    /// Whether the line ends just after the next two tokens.
    pub fn spreads_after_next(&self) -> bool {
        self.pieces.iter().rev().take(3).map(Piece::is_apart).eq([false, false, true])
    }

    /// The comments ahead, without the line break after the last.
    fn comments(&mut self, mut keep_blank: bool) -> Doc<'a> {
        let mut doc = self.nil();
        while let Some(comment) = self.pieces.pop_if(|piece| piece.kind == Kind::Comment) {
            if comment.breaks == 0 {
                // It takes no width, so that a long remark never breaks up the code before it.
                let text = self.arena.alloc(pretty::Doc::OwnedText(format!(" {}", comment.text).into()));
                doc += DocBuilder(self.arena, pretty::Doc::RenderLen(0, text).into());
            } else {
                doc += self.line_breaks(keep_blank && comment.breaks > 1) + comment.text;
            }
            keep_blank = true;
        }
        doc
    }

    /// The gap ahead, if it has comments.
    pub fn commented_gap(&mut self) -> Option<Doc<'a>> {
        self.comment_ahead().then(|| self.comments(false) + self.newline())
    }

    fn gap(&mut self, plain: Doc<'a>) -> Doc<'a> {
        self.commented_gap().unwrap_or(plain)
    }

    /// A space, or a line break if the group around it does not fit.
    pub fn line(&mut self) -> Doc<'a> {
        self.gap(self.arena.line())
    }

    pub fn space(&mut self) -> Doc<'a> {
        self.gap(self.arena.space()).nest(INDENT)
    }

    pub fn token(&mut self) -> Doc<'a> {
        self.gap(self.nil()).nest(INDENT) + self.pieces.pop().map(|piece| piece.text)
    }

    /// The next `count` tokens, each with a space before it.
    pub fn words(&mut self, count: usize) -> Doc<'a> {
        (0..count).fold(self.nil(), |doc, _| doc + self.space() + self.token())
    }

    /// The next `count` tokens, with no space.
    pub fn tight(&mut self, count: usize) -> Doc<'a> {
        (0..count).fold(self.nil(), |doc, _| doc + self.token())
    }

    /// The gap before an item, which keeps one blank line wherever the text has any.
    fn gap_before_item(&mut self, plain: Doc<'a>, first: bool) -> Doc<'a> {
        if self.comment_ahead() {
            self.comments(!first) + self.line_breaks(self.breaks_ahead() > 1)
        } else if self.breaks_ahead() > 1 && !first {
            self.line_breaks(true)
        } else {
            plain
        }
    }

    /// Items with no brackets around them, one to a line.
    pub fn top_level<T>(&mut self, items: &[T], print: fn(&mut Self, &T) -> Doc<'a>) -> Doc<'a> {
        let mut doc = self.nil();
        if let Some(first) = self.pieces.pop_if(|piece| piece.kind == Kind::Comment) {
            doc += first.text;
        }
        for item in items {
            let first = matches!(*doc.1, pretty::Doc::Nil);
            doc += if first { self.nil() } else { self.gap_before_item(self.newline(), false) } + print(self, item);
        }
        doc + self.comments(true)
    }

    /// Brackets and their items. The caller groups it, alone or with what must break with it.
    pub fn bracketed<T>(&mut self, style: Style, items: &[T], print: impl Fn(&mut Self, &T) -> Doc<'a>) -> Doc<'a> {
        let spread = self.opens_spread() || (style == Style::Statements && items.len() > 1);
        let edge = match style {
            _ if items.is_empty() => self.nil(),
            _ if spread => self.newline(),
            Style::Statements | Style::Entries => self.arena.line(),
            Style::Items | Style::Packed => self.arena.line_(),
        };
        let open = self.token();
        let mut inside = self.nil();
        for (index, item) in items.iter().enumerate() {
            if index == 0 {
                inside += self.gap_before_item(edge.clone(), true) + print(self, item);
                continue;
            }
            let keeps_row = style == Style::Packed && spread && self.breaks_ahead() > 0;
            let plain = if keeps_row { self.newline() } else { self.arena.line() };
            let next = self.gap_before_item(plain, false) + print(self, item);
            inside += match style {
                Style::Statements => next,
                Style::Entries => self.nil().flat_alt(",") + next,
                Style::Items => self.arena.text(",") + next,
                Style::Packed => self.arena.text(",") + next.group(),
            };
        }
        if matches!(style, Style::Items | Style::Packed) && !items.is_empty() {
            inside += self.arena.text(",").flat_alt(self.nil());
        }
        self.close(open, inside, edge, !items.is_empty())
    }

    /// Brackets around one thing, with `edge` inside each unless the user spread them.
    pub fn enclosed(&mut self, edge: Doc<'a>, print: impl FnOnce(&mut Self) -> Doc<'a>) -> Doc<'a> {
        let edge = if self.opens_spread() { self.newline() } else { edge };
        let open = self.token();
        if matches!(*edge.1, pretty::Doc::Nil) {
            return open + print(self) + self.token();
        }
        let inside = self.gap(edge.clone()) + print(self);
        self.close(open, inside, edge, true)
    }

    fn close(&mut self, open: Doc<'a>, inside: Doc<'a>, edge: Doc<'a>, keep_blank: bool) -> Doc<'a> {
        let edge = if self.comment_ahead() { self.newline() } else { edge };
        open + (inside + self.comments(keep_blank)).nest(INDENT) + edge + self.token()
    }
}
