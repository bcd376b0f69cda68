//! The `pokemon` rules: Generation 9.

mod battle;
mod caveats;
mod coverage;
mod damage;
mod dex;
mod field;
mod line;
mod paste;
mod scene;
mod set;
mod state;
