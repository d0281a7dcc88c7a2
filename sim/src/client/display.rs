//! Drawing a frame. Nothing here feeds back into the simulation, so neither the frame rate nor the
//! correction method can change the game.

use std::collections::BTreeMap;

use laglab_netcore::time::Micros;

use super::clocks::Clocks;
use super::mismatch::Mismatch;
use super::replica::subject;
use super::timeline::Timeline;
use super::view::{Source, View};
use super::{Client, Moment, Note, Sighting};
use crate::choices::Mode;
use crate::correction::Smoother;
use crate::game::{Setup, World};
use crate::record::{BodyId, BufferState, Control, DisplayFrame, Picture};

/// How many bodies' offsets a frame records.
const RECORDED_OFFSETS: usize = 32;

/// What one frame remembers for the next.
#[derive(Clone, Default)]
pub(super) struct Screen {
    smoother: Smoother,
    /// The prediction that was last on screen, if a snapshot has replaced it since.
    pub superseded: Option<Timeline>,
    /// Corrections that start with the next frame.
    pub mismatches: Vec<Mismatch>,
    stalled: bool,
    controls: BTreeMap<BodyId, Control>,
    /// Inputs whose effect this frame's corrections hide.
    hidden: Vec<Sighting>,
}

impl Client {
    pub fn draw(&mut self, now: Moment) {
        let (Some(mut view), Some(setup)) = (self.view(now.local), self.replica.setup) else {
            return;
        };
        let predicted_time = self
            .clocks
            .as_ref()
            .and_then(|clocks| self.predicted_time(clocks, now.local));
        self.start_corrections(now, predicted_time, &setup);
        self.watch_inputs(now, &view);
        let buffer = self.watch_buffer(now, &setup);

        self.frame.subject = self.seat().and_then(|seat| {
            subject(
                setup.stage.scene,
                seat,
                view.bodies.iter().map(|posed| posed.body),
            )
        });
        for posed in view
            .bodies
            .iter_mut()
            .filter(|posed| posed.source != Source::Snapshots)
        {
            self.screen
                .smoother
                .apply(&mut posed.body, now.local, self.settings.correction);
        }
        let sprites = view
            .bodies
            .iter()
            .map(|posed| posed.body.sprite(self.health(&posed.body)))
            .collect();
        self.frame.displays.push(DisplayFrame {
            at: now.recorded,
            picture: Picture {
                sprites,
                blocks: view.blocks,
            },
            render_time: self
                .clocks
                .as_ref()
                .map_or(now.recorded, |clocks| clocks.render.read(now.local)),
            buffer,
            predicted_time,
            offsets: self
                .screen
                .smoother
                .offsets(now.local)
                .take(RECORDED_OFFSETS)
                .collect(),
        });
    }

    /// The error to hide is the old prediction less the new one, both taken at this frame.
    fn start_corrections(&mut self, now: Moment, predicted_time: Option<Micros>, setup: &Setup) {
        if let Some(old) = self.screen.superseded.take()
            && let Some((predictor, time)) = self.predictor.as_ref().zip(predicted_time)
        {
            let old = World {
                bodies: old.bodies_at(time, setup.rate).collect(),
                ..World::default()
            };
            for new in predictor.timeline.bodies_at(time, setup.rate) {
                if let Some(old) = old
                    .body(new.id)
                    .filter(|body| self.shows_prediction_of(body))
                {
                    let (duration, limit_m) =
                        (self.settings.correction_time, self.settings.snap_distance_m);
                    self.screen
                        .smoother
                        .start(now.local, old, &new, duration, limit_m);
                }
            }
        }
        self.screen.smoother.forget_finished(now.local);
        for mut mismatch in self.screen.mismatches.drain(..) {
            mismatch.correction.at = now.recorded;
            self.notes.push(Note::Corrected(Box::new(mismatch)));
        }
    }

    /// Notes the first frame in which the local player, or a remote one, obeys a new control.
    fn watch_inputs(&mut self, now: Moment, view: &View) {
        for sighting in self.screen.hidden.drain(..) {
            self.notes.push(Note::Sighted(Sighting {
                visible_at: now.recorded,
                ..sighting
            }));
        }
        let seat = self.seat();
        let players = || view.bodies.iter().filter(|posed| posed.body.is_steered());
        // The server's own players skip the way up, so another client's says more.
        let rival = players().find(|posed| posed.body.owner.is_some() && posed.body.owner != seat);
        let watched = [
            players().find(|posed| posed.body.owner == seat),
            rival.or_else(|| players().find(|posed| posed.body.owner != seat)),
        ];
        self.screen
            .controls
            .retain(|&id, _| watched.iter().flatten().any(|posed| posed.body.id == id));
        for posed in watched.into_iter().flatten() {
            let (body, control) = (posed.body.id, posed.body.control);
            if self
                .screen
                .controls
                .insert(body, control)
                .is_none_or(|before| before == control)
            {
                continue;
            }
            let sighting = Sighting {
                body,
                own: posed.body.owner == seat,
                control,
                as_of: posed.as_of,
                source: posed.source,
                drawn_at: now.recorded,
                visible_at: now.recorded,
            };
            if posed.source == Source::Guess
                && self
                    .screen
                    .smoother
                    .hides_all(body, now.local, self.settings.correction)
            {
                self.screen.hidden.push(sighting);
            } else {
                self.notes.push(Note::Sighted(sighting));
            }
        }
    }

    fn watch_buffer(&mut self, now: Moment, setup: &Setup) -> BufferState {
        let overrun = |(clocks, newest): (&Clocks, _)| {
            clocks.render.read(now.local) - setup.rate.time_of(newest)
        };
        let state = match self
            .clocks
            .as_ref()
            .zip(self.replica.newest_snapshot)
            .map(overrun)
        {
            Some(overrun) if overrun > self.settings.extrapolate => BufferState::Starved,
            Some(overrun) if overrun > Micros::ZERO => BufferState::Extrapolating,
            _ if self
                .lockstep
                .as_ref()
                .is_some_and(|lockstep| lockstep.waiting) =>
            {
                BufferState::Starved
            }
            _ => BufferState::Interpolating,
        };
        let matters = !matches!(self.settings.mode, Mode::Raw | Mode::FastForward);
        let stalled = matters && state != BufferState::Interpolating;
        if !std::mem::replace(&mut self.screen.stalled, stalled) && stalled {
            let lockstep_tick = self
                .lockstep
                .as_ref()
                .map(|lockstep| lockstep.game.world.tick);
            self.notes.push(Note::Stalled {
                at: now.recorded,
                newest_tick: lockstep_tick
                    .or(self.replica.newest_snapshot)
                    .unwrap_or_default(),
                due: self.clocks.as_ref().map(|clocks| {
                    setup
                        .rate
                        .tick_at(clocks.render.read(now.local) + clocks.delay)
                }),
            });
        }
        state
    }
}
