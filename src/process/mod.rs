//! Random processes, and the two drivers that run them. Nothing here knows about combat.

mod luck;

pub use luck::{Flow, Log, Luck, Step};
