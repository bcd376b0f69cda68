//! Generation 9 Pokémon.
