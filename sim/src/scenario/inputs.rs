//! Players' inputs as a session file keeps them. A mouse makes one at every tick, and an hour of
//! those takes over a second to read as RON, so they are stored apart from the other actions.

use std::ops::RangeBounds;

use glam::Vec2;
use laglab_netcore::time::{Micros, Tick};
use serde::{Deserialize, Serialize};

use super::timeline::Timeline;
use super::{Action, MAX_ACTION_TIME, MAX_ACTIONS, Scenario, ScenarioError};
use crate::record::{ClientId, Control};

/// The order of these fields and variants is part of the file format.
#[derive(Serialize, Deserialize)]
struct Input {
    at: Micros,
    /// How many of the other actions at the same instant come before it.
    others_before: u32,
    client: ClientId,
    deed: Deed,
}

#[derive(Serialize, Deserialize)]
enum Deed {
    Play(Control),
    Fire(Vec2),
    Release,
}

impl Deed {
    fn of(action: &Action) -> Option<(ClientId, Self)> {
        match *action {
            Action::Play { client, control } => Some((client, Self::Play(control))),
            Action::Fire { client, target } => Some((client, Self::Fire(target))),
            Action::Release { client } => Some((client, Self::Release)),
            _ => None,
        }
    }

    fn by(self, client: ClientId) -> Action {
        match self {
            Self::Play(control) => Action::Play { client, control },
            Self::Fire(target) => Action::Fire { client, target },
            Self::Release => Action::Release { client },
        }
    }
}

/// Counts the actions that have been met at one instant.
#[derive(Default)]
struct Rank(Micros, u32);

impl Rank {
    fn at(&mut self, at: Micros) -> &mut u32 {
        if self.0 != at {
            *self = Self(at, 0);
        }
        &mut self.1
    }
}

impl Scenario {
    /// The same with only an experimenter's actions.
    pub(crate) fn without_inputs(&self) -> Self {
        let mut timeline = Timeline::default();
        let others = self.timeline.range(..).filter(|it| !it.action.is_input());
        others.for_each(|entry| timeline.push(entry.clone()));
        Self {
            timeline,
            ..self.clone()
        }
    }

    /// The inputs in `ticks`, one after another in postcard.
    pub(crate) fn pack_inputs(&self, ticks: impl RangeBounds<Tick>) -> postcard::Result<Vec<u8>> {
        let (mut bytes, mut others) = (Vec::new(), Rank::default());
        for entry in self.timeline.range(ticks) {
            let Some((client, deed)) = Deed::of(&entry.action) else {
                *others.at(entry.at) += 1;
                continue;
            };
            let input = Input {
                at: entry.at,
                others_before: *others.at(entry.at),
                client,
                deed,
            };
            bytes = postcard::to_extend(&input, bytes)?;
        }
        Ok(bytes)
    }

    /// The same with the inputs of each of `packs` back in their places.
    pub(crate) fn with_inputs<'a>(
        &self,
        packs: impl Iterator<Item = &'a [u8]>,
    ) -> Result<Self, ScenarioError> {
        let mut merged = Self {
            timeline: Timeline::default(),
            ..self.clone()
        };
        let (mut others, mut rank) = (self.timeline.range(..).peekable(), Rank::default());
        let (mut newest, mut count) = (Micros::ZERO, self.timeline.len());
        for mut bytes in packs {
            while !bytes.is_empty() {
                let input: Input;
                (input, bytes) = postcard::take_from_bytes(bytes)
                    .map_err(|_| ScenarioError::Action("an input cannot be read"))?;
                if !(newest..=MAX_ACTION_TIME).contains(&input.at) {
                    return Err(ScenarioError::Action("an input's time is out of order"));
                }
                (newest, count) = (input.at, count + 1);
                if count > MAX_ACTIONS {
                    return Err(ScenarioError::TooManyActions);
                }
                let place = (input.at, input.others_before);
                while let Some(other) = others.next_if(|it| (it.at, *rank.at(it.at)) < place) {
                    *rank.at(other.at) += 1;
                    merged.timeline.push(other.clone());
                }
                merged.append(input.at, input.deed.by(input.client))?;
            }
        }
        others.for_each(|other| merged.timeline.push(other.clone()));
        Ok(merged)
    }
}
