//! Reads a team in Pokémon Showdown's export format.

use super::dex::{AbilityEntry, DEX, ItemEntry, Move, Nature, Species, Stat, Stats, Type, choose, same_name};
use super::set::{Gender, MAX_EV, MAX_IV, MAX_LEVEL};
use crate::fault::{Fault, Result};

const MOVES_IN_A_SET: usize = 4;
/// What word processors make of `-`.
const DASHES: [char; 3] = ['–', '—', '−'];
const IGNORED_LINES: [&str; 6] = ["Shiny", "Happiness", "Pokeball", "Dynamax Level", "Gigantamax", "Hidden Power"];

/// One set. What is `None` was left out.
#[derive(Clone, Debug)]
pub struct Pasted {
    /// Where it starts, counting from 1.
    pub line: usize,
    pub nickname: Option<String>,
    pub species: &'static Species,
    pub gender: Option<Gender>,
    pub item: Option<&'static ItemEntry>,
    pub ability: Option<&'static AbilityEntry>,
    pub level: Option<i32>,
    pub tera_type: Option<Type>,
    pub nature: Option<&'static Nature>,
    pub evs: Option<Stats>,
    pub ivs: Option<Stats>,
    pub moves: Vec<&'static Move>,
}

#[derive(Debug)]
pub struct PasteError {
    /// Counts from 1.
    pub line: usize,
    pub fault: Fault,
}

/// Every line is read, ignored by name, or refused.
pub fn read(text: &str) -> Result<Vec<Pasted>, PasteError> {
    let mut sets = Vec::new();
    let mut after_gap = true;
    let lines = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.trim_end_matches('\r').split('\r'));
    for (number, line) in (1..).zip(lines.map(str::trim)) {
        let is_gap = line.is_empty() || line.starts_with("===");
        if !is_gap {
            read_line(&mut sets, line, number, after_gap).map_err(|fault| PasteError { line: number, fault })?;
        }
        after_gap = is_gap;
    }
    Ok(sets)
}

/// Copying from a web page adds blank lines and loses them, so a gap only says which reading to try first.
fn read_line(sets: &mut Vec<Pasted>, line: &str, number: usize, after_gap: bool) -> Result<()> {
    let heading = || Pasted::start(line, number);
    match Detail::recognise(line) {
        None => sets.push(heading().map_err(|fault| if after_gap { fault } else { unreadable(line, fault) })?),
        Some(_) if after_gap && let Ok(set) = heading() => sets.push(set),
        Some(detail) => {
            let set = sets.last_mut().ok_or_else(|| {
                Fault::new("this line belongs to no Pokémon")
                    .hint("a set starts with its species, such as `Mew @ Leftovers`")
            })?;
            if after_gap && matches!(detail, Detail::Move(_)) && set.moves.len() >= MOVES_IN_A_SET {
                return Err(Fault::new("this move belongs to no Pokémon").hint("is the first line of a set missing?"));
            }
            set.add(detail)?;
        }
    }
    Ok(())
}

/// The error for a line inside a set that is neither a detail nor the start of the next.
fn unreadable(line: &str, as_heading: Fault) -> Fault {
    const LABELS: [&str; 5] = ["Ability", "Level", "Tera Type", "EVs", "IVs"];
    if line.contains('@') {
        return as_heading;
    }
    let label = line.split_once(':').and_then(|(label, _)| crate::suggest::did_you_mean(label, LABELS));
    Fault::new(format!("cannot read the line `{line:.60}`"))
        .hint("a set has lines for `Ability:`, `Level:`, `Tera Type:`, `EVs:`, `IVs:`, `Jolly Nature` and `- Move`")
        .maybe_hint(label.or(as_heading.into_details().hint))
}

/// A line after a set's first.
enum Detail<'a> {
    Move(&'a str),
    /// The newer exports' `[Ability] @ Item`; either half can be empty.
    AbilityAndItem(&'a str, &'a str),
    Level(&'a str),
    TeraType(&'a str),
    Nature(&'a str),
    Evs(&'a str),
    Ivs(&'a str),
    Ignored,
}

impl<'a> Detail<'a> {
    fn recognise(line: &'a str) -> Option<Self> {
        if let Some(name) = line.strip_prefix(['-', '~', '•']).or_else(|| line.strip_prefix(DASHES)) {
            return Some(Self::Move(name.trim()));
        }
        if line.starts_with(['[', '@']) {
            let (ability, item) = line.split_once('@').unwrap_or((line, ""));
            return Some(Self::AbilityAndItem(ability.trim().trim_matches(['[', ']']), item.trim()));
        }
        if let Some((name, _)) = line.rsplit_once(char::is_whitespace).filter(|(_, word)| same_name(word, "Nature")) {
            return Some(Self::Nature(name.trim()));
        }
        let (label, value) = line.split_once(':')?;
        let (is, value) = (|name: &str| same_name(label, name), value.trim());
        Some(match () {
            _ if is("Ability") || is("Trait") => Self::AbilityAndItem(value, ""),
            _ if is("Item") => Self::AbilityAndItem("", value),
            _ if is("Level") => Self::Level(value),
            _ if is("Tera Type") => Self::TeraType(value),
            _ if is("Nature") => Self::Nature(value),
            _ if is("EVs") => Self::Evs(value),
            _ if is("IVs") => Self::Ivs(value),
            _ if IGNORED_LINES.into_iter().any(is) => Self::Ignored,
            _ => return None,
        })
    }
}

impl Pasted {
    /// Reads `Nickname (Species) (M) @ Item` from the right, as a nickname can hold anything.
    fn start(text: &str, line: usize) -> Result<Self> {
        let (who, item) = match text.rsplit_once('@') {
            Some((who, item)) if !item.contains('(') || names_nothing(item) => (who.trim(), item.trim()),
            _ => (text, ""),
        };
        let gendered =
            last_in_parentheses(who).and_then(|(rest, last)| Some((rest, choose("gender", last, &Gender::ALL).ok()?)));
        let (who, gender) = gendered.map_or((who, None), |(rest, gender)| (rest, Some(gender)));
        let (nickname, species) = last_in_parentheses(who).unwrap_or(("", who));
        let mut set = Self {
            line,
            nickname: (!nickname.is_empty()).then(|| nickname.to_owned()),
            species: DEX.species.find(species)?,
            gender,
            item: None,
            ability: None,
            level: None,
            tera_type: None,
            nature: None,
            evs: None,
            ivs: None,
            moves: Vec::new(),
        };
        set.add(Detail::AbilityAndItem("", item))?;
        Ok(set)
    }

    fn add(&mut self, detail: Detail) -> Result<()> {
        let species = self.species.name;
        match detail {
            Detail::Move("") | Detail::Ignored => {}
            Detail::Move(name) if name.contains('/') => {
                return Err(
                    Fault::new("this line names more than one move").hint("keep one, or give each its own line")
                );
            }
            Detail::Move(name) => self.moves.push(DEX.moves.find(name)?),
            Detail::AbilityAndItem(ability, item) => {
                if !names_nothing(ability) {
                    fill(&mut self.ability, DEX.abilities.find(ability)?, species, "an ability")?;
                }
                if !names_nothing(item) {
                    fill(&mut self.item, DEX.items.find(item)?, species, "an item")?;
                }
            }
            Detail::Level(text) => fill(&mut self.level, number(text, "a level", 1, MAX_LEVEL)?, species, "a level")?,
            Detail::TeraType(name) => {
                fill(&mut self.tera_type, choose("Tera type", name, Type::TERA)?, species, "a Tera type")?
            }
            Detail::Nature(name) => self.set_nature(DEX.natures.find(name)?)?,
            Detail::Evs(text) => self.add_evs(text)?,
            Detail::Ivs(text) => {
                let ivs = Spread::read(text, "an IV", MAX_IV, MAX_IV)?.values;
                fill(&mut self.ivs, ivs, species, "IVs")?;
            }
        }
        Ok(())
    }

    fn add_evs(&mut self, text: &str) -> Result<()> {
        let (text, nature) = last_in_parentheses(text).unwrap_or((text, ""));
        let spread = Spread::read(text, "an EV", 0, MAX_EV)?;
        fill(&mut self.evs, spread.values, self.species.name, "EVs")?;
        if !nature.is_empty() {
            self.set_nature(DEX.natures.find(nature)?)?;
        }
        if spread.raised.is_some() || spread.lowered.is_some() {
            let signed =
                DEX.natures.entries().find(|nature| (nature.raises, nature.lowers) == (spread.raised, spread.lowered));
            match signed {
                Some(signed) => self.set_nature(signed)?,
                None if nature.is_empty() => {
                    return Err(
                        Fault::new("these signs fit no nature").hint("name it after the EVs, as in `(Adamant)`")
                    );
                }
                None => {}
            }
        }
        Ok(())
    }

    fn set_nature(&mut self, nature: &'static Nature) -> Result<()> {
        match self.nature.replace(nature) {
            Some(earlier) if earlier.name != nature.name => Err(Fault::new(format!(
                "{} is given two natures, {} and {}",
                self.species.name, earlier.name, nature.name
            ))),
            _ => Ok(()),
        }
    }
}

/// `252+ Atk / 4 Def / - SpA`.
struct Spread {
    values: Stats,
    raised: Option<Stat>,
    lowered: Option<Stat>,
}

impl Spread {
    fn read(text: &str, what: &str, default: i32, most: i32) -> Result<Self> {
        let mut spread = Self { values: Stats::all(default), raised: None, lowered: None };
        let text = text.replace(DASHES, "-");
        let parts = text.split(['/', ',']).map(str::trim).filter(|part| !part.is_empty());
        let parts = parts.map(|part| part.split_at(part.find(char::is_alphabetic).unwrap_or(part.len())));
        let mut seen = Vec::new();
        for (amount, label) in parts.clone() {
            let stat = stat_labelled(label, parts.clone().map(|(_, label)| label))?;
            if seen.contains(&stat) {
                return Err(Fault::new(format!("{} is given twice", stat.label())));
            }
            seen.push(stat);
            let digits = amount.trim().trim_end_matches(['+', '-']);
            match &amount.trim()[digits.len()..] {
                "+" => spread.raised = Some(stat),
                "-" => spread.lowered = Some(stat),
                _ if digits.is_empty() => return Err(Fault::new(format!("{} has no number before it", stat.label()))),
                _ => {}
            }
            if !digits.is_empty() {
                spread.values[stat] = number(digits, what, 0, most)?;
            }
        }
        Ok(spread)
    }
}

/// `Spd` was Speed in older exports, and `SpD` is Special Defence. The other labels on the line say which it is
/// where they can, and its letter case where they cannot.
fn stat_labelled<'a>(label: &str, mut others: impl Iterator<Item = &'a str> + Clone) -> Result<Stat> {
    if !same_name(label, "SpD") || label == "SpD" {
        return choose("stat", label, &Stat::LABELS);
    }
    if others.clone().any(|other| same_name(other, "Spe") || same_name(other, "Speed")) {
        Ok(Stat::Spd)
    } else if label == "Spd" || others.any(|other| same_name(other, "SDef") || same_name(other, "SAtk")) {
        Ok(Stat::Spe)
    } else {
        Err(Fault::new(format!("`{label}` could be Special Defence or Speed")).hint("write `SpD` or `Spe`"))
    }
}

fn number(text: &str, what: &str, least: i32, most: i32) -> Result<i32> {
    let number = text.trim().parse().ok().filter(|number| (least..=most).contains(number));
    number.ok_or_else(|| Fault::new(format!("{what} is a whole number from {least} to {most}, not `{text:.20}`")))
}

fn fill<T>(slot: &mut Option<T>, value: T, species: &str, what: &str) -> Result<()> {
    match slot.replace(value) {
        None => Ok(()),
        Some(_) => Err(Fault::new(format!("{species} has {what} already")).hint("is the first line of a set missing?")),
    }
}

fn names_nothing(name: &str) -> bool {
    ["", "None", "No Item", "No Ability"].into_iter().any(|nothing| same_name(name, nothing))
}

/// Splits `before (last)`.
fn last_in_parentheses(text: &str) -> Option<(&str, &str)> {
    let (before, last) = text.strip_suffix(')')?.rsplit_once('(')?;
    Some((before.trim(), last.trim()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn only(text: &str) -> Pasted {
        let mut sets = read(text).unwrap();
        assert_eq!(sets.len(), 1);
        sets.remove(0)
    }

    fn refusal(text: &str) -> String {
        let PasteError { line, fault } = read(text).unwrap_err();
        format!("{line}: {}", fault.message)
    }

    #[test]
    fn the_first_line_is_read_from_the_right() {
        for (text, nickname, gender, item) in [
            ("Blissey (F)", None, Some(Gender::Female), None),
            ("Egg (the 2nd) (Blissey) (F) @ leftovers", Some("Egg (the 2nd)"), Some(Gender::Female), Some("Leftovers")),
            ("me@home (Blissey)", Some("me@home"), None, None),
            ("~Nurse~ (Blissey) @ (No Item)", Some("~Nurse~"), None, None),
        ] {
            let set = only(text);
            assert_eq!(set.species.name, "Blissey");
            assert_eq!((set.nickname.as_deref(), set.gender, set.item.map(|item| item.name)), (nickname, gender, item));
        }
    }

    #[test]
    fn old_and_new_exports_give_the_same_set() {
        let usual = "Mew @ Life Orb\nAbility: Synchronize\nEVs: 252 SpA / 4 SpD / 252 Spe\nTimid Nature\n- Surf";
        for other in [
            "Mew @ Life Orb\rTrait: Synchronize\rEVs: 252 SAtk / 4 SDef / 252 Spd\rTimid Nature\r~ Surf",
            "Mew\n[Synchronize] @ Life Orb\n- Surf\n-\nEVs: - Atk / 252 SpA / 4 SpD / 252+ Spe (Timid)",
            "Mew @ Life Orb\nAbility: Synchronize\nEVs: – Atk / 252 SpA / 4 SpD / 252+ Spe\n– Surf",
            "Mew @ Life Orb\n\nability: synchronize\n\nevs: - atk/252 spa/4 spd/252+ spe\n\nShiny: Yes\n\n-surf",
        ] {
            assert_eq!(format!("{:?}", only(other)), format!("{:?}", only(usual)));
        }
    }

    #[test]
    fn sets_that_lost_their_blank_line_stay_apart() {
        let sets = read("\u{feff}=== [gen9] A ===\r\n\r\nMew\r\n- Surf\r\nDitto @ Leftovers\r\n- Transform").unwrap();
        let found: Vec<_> = sets.iter().map(|set| (set.line, set.species.name, set.moves.len())).collect();
        assert_eq!(found, [(3, "Mew", 1), (5, "Ditto", 1)]);
    }

    #[test]
    fn a_line_that_cannot_be_read_is_named() {
        assert_eq!(refusal("Mew\nLevl: 50"), "2: cannot read the line `Levl: 50`");
        assert_eq!(refusal("Mew\n\nAmoongus"), "3: unknown species `Amoongus`");
        assert_eq!(refusal("Mew\nEVs: 300 HP"), "2: an EV is a whole number from 0 to 252, not `300`");
        assert_eq!(refusal("Mew\nEVs: 4 spd"), "2: `spd` could be Special Defence or Speed");
        assert_eq!(refusal("Mew\nLevel: 5\n\nLevel: 6"), "4: Mew has a level already");
        assert_eq!(refusal("Mew\nEVs: 4+ Atk / - SpA (Bold)"), "2: Mew is given two natures, Bold and Adamant");
        assert_eq!(refusal("- Surf"), "1: this line belongs to no Pokémon");
    }
}
