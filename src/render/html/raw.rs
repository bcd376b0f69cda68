//! Raw HTML in a spec. A few tags that take no attributes are kept; anything else is shown as text.

use maud::html;
use pulldown_cmark::{CodeBlockKind, Event, Tag, TagEnd};

const KEPT: [&str; 15] =
    ["b", "br", "code", "del", "details", "em", "i", "ins", "kbd", "mark", "small", "strong", "sub", "summary", "sup"];

pub fn block<'a>(raw: String) -> Vec<Event<'a>> {
    match harmless(&raw) {
        Some(html) => vec![Event::Html(html.into())],
        None => {
            vec![
                Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)),
                Event::Text(raw.into()),
                Event::End(TagEnd::CodeBlock),
            ]
        }
    }
}

pub fn inline<'a>(raw: &str) -> Event<'a> {
    harmless(raw).map_or_else(|| Event::Text(raw.to_owned().into()), |html| Event::InlineHtml(html.into()))
}

/// Written anew from the kept tags and escaped text, without comments. `None` if it holds any other tag.
fn harmless(mut raw: &str) -> Option<String> {
    let mut written = String::new();
    while let Some((text, rest)) = raw.split_once('<') {
        written += &html! { (text) }.0;
        if let Some(comment) = rest.strip_prefix("!--") {
            raw = comment.split_once("-->")?.1;
            continue;
        }
        let (tag, rest) = rest.split_once('>')?;
        let (slash, name) = tag.strip_prefix('/').map_or(("", tag), |name| ("/", name));
        let name = KEPT.iter().find(|kept| kept.eq_ignore_ascii_case(name.trim_end_matches(['/', ' '])))?;
        written += &format!("<{slash}{name}>");
        raw = rest;
    }
    Some(written + &html! { (raw) }.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_bare_known_tags_are_kept() {
        let kept = harmless("<DETAILS><!-- <script> --><summary>a > \"b\"<br /></summary>");
        assert_eq!(kept.as_deref(), Some("<details><summary>a &gt; &quot;b&quot;<br></summary>"));
        for raw in ["<b onclick=x>", "<b><script>", "<b/onclick=x>", "<b", "<!-- open", "<details ontoggle=x>"] {
            assert_eq!(harmless(raw), None, "{raw}");
        }
    }
}
