//! The language's words, each with what it means and an example that runs.

use std::sync::LazyLock;

use indexmap::IndexMap;
use serde::Deserialize;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Topic {
    #[serde(skip)]
    pub kind: Kind,
    /// The words that it explains.
    pub names: Vec<String>,
    pub usage: String,
    pub summary: String,
    /// The fields of its report, headline first.
    #[serde(default)]
    pub fields: Vec<String>,
    /// A whole script.
    pub example: String,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Query,
    Search,
    Rules,
    #[default]
    Keyword,
    Function,
}

static TOPICS: LazyLock<Vec<Topic>> = LazyLock::new(|| {
    let by_kind: IndexMap<Kind, Vec<Topic>> =
        toml::from_str(include_str!("topics.toml")).expect("the tests read this same text");
    by_kind
        .into_iter()
        .flat_map(|(kind, topics)| topics.into_iter().map(move |topic| Topic { kind, ..topic }))
        .collect()
});

pub fn topics() -> &'static [Topic] {
    &TOPICS
}

/// The topic that explains `word`. A query's question mark may be left off.
pub fn topic(word: &str) -> Option<&'static Topic> {
    topics().iter().find(|topic| topic.names.iter().any(|name| name == word || name.strip_suffix('?') == Some(word)))
}
