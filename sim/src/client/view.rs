//! What each mode shows, before corrections are smoothed. This is the whole difference between modes.

use laglab_netcore::time::{Micros, Tick};

use super::Client;
use super::clocks::Clocks;
use super::timeline::Timeline;
use crate::choices::Mode;
use crate::game::{Body, Setup};
use crate::record::Blocks;

/// Where a pose came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    /// The server's word, as received or interpolated, or a lockstep turn.
    Snapshots,
    /// Predicted from the server's word.
    Guess,
    /// Predicted from the player's own inputs.
    OwnInputs,
}

/// A body as it is to be shown.
#[derive(Clone, Copy, Debug)]
pub(super) struct Posed {
    pub body: Body,
    /// The newest tick whose input can have affected the pose.
    pub as_of: Tick,
    pub source: Source,
}

pub(super) struct View {
    /// In order of id, bullets last.
    pub bodies: Vec<Posed>,
    pub blocks: Blocks,
    /// The server time at which other players are shown. Lag compensation rewinds to it.
    pub others_time: Option<Micros>,
}

impl View {
    pub fn plain_bodies(&self) -> Vec<Body> {
        self.bodies.iter().map(|posed| posed.body).collect()
    }
}

impl Client {
    /// The server time at which predicted bodies are shown, if this mode predicts.
    pub(super) fn predicted_time(&self, clocks: &Clocks, now: Micros) -> Option<Micros> {
        match self.settings.mode {
            Mode::FastForward => Some(clocks.present.read(now)),
            Mode::Reconcile if self.settings.predict => Some(clocks.input.read(now)),
            _ => None,
        }
    }

    /// Under `reconcile`, other players are interpolated although the prediction includes them.
    pub(super) fn shows_prediction_of(&self, body: &Body) -> bool {
        self.settings.mode == Mode::FastForward || !body.is_steered() || body.owner == self.seat()
    }

    pub(super) fn view(&self, now: Micros) -> Option<View> {
        if let Some(lockstep) = &self.lockstep {
            let world = &lockstep.game.world;
            let bodies = lockstep.bodies_at(now).map(|body| Posed {
                body,
                as_of: world.tick,
                source: Source::Snapshots,
            });
            return self.seat().map(|_| View {
                bodies: bodies.collect(),
                blocks: world.blocks,
                others_time: None,
            });
        }
        let (setup, clocks) = (self.replica.setup.as_ref()?, self.clocks.as_ref()?);
        let render_time = clocks.render.read(now);
        let prediction = self
            .predictor
            .as_ref()
            .zip(self.predicted_time(clocks, now));
        let mut view = match prediction {
            Some((predictor, time)) => {
                self.predicted_view(&predictor.timeline, time, render_time, setup)
            }
            None if matches!(self.settings.mode, Mode::Interpolate | Mode::Reconcile) => {
                self.interpolated_view(render_time, setup)
            }
            None => self.raw_view(setup)?,
        };
        // A rejoining player's new body can arrive before the old one is taken away.
        view.bodies.dedup_by_key(|posed| posed.body.id);
        self.add_bullets(&mut view, setup);
        Some(view)
    }

    fn raw_view(&self, setup: &Setup) -> Option<View> {
        let present = self
            .replica
            .bodies
            .iter()
            .filter(|history| history.despawned.is_none());
        Some(View {
            bodies: present.map(|history| history.as_received()).collect(),
            blocks: self.replica.wall.newest(),
            others_time: Some(setup.rate.time_of(self.replica.newest_snapshot?)),
        })
    }

    fn interpolated(
        &self,
        time: Micros,
        setup: &Setup,
        wanted: impl Fn(&Body) -> bool,
    ) -> impl Iterator<Item = Posed> {
        // What was there at the first snapshot is shown at once, not after the delay.
        let tick = setup
            .rate
            .tick_at(time)
            .max(self.first_snapshot.unwrap_or_default());
        (self.replica.bodies.iter())
            .filter(move |history| history.exists_at(tick) && wanted(&history.newest))
            .filter_map(move |history| history.interpolated(time, setup.rate, &self.settings))
    }

    fn interpolated_view(&self, time: Micros, setup: &Setup) -> View {
        View {
            bodies: self.interpolated(time, setup, |_| true).collect(),
            blocks: self.replica.wall.at(setup.rate.tick_at(time)),
            others_time: Some(time),
        }
    }

    fn predicted_view(
        &self,
        timeline: &Timeline,
        time: Micros,
        render_time: Micros,
        setup: &Setup,
    ) -> View {
        let reconciles = self.settings.mode == Mode::Reconcile;
        let world = timeline.world_at(time, setup.rate);
        let mut bodies = Vec::with_capacity(world.bodies.len());
        for body in timeline.bodies_at(time, setup.rate) {
            let (as_of, source) = match reconciles && body.is_steered() {
                true => (world.tick.next(), Source::OwnInputs),
                false => (timeline.base().world.tick, Source::Guess),
            };
            if self.shows_prediction_of(&body) {
                bodies.push(Posed {
                    body,
                    as_of,
                    source,
                });
            }
        }
        if reconciles {
            bodies.extend(
                self.interpolated(render_time, setup, |body| !self.shows_prediction_of(body)),
            );
            bodies.sort_by_key(|posed| posed.body.id);
        }
        let blocks = if self.settings.predict_events {
            world.blocks
        } else {
            self.replica.wall.newest()
        };
        View {
            bodies,
            blocks,
            others_time: Some(if reconciles { render_time } else { time }),
        }
    }

    /// Bullets fly on the same timeline as the players that they might hit.
    fn add_bullets(&self, view: &mut View, setup: &Setup) {
        let Some(time) = view.others_time else { return };
        let tick = setup.rate.tick_at(time);
        let flying = self
            .replica
            .bullets
            .iter()
            .filter(|flying| flying.ended.is_none_or(|end| tick < end));
        let bodies = flying.filter_map(|flying| flying.bullet.at(time, setup.rate, setup.stage));
        view.bodies.extend(bodies.map(|body| Posed {
            body,
            as_of: tick,
            source: Source::Snapshots,
        }));
    }
}
