//! The `pokemon` rules: Generation 9.

mod battle;
mod coverage;
mod damage;
mod dex;
mod field;
mod paste;
mod scene;
mod set;
mod state;
