//! A spec's Markdown as HTML, with nothing in it that can run or be fetched.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use maud::{Markup, PreEscaped};
use pulldown_cmark::{Event, LinkType, Tag, TagEnd};

use super::raw;
use crate::markdown::{self, Script};
use crate::session::Files;

/// The text of the first top-level heading, and the whole prose. `block` draws the `combat` block
/// of that index, in place of it and its `output` block.
pub fn render(script: &Script, files: &dyn Files, block: impl Fn(usize) -> Markup) -> (Option<String>, Markup) {
    let text = &script.source.text;
    let start = front_matter(text);
    let mut input = markdown::events(text).filter(|(_, range)| range.start >= start);
    let mut output = Vec::new();
    // What ends each link or picture that is open.
    let mut ends = Vec::new();
    while let Some((event, range)) = input.next() {
        match event {
            Event::Start(Tag::CodeBlock(_)) if let Some(index) = block_holding(script, &range) => {
                input.by_ref().find(|(event, _)| *event == Event::End(TagEnd::CodeBlock));
                if script.blocks[index].code.whole == range {
                    output.push(Event::Html(block(index).0.into()));
                }
            }
            Event::Start(Tag::HtmlBlock) => {
                let lines = input.by_ref().map_while(|(event, _)| match event {
                    Event::Html(line) | Event::Text(line) => Some(line.into_string()),
                    _ => None,
                });
                output.extend(raw::block(lines.collect()));
            }
            Event::Html(tag) | Event::InlineHtml(tag) => output.push(raw::inline(&tag)),
            Event::Start(Tag::Link { ref dest_url, link_type, .. }) => {
                let is_kept = link_type == LinkType::Email || is_safe(dest_url);
                ends.push(is_kept.then_some(TagEnd::Link));
                output.extend(is_kept.then_some(event));
            }
            Event::Start(Tag::Image { link_type, dest_url, title, id }) => {
                // A picture that cannot be carried in the page becomes a link to it.
                let tag = match embedded(&dest_url, Path::new(&script.source.name), files) {
                    Some(data) => Some(Tag::Image { link_type, dest_url: data.into(), title, id }),
                    None if ends.is_empty() && is_safe(&dest_url) => Some(Tag::Link { link_type, dest_url, title, id }),
                    None => None,
                };
                ends.push(tag.as_ref().map(Tag::to_end));
                output.extend(tag.map(Event::Start));
            }
            Event::End(TagEnd::Link | TagEnd::Image) => output.extend(ends.pop().flatten().map(Event::End)),
            Event::Start(Tag::Table(_)) => output.extend([Event::Html("<div class=\"wide\">".into()), event]),
            Event::End(TagEnd::Table) => output.extend([event, Event::Html("</div>".into())]),
            _ => output.push(event),
        }
    }
    let title = name_headings(&mut output);
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, output.into_iter());
    (title, PreEscaped(html))
}

/// The `combat` block whose code or output is the fenced block at `range`.
fn block_holding(script: &Script, range: &Range<usize>) -> Option<usize> {
    let index = script.blocks.partition_point(|block| block.code.whole.start <= range.start).checked_sub(1)?;
    let block = &script.blocks[index];
    std::iter::once(&block.code).chain(&block.output).any(|fence| fence.whole == *range).then_some(index)
}

/// The length of the `---` block of settings that site generators put first.
fn front_matter(text: &str) -> usize {
    let mut lines = text.split_inclusive('\n');
    let is_rule = |line: &str| line.trim_start_matches('\u{feff}').trim_end() == "---";
    let (Some(first), Some(second)) = (lines.next(), lines.next()) else { return 0 };
    if !is_rule(first) || !second.contains(':') {
        return 0;
    }
    let mut length = first.len() + second.len();
    if lines.inspect(|line| length += line.len()).any(is_rule) { length } else { 0 }
}

/// Whether a link has no scheme, or one that only leads somewhere.
fn is_safe(address: &str) -> bool {
    let first_part = address.split(['/', '?', '#']).next().unwrap_or_default();
    let scheme = first_part.split_once(':').map(|(scheme, _)| scheme.to_ascii_lowercase());
    matches!(scheme.as_deref(), None | Some("http" | "https" | "mailto"))
}

/// The picture at a path relative to `page`, as a `data:` address.
fn embedded(address: &str, page: &Path, files: &dyn Files) -> Option<String> {
    let path =
        Some(address.replace("%20", " ")).filter(|path| !path.contains(':') && !path.starts_with(['/', '\\']))?;
    let ending = Path::new(&path).extension()?.to_str()?.to_ascii_lowercase();
    let kind = match ending.as_str() {
        "png" | "gif" | "webp" | "jpeg" => &ending,
        "jpg" => "jpeg",
        "svg" => "svg+xml",
        _ => return None,
    };
    let bytes = files.read(&page.parent()?.join(path)).ok()?;
    let escaped = bytes.iter().map(|byte| format!("%{byte:02x}"));
    Some(std::iter::once(format!("data:image/{kind},")).chain(escaped).collect())
}

/// Gives each heading the id that GitHub would, so that links within the page work. Returns the page's title.
fn name_headings(events: &mut [Event]) -> Option<String> {
    let (mut title, mut uses) = (None, HashMap::new());
    for index in 0..events.len() {
        let Some((Event::Start(Tag::Heading { id, level, .. }), rest)) = events[index..].split_first_mut() else {
            continue;
        };
        let inside = rest.iter().take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_))));
        let text: String = inside
            .filter_map(|event| if let Event::Text(text) | Event::Code(text) = event { Some(&**text) } else { None })
            .collect();
        let slug =
            text.to_lowercase().replace(' ', "-").replace(|c: char| !c.is_alphanumeric() && c != '-' && c != '_', "");
        let earlier = *uses.entry(slug.clone()).and_modify(|count| *count += 1).or_insert(0);
        *id = Some(if earlier == 0 { slug } else { format!("{slug}-{earlier}") }.into());
        if *level as usize == 1 {
            title.get_or_insert(text);
        }
    }
    title
}
