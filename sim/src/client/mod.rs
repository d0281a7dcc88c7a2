//! A client. It knows only its own clock and the bytes that reach it.
//!
//! Three things happen to it: packets arrive (`receive`), its tick comes round (here), and a frame
//! is drawn (`display`). What each mode shows is decided in `view`.

mod clocks;
mod display;
mod history;
mod inputs;
mod lockstep;
mod mismatch;
mod notes;
mod pilot;
mod predictor;
mod receive;
mod replica;
mod timeline;
mod view;
mod wall;

use std::collections::BTreeMap;
use std::net::SocketAddr;

use laglab_netcore::time::{Micros, Tick, TickRate};
use laglab_netcore::{
    Client as Net, ClientConfig, ConnectionReport, Delivery, DisconnectReason, Transmit,
};

use self::clocks::Clocks;
use self::display::Screen;
use self::inputs::InputLog;
pub(crate) use self::lockstep::Lockstep;
pub(crate) use self::mismatch::Mismatch;
pub(crate) use self::notes::{Note, Sighting};
use self::pilot::{LocalHealth, Pilot};
use self::predictor::{LONGEST_PREDICTION, Predictor};
use self::receive::Arrived;
use self::replica::Replica;
pub(crate) use self::timeline::{OwnControl, Predicted};
pub(crate) use self::view::Source;
use crate::choices::Bots;
use crate::game::Setup;
use crate::protocol::{self, calls::Input};
use crate::record::{BodyId, ClientFrame, ClientId, ClientStatus, NoticeKind, PacketId, Stage};
use crate::settings::{ClientSettings, Settings};

/// One instant, by three clocks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moment {
    /// The client's steady clock, which everything runs on.
    pub local: Micros,
    /// Its time of day, which may be set wrong. Only the one-way estimate reads it.
    pub wall: Micros,
    /// The session's time, which is only copied into the record.
    pub recorded: Micros,
}

#[derive(Clone)]
pub(crate) struct Client {
    net: Net,
    settings: ClientSettings,
    bots: Bots,
    display_hz: f64,
    lockstep_delay: Micros,
    pub pilot: Pilot,
    inputs: InputLog,
    replica: Replica,
    arrived: BTreeMap<Tick, Arrived>,
    first_snapshot: Option<Tick>,
    clocks: Option<Clocks>,
    predictor: Option<Predictor>,
    lockstep: Option<Lockstep>,
    local_health: LocalHealth,
    screen: Screen,
    /// Ticks keep this rate on the local clock until there is a server's clock to follow.
    own_rate: TickRate,
    last_tick_at: Micros,
    /// On the local clock.
    pub next_tick_at: Micros,
    pub ended: Option<DisconnectReason>,
    frame: ClientFrame,
    pub notes: Vec<Note>,
}

impl Client {
    pub fn new(
        id: ClientId,
        server: SocketAddr,
        nonce: u64,
        settings: &Settings,
        lockstep: Option<Lockstep>,
        now: Micros,
    ) -> Self {
        Self {
            net: Net::new(ClientConfig::new(server, nonce), protocol::client_schema()),
            settings: *settings.client(id),
            bots: settings.bots,
            display_hz: settings.display_hz,
            lockstep_delay: settings.lockstep.input_delay,
            pilot: Pilot::default(),
            inputs: InputLog::default(),
            replica: Replica::default(),
            arrived: BTreeMap::new(),
            first_snapshot: None,
            clocks: None,
            predictor: None,
            lockstep,
            local_health: LocalHealth::default(),
            screen: Screen::default(),
            own_rate: settings.tick_rate(),
            last_tick_at: now,
            next_tick_at: now,
            ended: None,
            frame: ClientFrame::new(id, settings.client(id).mode),
            notes: Vec::new(),
        }
    }

    pub fn configure(&mut self, settings: &Settings, now: Micros) {
        let before = std::mem::replace(&mut self.settings, *settings.client(self.frame.id));
        (self.bots, self.display_hz) = (settings.bots, settings.display_hz);
        self.lockstep_delay = settings.lockstep.input_delay;
        if (before.mode, before.predict) != (self.settings.mode, self.settings.predict) {
            (self.predictor, self.screen) = (None, Screen::default());
        }
        if let Some(clocks) = &mut self.clocks
            && !self.settings.adaptive_interp
            && clocks.delay != self.settings.interp
        {
            clocks.set_delay(now, self.settings.interp);
        }
    }

    /// Chooses and sends an input, and steps whatever this mode simulates.
    pub fn tick(&mut self, now: Moment, mut send: impl FnMut(Transmit<'_>)) {
        if let Some(setup) = self.replica.setup.filter(|_| self.seat().is_some()) {
            if self.lockstep.is_some() {
                self.tick_in_lockstep(now, &setup);
            } else {
                self.tick_by_clock(now, &setup);
            }
        }
        while let Some(transmit) = self.net.poll_transmit(now.local) {
            send(transmit);
        }
        self.handle_events(now, PacketId::default(), None);
        self.last_tick_at = now.local;
        self.schedule_tick(now.local);
    }

    /// The input for a tick is chosen as the input clock enters the interval that leads up to it.
    fn tick_by_clock(&mut self, now: Moment, setup: &Setup) {
        let Some(clocks) = &self.clocks else { return };
        let tick = setup.rate.tick_at(clocks.input.read(now.local)).next();
        if tick > self.inputs.newest {
            self.choose_input(tick, now, setup);
            self.send_inputs(Input::REDUNDANCY, Delivery::Unreliable, setup);
        }
        self.predict(now.local, setup);
    }

    /// Inputs run the input delay ahead of the game, and neither moves while a turn is missing.
    fn tick_in_lockstep(&mut self, now: Moment, setup: &Setup) {
        let Some(lockstep) = &mut self.lockstep else {
            return;
        };
        let delay_ticks = setup.rate.tick_from(self.lockstep_delay).0.max(1).into();
        if self.inputs.newest.since(lockstep.game.world.tick) >= delay_ticks {
            let desync = lockstep.run_turn(now.local);
            self.notes
                .extend(desync.map(|tick| Note::Notice(NoticeKind::Desync(tick))));
        }
        if self.inputs.newest.since(lockstep.game.world.tick) < delay_ticks {
            self.choose_input(self.inputs.newest.next(), now, setup);
            self.send_inputs(1, Delivery::Reliable, setup);
        }
    }

    fn send_inputs(&mut self, ticks: i64, delivery: Delivery, setup: &Setup) {
        let Some((controller, _)) = self.replica.controller else {
            return;
        };
        for input in self.inputs.recent(ticks) {
            // A Command fails only on a closing connection, which arrives as an event.
            let _ = self.net.command(controller, delivery, &input);
        }
        let oldest_needed = setup.rate.time_of(self.inputs.newest) - LONGEST_PREDICTION * 2;
        self.inputs.forget_before(setup.rate.tick_at(oldest_needed));
    }

    fn schedule_tick(&mut self, now: Micros) {
        self.next_tick_at = match self
            .clocks
            .as_ref()
            .zip(self.replica.setup)
            .filter(|_| self.seat().is_some())
        {
            // If the input clock is set back, ticks go on meanwhile, with no new input.
            Some((clocks, Setup { rate, .. })) => clocks
                .input
                .time_of(rate.time_of(self.inputs.newest))
                .min(self.last_tick_at + rate.period() * 2)
                .max(now),
            None => self
                .own_rate
                .time_of(self.own_rate.tick_at(self.last_tick_at).next()),
        };
    }

    /// The seat that the server gave it, which over real sockets is not its number here.
    fn seat(&self) -> Option<ClientId> {
        self.replica.controller.map(|(_, seat)| seat)
    }

    fn avatar(&self) -> Option<BodyId> {
        match &self.lockstep {
            Some(lockstep) => lockstep.game.avatar(self.seat()?).map(|body| body.id),
            None => self.replica.avatar().map(|history| history.newest.id),
        }
    }

    pub fn stage(&self) -> Option<Stage> {
        self.replica.setup.map(|setup| setup.stage)
    }

    /// What it takes the server's clock to read when its own reads `now`.
    pub fn server_time(&self, now: Micros) -> Option<Micros> {
        Some(self.clocks.as_ref()?.present.read(now))
    }

    pub fn connection(&self) -> ConnectionReport {
        self.net.report()
    }

    pub fn desync(&mut self) {
        self.lockstep.iter_mut().for_each(Lockstep::nudge);
    }

    pub fn disconnect(&mut self) {
        self.net.disconnect();
    }

    /// What has happened since the last call.
    pub fn take_frame(&mut self) -> ClientFrame {
        let next = ClientFrame {
            subject: self.frame.subject,
            ..ClientFrame::new(self.frame.id, self.settings.mode)
        };
        let has_state = self.clocks.is_some() || self.lockstep.is_some() && self.seat().is_some();
        let predicted = self
            .predictor
            .as_ref()
            .map(|predictor| &predictor.timeline.head().world);
        let simulated = self
            .lockstep
            .as_ref()
            .map(|lockstep| &lockstep.game.world)
            .or(predicted);
        ClientFrame {
            status: match self.ended {
                Some(_) => ClientStatus::Disconnected,
                None if has_state => ClientStatus::Playing,
                None => ClientStatus::Connecting,
            },
            mode: self.settings.mode,
            avatar: self.avatar(),
            world_hash: simulated.map_or(0, |world| world.hash()),
            ..std::mem::replace(&mut self.frame, next)
        }
    }
}
