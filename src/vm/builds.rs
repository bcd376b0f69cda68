//! A shortcut for searches, whose cells often make the same combatant one after another.

use std::sync::Arc;

use super::Machine;
use super::world::World;
use crate::fault::Result;
use crate::value::{Modifier, Shared, Sheet, Value};

/// What each `with` in the text last made, and from what.
#[derive(Default)]
pub struct Builds(Vec<(Shared<Sheet>, Arc<Modifier>, Value)>);

const MOST_BUILDS: usize = 8;

impl Machine<'_, '_> {
    pub(super) fn with_again(&mut self, subject: &Value, modifier: &Value, world: &World) -> Result<Value> {
        let (Value::Sheet(sheet), Value::Modifier(entries)) = (subject, modifier) else {
            return self.with(subject, modifier, world);
        };
        // An entry that is still to be worked out might ask a query.
        if !self.meter.shortcuts() || entries.parts.iter().any(|part| matches!(part, Value::Closure(_))) {
            return self.with(subject, modifier, world);
        }
        let place = self.builds.0.iter().position(|(_, earlier, _)| earlier.template == entries.template);
        if let Some((from, earlier, built)) = place.map(|place| &self.builds.0[place])
            && (from, earlier) == (sheet, entries)
        {
            return Ok(built.clone());
        }
        let built = self.with(subject, modifier, world)?;
        let build = (sheet.clone(), entries.clone(), built.clone());
        match place {
            Some(place) => self.builds.0[place] = build,
            None if self.builds.0.len() < MOST_BUILDS => self.builds.0.push(build),
            None => {}
        }
        Ok(built)
    }
}
