//! Random processes over flat states: their steps as tables, and what the two drivers need to run
//! them. Nothing here knows about combat.

mod cell;
mod chain;
mod components;
mod draw;
mod evaluation;
mod factors;
mod game;
mod grid;
mod kernel;
mod luck;
mod positions;
mod transitions;
mod trials;
mod window;

pub use cell::{Cell, Codec, Precision, TICKS};
pub use chain::Chain;
pub use components::Components;
pub use draw::{Draw, Shift};
pub use factors::Factors;
pub use game::{Game, Mover, Node, Objective, Solved, are_tied};
pub use kernel::{Kernel, Taps, is_near};
pub use luck::{Flow, Luck, Replay};
pub use positions::Positions;
pub use transitions::{Edit, Slide, Totals, Transition, Transitions};
pub use trials::{Merge, Rng, Trials};
pub use window::{Stretch, Window, lift, lifted};
