//! The damage formula, a file for each stage, in the game's own order and rounding. It reads a scene and changes
//! nothing.

mod accuracy;
mod attack;
mod blow;
mod chain;
mod defence;
mod effectiveness;
mod modifier;
mod power;
mod speed;
mod strike;

pub use attack::Source;
pub use blow::{Blow, ROLLS};
pub use effectiveness::Stop;
pub use modifier::X1_3_DOWN;
pub use speed::{priority, speed};
pub use strike::{Cause, Causes, Form, Settled, Strike};
