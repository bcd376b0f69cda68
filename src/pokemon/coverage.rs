//! How far the rules model each move, ability and item. Whatever is not named, here or in `dex::effects`, is not
//! modelled.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::dex::{Ability, AbilityEntry, Catalog, DEX, Item, ItemEntry, Move, Script, Trait};
use super::scene::Question;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    Modelled,
    /// Modelled under a convention, which a report states for this question and the longer ones.
    Assumed(Question, Convention),
    NoBearing,
    /// Something that it does is left out, and can change the answer to this question and the longer ones.
    NotModelled(Question),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Convention {
    NothingOnEntry,
    FormeIsFixed,
    OnlyWhenOn,
    ConditionHolds,
    BonusIsOff,
    LandsAtOnce,
}

impl Convention {
    /// What follows the name in a note.
    pub fn wording(self) -> &'static str {
        match self {
            Self::NothingOnEntry => "does nothing on entry here: `boosts` and the field are taken as given",
            Self::FormeIsFixed => "changes no forme here: give the forme as `species`",
            Self::OnlyWhenOn => "changes damage only while `ability_on` is true, which stays as given",
            Self::ConditionHolds => "is taken to meet its condition every time",
            Self::BonusIsOff => "has no bonus from earlier events: set its `power` to give it one",
            Self::LandsAtOnce => "is taken to land at once",
        }
    }
}

/// Names between commas, under their class.
type Table = &'static [(Class, &'static str)];

const ABILITIES: Table = &[
    (
        Class::Assumed(Question::Damage, Convention::NothingOnEntry),
        "Costar, Curious Medicine, Dauntless Shield, Download, Drizzle, Drought, Electric Surge, \
         Embody Aspect (Cornerstone), Embody Aspect (Hearthflame), Embody Aspect (Teal), Embody Aspect (Wellspring), \
         Grassy Surge, Hadron Engine, Hospitality, Imposter, Intimidate, Intrepid Sword, Misty Surge, Orichalcum Pulse, \
         Psychic Surge, Sand Stream, Screen Cleaner, Snow Warning, Supersweet Syrup, Teraform Zero, Trace",
    ),
    (
        Class::Assumed(Question::Damage, Convention::FormeIsFixed),
        "Hunger Switch, Multitype, Shields Down, Tera Shift, Zero to Hero",
    ),
    (Class::Assumed(Question::Damage, Convention::OnlyWhenOn), "Electromorphosis, Minus, Plus, Slow Start, Stakeout"),
    (Class::Assumed(Question::Fight, Convention::OnlyWhenOn), "Flash Fire"),
    (
        Class::NoBearing,
        "Anticipation, Arena Trap, Aroma Veil, Ball Fetch, Corrosion, Early Bird, Forewarn, Frisk, Good as Gold, \
         Guard Dog, Honey Gather, Illusion, Immunity, Inner Focus, Insomnia, Leaf Guard, Limber, Magic Bounce, \
         Magma Armor, Magnet Pull, Mycelium Might, Natural Cure, Oblivious, Own Tempo, Pastel Veil, Pickup, \
         Poison Puppeteer, Prankster, Pressure, Propeller Tail, Regenerator, Run Away, Serene Grace, Shadow Tag, Stalwart, \
         Steadfast, Suction Cups, Sweet Veil, Synchronize, Tangled Feet, Telepathy, Toxic Debris, Unseen Fist, \
         Vital Spirit, Water Veil, Wonder Skin",
    ),
    (
        Class::NotModelled(Question::Turns),
        "Aftermath, Anger Point, Anger Shell, Bad Dreams, Berserk, Cheek Pouch, Cud Chew, Cursed Body, Cute Charm, \
         Effect Spore, Flame Body, Gulp Missile, Harvest, Healer, Hydration, Magician, Moody, Opportunist, Pickpocket, \
         Poison Point, Poison Touch, Shed Skin, Static, Symbiosis, Toxic Chain, Truant",
    ),
    (
        Class::NotModelled(Question::Fight),
        "Battle Bond, Beast Boost, Dancer, Libero, Power of Alchemy, Protean, Quick Draw, Receiver, Soul-Heart, Stall, \
         Stench, Wind Power",
    ),
];

const ITEMS: Table = &[
    (
        Class::Assumed(Question::Damage, Convention::NothingOnEntry),
        "Adrenaline Orb, Electric Seed, Grassy Seed, Misty Seed, Psychic Seed, Room Service",
    ),
    (Class::Assumed(Question::Damage, Convention::FormeIsFixed), "Rusted Shield, Rusted Sword"),
    (
        Class::NoBearing,
        "Auspicious Armor, Berry Sweet, Big Nugget, Bottle Cap, Chipped Pot, Clover Sweet, Cracked Pot, Damp Rock, \
         Dawn Stone, Destiny Knot, Dragon Scale, Dubious Disc, Dusk Stone, Eject Button, Eject Pack, Electirizer, \
         Fire Stone, Flower Sweet, Galarica Cuff, Galarica Wreath, Gold Bottle Cap, Grepa Berry, Heat Rock, \
         Hondew Berry, Ice Stone, Icy Rock, Kelpsy Berry, Leaf Stone, Leppa Berry, Light Clay, Love Sweet, Magmarizer, \
         Malicious Armor, Masterpiece Teacup, Mental Herb, Metal Alloy, Moon Stone, Oval Stone, Persim Berry, \
         Pomeg Berry, Power Herb, Pretty Feather, Prism Scale, Protector, Qualot Berry, Rare Bone, Reaper Cloth, \
         Red Card, Ribbon Sweet, Shed Shell, Shiny Stone, Smooth Rock, Star Sweet, Strawberry Sweet, Sun Stone, \
         Sweet Apple, Syrupy Apple, Tamato Berry, Tart Apple, Terrain Extender, Thunder Stone, Unremarkable Teacup, \
         Up-Grade, Water Stone",
    ),
    (
        Class::NotModelled(Question::Turns),
        "Absorb Bulb, Aspear Berry, Binding Band, Blunder Policy, Cell Battery, Cheri Berry, Chesto Berry, Enigma Berry, \
         Flame Orb, Grip Claw, Jaboca Berry, Lansat Berry, Lum Berry, Luminous Moss, Micle Berry, Mirror Herb, \
         Pecha Berry, Rawst Berry, Rowap Berry, Shell Bell, Snowball, Starf Berry, Sticky Barb, Toxic Orb",
    ),
    (Class::NotModelled(Question::Fight), "Custap Berry, King's Rock, Lagging Tail, Quick Claw, Razor Fang"),
];

const MOVES: Table = &[
    (
        Class::Assumed(Question::Damage, Convention::ConditionHolds),
        "Belch, Fake Out, First Impression, Focus Punch, Last Resort, Snore, Sucker Punch, Thunderclap, Upper Hand",
    ),
    (
        Class::Assumed(Question::Damage, Convention::BonusIsOff),
        "Assurance, Avalanche, Echoed Voice, Fire Pledge, Fury Cutter, Fusion Bolt, Fusion Flare, Grass Pledge, Lash Out, \
         Rage Fist, Retaliate, Rollout, Round, Stomping Tantrum, Temper Flare, Water Pledge",
    ),
    // What these do besides their damage needs switching, PP, an ally or a status move.
    (
        Class::Modelled,
        "Ceaseless Edge, Circle Throw, Dragon Darts, Dragon Tail, Eerie Spell, Flip Turn, Hyperspace Fury, Jaw Lock, \
         Order Up, Pay Day, Pollen Puff, Snipe Shot, Spirit Shackle, Stone Axe, U-turn, Volt Switch",
    ),
    (
        Class::NotModelled(Question::Turns),
        "Bind, Blood Moon, Bug Bite, Covet, Double Shock, Fire Spin, Fling, Gigaton Hammer, Incinerate, Inferno, \
         Infestation, Magma Storm, Mortal Spin, Nuzzle, Outrage, Petal Dance, Pluck, Psychic Noise, Raging Fury, \
         Relic Song, Sand Tomb, Smack Down, Sparkling Aria, Syrup Bomb, Thief, Thrash, Thunder Cage, Uproar, Whirlpool, \
         Wrap, Zap Cannon",
    ),
    (
        Class::NotModelled(Question::Fight),
        "Alluring Voice, Beak Blast, Burning Jealousy, Dynamic Punch, Fake Out, Fell Stinger, Glaive Rush, Throat Chop, \
         Upper Hand",
    ),
];

/// The only case in which an ability or item that is not modelled acts. It needs no warning outside it.
#[derive(Clone, Copy, Debug)]
pub enum Occasion {
    Hit,
    Contact,
    Attacking,
    Status,
    NoStatus,
}

const OCCASIONS: [(Occasion, &str); 5] = [
    (
        Occasion::Hit,
        "Absorb Bulb, Anger Point, Anger Shell, Berserk, Cell Battery, Cursed Body, Enigma Berry, Focus Band, Ice Face, \
         Jaboca Berry, Luminous Moss, Rowap Berry, Snowball",
    ),
    (Occasion::Contact, "Aftermath, Cute Charm, Effect Spore, Flame Body, Pickpocket, Poison Point, Static"),
    (
        Occasion::Attacking,
        "Binding Band, Blunder Policy, Grip Claw, Gulp Missile, Lansat Berry, Magician, Micle Berry, Poison Touch, \
         Shell Bell, Toxic Chain, Truant",
    ),
    (
        Occasion::Status,
        "Aspear Berry, Cheri Berry, Chesto Berry, Hydration, Lum Berry, Pecha Berry, Rawst Berry, Shed Skin",
    ),
    (Occasion::NoStatus, "Flame Orb, Toxic Orb"),
];

impl Occasion {
    pub fn of(name: &str) -> Option<Self> {
        static INDEX: LazyLock<FxHashMap<&str, Occasion>> = LazyLock::new(|| {
            OCCASIONS
                .iter()
                .flat_map(|&(occasion, names)| names.split(", ").map(move |name| (name, occasion)))
                .collect()
        });
        INDEX.get(name).copied()
    }
}

/// The classes of a catalog's entries, by number. Most have one; Fake Out has a convention, and a flinch that is not
/// modelled.
struct Index(Vec<SmallVec<[Class; 2]>>);

impl Index {
    fn of<T>(catalog: &Catalog<T>, table: Table, otherwise: impl Fn(&T) -> Class) -> Self {
        let mut listed = FxHashMap::<_, SmallVec<_>>::default();
        for &(class, names) in table {
            names.split(", ").for_each(|name| listed.entry(name).or_default().push(class));
        }
        let classes = |(name, entry)| listed.remove(name).unwrap_or_else(|| smallvec![otherwise(entry)]);
        Self(catalog.names().zip(catalog.entries()).map(classes).collect())
    }

    fn classes(&self, number: u16) -> &[Class] {
        self.0.get(usize::from(number)).map_or(&[], |classes| classes)
    }
}

fn modelled_if(known: bool) -> Class {
    if known { Class::Modelled } else { Class::NotModelled(Question::Damage) }
}

impl AbilityEntry {
    pub fn classes(&self) -> &'static [Class] {
        static INDEX: LazyLock<Index> =
            LazyLock::new(|| Index::of(&DEX.abilities, ABILITIES, |entry| modelled_if(entry.effect != Ability::Other)));
        INDEX.classes(self.number)
    }
}

impl ItemEntry {
    pub fn classes(&self) -> &'static [Class] {
        static INDEX: LazyLock<Index> = LazyLock::new(|| {
            Index::of(&DEX.items, ITEMS, |entry| match entry.effect {
                Item::Ball => Class::NoBearing,
                effect => modelled_if(effect != Item::Other),
            })
        });
        INDEX.classes(self.number)
    }
}

impl Move {
    /// A move made of raw numbers has none.
    pub fn classes(&self) -> &'static [Class] {
        static INDEX: LazyLock<Index> = LazyLock::new(|| {
            Index::of(&DEX.moves, MOVES, |entry| match entry.is(Trait::Slow) {
                true => Class::Assumed(Question::Turns, Convention::LandsAtOnce),
                false => modelled_if(entry.script != Script::Other || !entry.is(Trait::Scripted)),
            })
        });
        INDEX.classes(self.number)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn every_listed_name_is_in_the_data() {
        let names = |table: Table| table.iter().flat_map(|(_, names)| names.split(", "));
        for name in names(ABILITIES) {
            assert_eq!(DEX.abilities.find(name).unwrap().name, name);
        }
        for name in names(ITEMS) {
            assert_eq!(DEX.items.find(name).unwrap().name, name);
        }
        for name in names(MOVES) {
            assert_eq!(DEX.moves.find(name).unwrap().name, name);
        }
        for name in OCCASIONS.iter().flat_map(|(_, names)| names.split(", ")) {
            assert!(DEX.abilities.names().chain(DEX.items.names()).any(|known| known == name), "{name}");
        }
    }

    #[test]
    fn classes() {
        let mut lists: BTreeMap<_, Vec<&str>> = BTreeMap::new();
        let mut file = |kind, name, classes: &[Class]| {
            classes.iter().for_each(|&class| lists.entry((kind, class)).or_default().push(name));
        };
        DEX.abilities.entries().for_each(|entry| file("abilities", entry.name, entry.classes()));
        DEX.items.entries().for_each(|entry| file("items", entry.name, entry.classes()));
        DEX.moves.entries().for_each(|entry| file("moves", entry.name, entry.classes()));

        let section = |((kind, class), names): (&(&str, Class), &Vec<&str>)| {
            let lines: Vec<String> = names.chunk_by(|a, b| a[..1] == b[..1]).map(|names| names.join(", ")).collect();
            format!("# {} {kind}: {class:?}\n{}\n", names.len(), lines.join("\n"))
        };
        insta::assert_snapshot!(lists.iter().map(section).collect::<Vec<_>>().join("\n"));
    }
}
