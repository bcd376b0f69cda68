//! What surrounds both sides.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Field {
    pub weather: Weather,
    pub terrain: Terrain,
    pub doubles: bool,
    pub gravity: bool,
    pub magic_room: bool,
    pub wonder_room: bool,
    pub trick_room: bool,
    /// These four stand for the ability of a Pokémon outside the question.
    pub sword_of_ruin: bool,
    pub beads_of_ruin: bool,
    pub tablets_of_ruin: bool,
    pub vessel_of_ruin: bool,
    /// Accuracy and critical hits are rolled.
    pub luck: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Weather {
    #[default]
    Clear,
    Rain,
    Sun,
    Sand,
    Snow,
}

impl Weather {
    pub const ALL: [(Self, &str); 5] =
        [(Self::Clear, "none"), (Self::Rain, "rain"), (Self::Sun, "sun"), (Self::Sand, "sand"), (Self::Snow, "snow")];

    pub fn label(self) -> &'static str {
        ["no weather", "Rain", "Sun", "Sand", "Snow"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Terrain {
    #[default]
    Bare,
    Electric,
    Grassy,
    Psychic,
    Misty,
}

impl Terrain {
    pub const ALL: [(Self, &str); 5] = [
        (Self::Bare, "none"),
        (Self::Electric, "electric"),
        (Self::Grassy, "grassy"),
        (Self::Psychic, "psychic"),
        (Self::Misty, "misty"),
    ];

    pub fn label(self) -> &'static str {
        ["no terrain", "Electric Terrain", "Grassy Terrain", "Psychic Terrain", "Misty Terrain"][self as usize]
    }
}
