//! One Pokémon as a question finds it, with every name resolved.

use super::dex::{AbilityEntry, ItemEntry, Move, Nature, Species, Stages, Stat, Stats, Type, Types};
use crate::word::Word;

pub const MAX_LEVEL: i32 = 100;
pub const MAX_IV: i32 = 31;
pub const MAX_EV: i32 = 252;
pub const MAX_EV_TOTAL: i32 = 510;
/// Bad poison grows no further.
pub const MOST_TOXIC_TURNS: i32 = 15;

#[derive(Clone, Copy, Debug)]
pub struct Set {
    /// What the script calls it.
    pub name: Word,
    /// `None` for raw numbers.
    pub species: Option<&'static Species>,
    pub training: Training,
    pub stats: Stats,
    /// From 0 to its max HP.
    pub hp: i32,
    /// Its original types.
    pub types: Types,
    pub ability: Option<&'static AbilityEntry>,
    pub item: Option<&'static ItemEntry>,
    pub tera: Option<Type>,
    pub status: Status,
    pub toxic_turns: i32,
    pub gender: Gender,
    pub boosts: Stages,
    pub attack: Option<Move>,
    pub crit: bool,
    pub hits: Option<u8>,
    pub ability_on: bool,
    pub allies_fainted: i32,
    pub metronome: i32,
    pub focus_energy: bool,
    pub leech_seed: bool,
    pub salt_cure: bool,
    pub side: Side,
}

/// What turns base stats into stats.
#[derive(Clone, Copy, Debug)]
pub struct Training {
    pub level: i32,
    pub nature: Option<&'static Nature>,
    pub evs: Stats,
    pub ivs: Stats,
}

/// What is on a Pokémon's own side.
#[derive(Clone, Copy, Debug, Default)]
pub struct Side {
    pub tailwind: bool,
    pub helping_hand: bool,
    pub battery: bool,
    pub power_spot: bool,
    pub friend_guard: bool,
    pub reflect: bool,
    pub light_screen: bool,
    pub aurora_veil: bool,
    pub stealth_rock: bool,
    pub spikes: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Healthy,
    Burn,
    Paralysis,
    Poison,
    Toxic,
    Sleep,
    Freeze,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gender {
    None,
    Male,
    Female,
}

impl Set {
    pub fn max_hp(&self) -> i32 {
        self.stats[Stat::Hp]
    }

    /// The base stat from which its training gives this stat; `None` where that is overridden.
    pub fn base_behind(&self, stat: Stat) -> Option<i32> {
        Some(self.species?.base_stats[stat]).filter(|&base| self.training.stat(stat, base) == self.stats[stat])
    }

    /// Whether it is any forme of the species.
    pub fn is_a(&self, base: &str) -> bool {
        self.species.is_some_and(|species| species.base == base)
    }

    pub fn is_forme(&self, name: &str) -> bool {
        self.species.is_some_and(|species| species.name == name)
    }

    /// The Tera type, unless that is Stellar, which keeps the original types.
    pub fn current_types(&self) -> Types {
        self.tera.filter(|&tera| tera != Type::Stellar).map_or(self.types, Types::only)
    }
}

impl Side {
    pub fn has_hazards(&self) -> bool {
        self.stealth_rock || self.spikes > 0
    }

    /// Gives each of two partners the wind and the screens of the other.
    pub fn share_with(&mut self, partner: &mut Self) {
        for (own, other) in [
            (&mut self.tailwind, &mut partner.tailwind),
            (&mut self.reflect, &mut partner.reflect),
            (&mut self.light_screen, &mut partner.light_screen),
            (&mut self.aurora_veil, &mut partner.aurora_veil),
        ] {
            *own |= *other;
            *other = *own;
        }
    }
}

impl Training {
    pub fn stat(&self, stat: Stat, base: i32) -> i32 {
        let core = (2 * base + self.ivs[stat] + self.evs[stat] / 4) * self.level / 100;
        match stat {
            Stat::Hp => core + self.level + 10,
            _ => (core + 5) * self.nature_percent(stat) / 100,
        }
    }

    /// The sum that [`Self::stat`] does, for a stat other than HP.
    pub fn working(&self, stat: Stat, base: i32) -> String {
        let sum = format!("(2 × {base} + {} + {}/4) × {}/100 + 5", self.ivs[stat], self.evs[stat], self.level);
        match self.nature_percent(stat) {
            100 => sum,
            percent => format!("({sum}) × {percent}/100"),
        }
    }

    pub fn nature_percent(&self, stat: Stat) -> i32 {
        match self.nature {
            Some(nature) if nature.raises == Some(stat) => 110,
            Some(nature) if nature.lowers == Some(stat) => 90,
            _ => 100,
        }
    }
}

impl Default for Training {
    fn default() -> Self {
        Self { level: MAX_LEVEL, nature: None, evs: Stats::all(0), ivs: Stats::all(MAX_IV) }
    }
}

impl Status {
    pub const ALL: [(Self, &str); 7] = [
        (Self::Healthy, "none"),
        (Self::Burn, "burn"),
        (Self::Paralysis, "paralysis"),
        (Self::Poison, "poison"),
        (Self::Toxic, "toxic"),
        (Self::Sleep, "sleep"),
        (Self::Freeze, "freeze"),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    pub fn is_poison(self) -> bool {
        matches!(self, Self::Poison | Self::Toxic)
    }
}

impl Gender {
    pub const ALL: [(Self, &str); 3] = [(Self::None, "N"), (Self::Male, "M"), (Self::Female, "F")];

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }
}
