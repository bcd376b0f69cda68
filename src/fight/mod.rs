//! The combat core: who acts next, who has fallen, and when it is over. Nothing here knows the
//! syntax or any one game; a game's rules come in as a [`Battle`].

mod agenda;
mod attack;
mod battle;
mod course;
mod duel;
mod graph;
mod mass;
mod memo;
mod native;
mod plan;
mod plane;
mod rounds;
mod sampler;
mod scene;
mod tables;

pub use attack::{Blow, Opening};
pub use battle::{Act, Battle, Brief, Keep, Layout, Order, OutcomeKind, Scope};
pub use course::{Course, Endings, History};
pub use native::{Native, Steps};
pub use plan::{Ending, Fight};
pub use sampler::{Logged, Runner, sample, trace};
pub use scene::{Probe, Scene};
