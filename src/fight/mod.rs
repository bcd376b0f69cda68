//! The combat core: who acts next, who has fallen, and when it is over. Nothing here knows the
//! syntax or any one game; a game's rules come in as a [`Model`].

mod clock;
mod event;
mod exact;
mod keep;
mod layout;
mod model;
mod native;
mod probe_tree;
mod roster;
mod schedule;
mod simulate;
mod state_view;

pub use event::{Event, Log};
pub use exact::{
    Advice, Analysis, Blow, Endings, ExpectedDamage, History, Horizon, Opening, Strategy, expected_damage,
};
pub use keep::{Keep, Lapse, When};
pub use layout::{Clock, Layout, Order, RUN_OUT, Slot};
pub use model::{Act, Choice, Counter, Model, OutcomeKind, QuerySpec, Scope, Skill};
pub use native::{Native, Steps, fells_in_one_step};
pub use schedule::{Ending, Fight, Finish};
#[cfg(test)]
pub use simulate::COASTED;
pub use simulate::{Census, GoodPlay, Guide, Guided, Logged, Runner, census, sample, trace};
pub use state_view::{Probe, StateView};
