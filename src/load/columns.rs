//! Decides which stat, or which field of the table's own, each column fills.

use rustc_hash::{FxHashMap, FxHashSet};

use super::header::{Header, key, snake_case, squeezed};
use super::raw::{clean, letters, quote};
use super::table::Column;
use super::warnings::{Topic, Warnings};
use crate::fault::{Fault, Result};
use crate::suggest;
use crate::syntax::ast::Type;
use crate::word::Word;

/// The stats that a table may fill, and the columns that the script chose for them.
pub struct Schema {
    stats: Vec<Stat>,
    /// A stat's path, and its header.
    chosen: Vec<(Vec<Word>, String)>,
    /// The squeezed spelling of every header that means a stat.
    known: FxHashSet<String>,
}

struct Stat {
    name: Word,
    squeezed: String,
    /// `None` for one that may hold values of several kinds.
    ty: Option<Type>,
}

/// A column, and how to read it.
pub struct Plan<'a> {
    pub column: Column,
    /// `None` where a cell may hold anything.
    pub ty: Option<&'a Type>,
    /// Its bare numbers are percentage points.
    pub points: bool,
}

impl Schema {
    /// `stats` includes `name`, `hp`, `max_hp` and `tags`. `chosen` pairs a stat's path with a header.
    pub fn new(
        stats: impl IntoIterator<Item = (Word, Option<Type>)>,
        chosen: Vec<(Vec<Word>, String)>,
    ) -> Result<Schema> {
        let stats: Vec<Stat> =
            stats.into_iter().map(|(name, ty)| Stat { name, squeezed: squeezed(&name), ty }).collect();
        let chosen: Vec<_> = chosen.into_iter().map(|(path, header)| (path, clean(&header))).collect();
        let headers = chosen.iter().map(|(_, header)| squeezed(header));
        let known = stats.iter().map(|stat| stat.squeezed.clone()).chain(headers).collect();
        let schema = Schema { stats, chosen, known };
        if let Some((path, _)) = schema.chosen.iter().find(|(path, _)| schema.type_at(path).is_none()) {
            let path = dotted(path);
            return Err(Fault::new(format!("{} is not a stat of these rules", quote(&path)))
                .maybe_hint(suggest::nearest_or_all(&path, schema.names(), "the stats are")));
        }
        Ok(schema)
    }

    /// Whether a header with this text would fill a stat.
    pub(super) fn knows(&self, text: &str) -> bool {
        self.known.contains(&squeezed(text)) || self.is_record(first_step(text))
    }

    pub(super) fn is_record(&self, text: &str) -> bool {
        self.stat(text).is_some_and(|stat| matches!(stat.ty, Some(Type::Record(_))))
    }

    /// Whether the script chose a header that lies at or under `record.key`.
    pub(super) fn chooses(&self, record: &str, key: &str) -> bool {
        self.chosen.iter().any(|(_, header)| header.split('.').take(2).map(squeezed).eq([record, key].map(squeezed)))
    }

    pub(super) fn means_name(&self, text: &str) -> bool {
        let chosen = self.chosen.iter().find(|(path, _)| path[..] == ["name"]);
        squeezed(text) == squeezed(chosen.map_or("name", |(_, header)| header))
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.stats.iter().map(|stat| stat.name.as_str())
    }

    fn stat(&self, text: &str) -> Option<&Stat> {
        let squeezed = squeezed(text);
        let exact = self.stats.iter().find(|stat| stat.name == text);
        exact.or_else(|| self.stats.iter().find(|stat| stat.squeezed == squeezed))
    }

    /// The type at a path, which is `Some(None)` inside a record that holds anything.
    fn type_at(&self, path: &[Word]) -> Option<Option<&Type>> {
        let (name, keys) = path.split_first()?;
        let stat = self.stats.iter().find(|stat| stat.name == *name)?;
        keys.iter().try_fold(stat.ty.as_ref(), |ty, _| match ty {
            Some(Type::Record(values)) => Some(values.as_deref()),
            Some(_) => None,
            None => Some(None),
        })
    }

    /// The path of the stat that a header names by itself.
    fn path_named_by(&self, header: &Header) -> Option<Vec<Word>> {
        if let Some(stat) = self.stat(&header.text) {
            return Some(vec![stat.name]);
        }
        let (first, keys) = header.steps.split_first()?;
        let stat = self.stat(first)?;
        // `Resist.Fire` is capitalised as headers are, while `resist.Fire` means its capital.
        let keeps_case = stat.name == first.as_str() || header.position.is_none();
        let keys = keys.iter().map(|step| if keeps_case { key(step).into() } else { key(step).to_lowercase().into() });
        Some([stat.name].into_iter().chain(keys).collect::<Vec<_>>()).filter(|path| self.type_at(path).is_some())
    }
}

pub fn plan<'a>(file: &str, headers: &[Header], schema: &'a Schema, warnings: &mut Warnings) -> Result<Vec<Plan<'a>>> {
    let stats = stat_paths(file, headers, schema)?;
    let filled: FxHashSet<Word> = stats.iter().flatten().map(|path| path[0]).collect();
    let mut uses: FxHashMap<Vec<Word>, usize> = FxHashMap::default();
    let mut plans = Vec::new();
    for (index, (header, stat)) in headers.iter().zip(stats).enumerate() {
        let ty = stat.as_ref().and_then(|path| schema.type_at(path)).flatten();
        let is_stat = stat.is_some();
        let mut path = stat.unwrap_or_else(|| field_path(header, schema));
        if !is_stat {
            let uses = uses.entry(path.clone()).and_modify(|uses| *uses += 1).or_insert(1);
            let is_repeat = *uses > 1 && header.position.is_some();
            if is_repeat {
                path = vec![format!("{}_{uses}", snake_case(&dotted(&path))).into()];
            }
            let kept = |why| format!("`{file}`, {} {why}, so it is kept as `{}`", header.place(), dotted(&path));
            if header.text.is_empty() {
                warnings.add(Topic::Header(index), || Fault::new(kept("has no header")));
            } else if is_repeat {
                warnings.add(Topic::Header(index), || Fault::new(kept("repeats a header")));
            } else if let Some(stat) = nearly(header, schema, &filled) {
                let hint =
                    format!("if it means `{stat}`, rename it, or pass `{{ {stat}: {:?} }}` to `load`", header.text);
                warnings.add(Topic::Header(index), || Fault::new(kept("is not a stat")).hint(hint));
            }
        }
        plans.push(Plan { column: Column { path, is_stat, place: header.place() }, ty, points: header.has_percent() });
    }
    Ok(plans)
}

/// For each header, the path of its stat, if it has one.
fn stat_paths(file: &str, headers: &[Header], schema: &Schema) -> Result<Vec<Option<Vec<Word>>>> {
    let mut paths = chosen_paths(file, headers, schema)?;
    let named: Vec<_> = headers.iter().map(|header| schema.path_named_by(header)).collect();
    let named_plainly: FxHashSet<_> =
        headers.iter().zip(&named).filter(|(header, _)| !header.has_percent()).map(|(_, path)| path).collect();
    for ((header, named), slot) in headers.iter().zip(&named).zip(&mut paths) {
        let Some(path) = named else { continue };
        if slot.is_some() || schema.chosen.iter().any(|(chosen, _)| chosen == path) {
            continue;
        }
        if !header.has_percent() || !matches!(schema.type_at(path), Some(Some(Type::Number | Type::Dice))) {
            *slot = Some(path.clone());
        } else if !named_plainly.contains(named) {
            let stat = dotted(path);
            return Err(Fault::new(format!("`{file}`, {} is in percent, but `{stat}` is not", header.place()))
                .hint(format!("to take its cells as they stand, pass `{{ {stat}: {:?} }}` to `load`", header.text)));
        }
    }
    Ok(paths)
}

fn chosen_paths(file: &str, headers: &[Header], schema: &Schema) -> Result<Vec<Option<Vec<Word>>>> {
    let mut paths: Vec<Option<Vec<Word>>> = vec![None; headers.len()];
    for (path, wanted) in &schema.chosen {
        let is_exact = headers.iter().any(|header| header.text == *wanted);
        let matches = |text: &str| if is_exact { text == wanted } else { squeezed(text) == squeezed(wanted) };
        if !headers.iter().any(|header| matches(&header.text)) {
            let texts = headers.iter().map(|header| header.text.as_str());
            return Err(Fault::new(format!("`{file}` has no column {} for `{}`", quote(wanted), dotted(path)))
                .maybe_hint(suggest::nearest_or_all(wanted, texts, "its columns are")));
        }
        for (header, slot) in headers.iter().zip(&mut paths).filter(|(header, _)| matches(&header.text)) {
            if let Some(other) = slot.replace(path.clone()) {
                let (place, first, second) = (header.place(), dotted(&other), dotted(path));
                return Err(Fault::new(format!("`{file}`, {place} is chosen for both `{first}` and `{second}`")));
            }
        }
    }
    Ok(paths)
}

/// Where a column that fills no stat is kept. That is never under a stat's name.
fn field_path(header: &Header, schema: &Schema) -> Vec<Word> {
    let whole = snake_case(&header.text);
    let is_stat = |name: &str| schema.names().any(|stat| stat == name);
    let name = match &header.steps[..] {
        _ if whole.is_empty() => format!("column_{}", letters(header.position.unwrap_or(0)).to_lowercase()),
        [first, keys @ ..] if !keys.is_empty() && !is_stat(&snake_case(first)) => {
            return [snake_case(first).into()].into_iter().chain(keys.iter().map(|step| key(step).into())).collect();
        }
        _ if !is_stat(&whole) => whole,
        _ if header.has_percent() => whole + "_percent",
        _ => format!("other_{whole}"),
    };
    vec![name.into()]
}

/// The stat that a header may have been meant for, among those that no other column fills.
fn nearly(header: &Header, schema: &Schema, filled: &FxHashSet<Word>) -> Option<String> {
    let name = snake_case(&header.text);
    let words: Vec<&str> = name.split('_').collect();
    let record = words.iter().position(|word| schema.is_record(word)).filter(|_| words.len() == 2);
    if let Some(at) = record {
        return Some(format!("{}.{}", words[at], words[1 - at]));
    }
    let open = || schema.names().filter(|stat| !filled.contains(&Word::from(stat)));
    let initials: String = words.iter().filter_map(|word| word.chars().next()).collect();
    let shortens = |stat: &str| stat.starts_with(&format!("{name}_"));
    let holds = |stat: &str| format!("_{name}_").contains(&format!("_{stat}_"));
    let same_words = |stat: &str| stat.split('_').count() == words.len() && stat.split('_').all(|w| words.contains(&w));
    suggest::nearest(&name, open())
        .or_else(|| open().find(|&stat| stat == initials || shortens(stat) || holds(stat) || same_words(stat)))
        .map(String::from)
}

fn first_step(text: &str) -> &str {
    text.split_once('.').map_or(text, |(first, _)| first)
}

pub fn dotted(path: &[Word]) -> String {
    path.iter().map(Word::as_str).collect::<Vec<_>>().join(".")
}
