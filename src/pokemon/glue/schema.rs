//! The stats that scripts give a Pokémon and the field.

use std::sync::Arc;

use crate::num::Num;
use crate::pokemon::dex::{Stages, Stat as Which};
use crate::pokemon::set::{MAX_EV, MAX_IV, MAX_LEVEL, MOST_TOXIC_TURNS};
use crate::syntax::ast::Type;
use crate::value::{Limit, NativeStats, Rules, Schema, Stat, Style, Value};

/// The most that an overridden stat, or a move's power, can be.
pub const MAX_STAT: i32 = 9999;
pub const MAX_BASE_STAT: i32 = 255;

/// What a stat holds, with its default and limits.
#[derive(Clone, Copy)]
pub enum Shape {
    /// False by default.
    Switch,
    Name(Option<&'static str>),
    Number(Option<i32>, i32, i32),
    /// A number for each of these keys.
    Numbers(&'static [Which], Option<i32>, i32, i32),
    List,
    Move,
}

macro_rules! stats {
    ($name:ident after $common:literal { $($variant:ident $key:literal $shape:expr, $meaning:literal;)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($variant),* }

        impl $name {
            const ALL: &[(Self, &str, Shape, &str)] = &[$((Self::$variant, $key, $shape, $meaning)),*];

            pub fn named(key: &str) -> Option<Self> {
                match key {
                    $($key => Some(Self::$variant),)*
                    _ => None,
                }
            }

            /// The stat at a position of the schema, unless it is one that all rules have.
            pub fn at(position: usize) -> Option<Self> {
                Self::ALL.get(position.checked_sub($common)?).map(|row| row.0)
            }
        }
    };
}

stats! { Key after 4 {
    Species "species" Shape::Name(None), "the exact forme, as Showdown names it";
    Level "level" Shape::Number(Some(MAX_LEVEL), 1, MAX_LEVEL), "its level";
    Nature "nature" Shape::Name(Some("neutral")), "raises one stat by a tenth, and lowers another";
    Evs "evs" Shape::Numbers(&Which::SIX, Some(0), 0, MAX_EV), "effort values: hp atk def spa spd spe";
    Ivs "ivs" Shape::Numbers(&Which::SIX, Some(MAX_IV), 0, MAX_IV), "individual values: hp atk def spa spd spe";
    Boosts "boosts" Shape::Numbers(&Which::STAGED, Some(0), -Stages::LIMIT, Stages::LIMIT),
        "stages: atk def spa spd spe accuracy evasion";
    Ability "ability" Shape::Name(Some("none")), "the species' first, unless given";
    Item "item" Shape::Name(Some("none")), "what it holds";
    Tera "tera" Shape::Name(Some("none")), "the type that it has Terastallized to";
    TeraType "tera_type" Shape::Name(None), "the type that it could Terastallize to; changes nothing by itself";
    Status "status" Shape::Name(Some("none")), "burn, paralysis, poison, toxic, sleep or freeze";
    ToxicTurns "toxic_turns" Shape::Number(Some(0), 0, MOST_TOXIC_TURNS), "the turns for which `toxic` has hurt it already";
    Move "move" Shape::Move, "a name, or a record of name, power, type and category; the first of `moves` unless given";
    Moves "moves" Shape::List, "the moves that it knows";
    Crit "crit" Shape::Switch, "every hit is critical";
    Hits "hits" Shape::Number(None, 1, 10), "fixes the count of a move that hits several times";
    AbilityOn "ability_on" Shape::Switch, "switches on Flash Fire, Slow Start, Stakeout, Plus, Minus, Electromorphosis or Unburden";
    AlliesFainted "allies_fainted" Shape::Number(Some(0), 0, 100), "for Supreme Overlord and Last Respects";
    Metronome "metronome" Shape::Number(Some(0), 0, 100), "earlier uses of the move in a row, for the item";
    Gender "gender" Shape::Name(Some("N")), "M, F, or N for none";
    FocusEnergy "focus_energy" Shape::Switch, "it is under Focus Energy";
    LeechSeed "leech_seed" Shape::Switch, "it is seeded";
    SaltCure "salt_cure" Shape::Switch, "it is under Salt Cure";
    Tailwind "tailwind" Shape::Switch, "Tailwind is on its side";
    HelpingHand "helping_hand" Shape::Switch, "an ally gives it a Helping Hand";
    Battery "battery" Shape::Switch, "an ally has Battery";
    PowerSpot "power_spot" Shape::Switch, "an ally has Power Spot";
    FriendGuard "friend_guard" Shape::Switch, "an ally has Friend Guard";
    Reflect "reflect" Shape::Switch, "Reflect is on its side";
    LightScreen "light_screen" Shape::Switch, "Light Screen is on its side";
    AuroraVeil "aurora_veil" Shape::Switch, "Aurora Veil is on its side";
    StealthRock "stealth_rock" Shape::Switch, "it enters on Stealth Rock";
    Spikes "spikes" Shape::Number(Some(0), 0, 3), "the layers of Spikes that it enters on";
    Stats "stats" Shape::Numbers(&Which::SIX, None, 1, MAX_STAT), "from the species and training, unless given";
    BaseStats "base_stats" Shape::Numbers(&Which::SIX, None, 1, MAX_BASE_STAT), "the species', unless given";
    Types "types" Shape::List, "one or two; the species', unless given";
}}

stats! { FieldKey after 0 {
    Weather "weather" Shape::Name(Some("none")), "rain, sun, sand or snow";
    Terrain "terrain" Shape::Name(Some("none")), "electric, grassy, psychic or misty";
    Doubles "doubles" Shape::Switch, "spread moves have two targets, and screens are weaker";
    Gravity "gravity" Shape::Switch, "Gravity is in effect";
    MagicRoom "magic_room" Shape::Switch, "items do nothing";
    WonderRoom "wonder_room" Shape::Switch, "Def and SpD trade places";
    TrickRoom "trick_room" Shape::Switch, "the slower moves first";
    SwordOfRuin "sword_of_ruin" Shape::Switch, "a third Pokémon has Sword of Ruin";
    BeadsOfRuin "beads_of_ruin" Shape::Switch, "a third Pokémon has Beads of Ruin";
    TabletsOfRuin "tablets_of_ruin" Shape::Switch, "a third Pokémon has Tablets of Ruin";
    VesselOfRuin "vessel_of_ruin" Shape::Switch, "a third Pokémon has Vessel of Ruin";
    Luck "luck" Shape::Switch, "accuracy and critical hits are rolled";
}}

impl Key {
    pub fn position(self) -> usize {
        4 + self as usize
    }

    pub fn key(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    /// Whether nothing else about a set is worked out from it.
    pub fn stands_alone(self) -> bool {
        !matches!(self, Self::Species | Self::Level | Self::Nature)
            && !matches!(self.shape(), Shape::Numbers(..) | Shape::List)
    }

    pub fn shape(self) -> Shape {
        Self::ALL[self as usize].2
    }
}

pub fn rules(native: &'static dyn NativeStats) -> Rules {
    let mut schema = Schema::new("pokemon".into());
    let mut defaults = [Schema::common_defaults(), Vec::new()];
    let mut limits = [vec![None; defaults[0].len()], Vec::new()];
    let of_a_set = Key::ALL.iter().map(|&(_, key, shape, meaning)| (false, key, shape, meaning));
    let of_the_field = FieldKey::ALL.iter().map(|&(_, key, shape, meaning)| (true, key, shape, meaning));
    for (is_field, key, shape, meaning) in of_a_set.chain(of_the_field) {
        let table = if is_field { &mut schema.field } else { &mut schema.combatant };
        table.add(Stat { name: key.into(), ty: shape.ty(), is_state: false, span: None, meaning });
        defaults[usize::from(is_field)].push(shape.default());
        limits[usize::from(is_field)].push(shape.bounds().map(|(low, high)| Limit {
            low: Num::int(low.into()),
            high: Num::int(high.into()),
            style: Style::Plain,
        }));
    }
    let schema = Arc::new(schema);
    Rules {
        schema,
        defaults,
        limits,
        hooks: Vec::new(),
        simultaneous: false,
        figures: Vec::new(),
        native: Some(native),
    }
}

impl Shape {
    fn ty(self) -> Option<Type> {
        match self {
            Self::Switch => Some(Type::Bool),
            Self::Name(_) => Some(Type::Text),
            Self::Number(..) => Some(Type::Number),
            Self::Numbers(..) => Some(Type::Record(Some(Box::new(Type::Number)))),
            Self::List => Some(Type::List),
            Self::Move => None,
        }
    }

    pub fn default(self) -> Value {
        match self {
            Self::Switch => Value::Bool(false),
            Self::Name(Some(name)) => Value::text(name),
            Self::Number(Some(number), ..) => Value::int(number.into()),
            Self::Numbers(keys, Some(number), ..) => {
                Value::record(keys.iter().map(|stat| (stat.key(), Value::int(number.into()))))
            }
            Self::List => Value::list([]),
            _ => Value::Nothing,
        }
    }

    pub fn bounds(self) -> Option<(i32, i32)> {
        match self {
            Self::Number(_, low, high) | Self::Numbers(_, _, low, high) => Some((low, high)),
            _ => None,
        }
    }
}
