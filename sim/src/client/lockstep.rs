//! Lockstep: the client runs the whole game, a tick at a time, when everyone's orders for it are in.

use std::collections::VecDeque;

use glam::Vec2;
use laglab_netcore::Record;
use laglab_netcore::time::{Micros, Tick};

use super::timeline::blend;
use crate::game::{Body, Game, Order, World};
use crate::protocol::calls::TurnEnd;
use crate::protocol::turn;

#[derive(Clone)]
pub(crate) struct Lockstep {
    pub(super) game: Game,
    previous: World,
    ran_at: Micros,
    /// Whole turns that wait, each with the checksum that it should lead to.
    turns: VecDeque<(Vec<Order>, u16)>,
    incoming: Vec<Order>,
    pub(super) waiting: bool,
    desynced: bool,
}

impl Lockstep {
    /// Every side must start with the same `game`: no state is ever sent.
    pub fn new(game: Game) -> Self {
        let previous = game.world.clone();
        Self {
            game,
            previous,
            ran_at: Micros::ZERO,
            turns: VecDeque::new(),
            incoming: Vec::new(),
            waiting: false,
            desynced: false,
        }
    }

    /// Takes one call, and returns the tick of the turn that it completes, if it does.
    pub(super) fn receive(&mut self, call: &Record) -> Option<Tick> {
        self.incoming
            .extend(turn::order(call, self.game.setup().rate));
        let TurnEnd { checksum } = call.decode()?;
        self.turns
            .push_back((std::mem::take(&mut self.incoming), checksum));
        Some(self.game.world.tick.offset(self.turns.len() as i64))
    }

    /// Runs the next turn, or notes that it has to wait. Returns its tick if it is the first whose
    /// checksum is wrong.
    pub(super) fn run_turn(&mut self, now: Micros) -> Option<Tick> {
        self.waiting = self.turns.is_empty();
        let (orders, checksum) = self.turns.pop_front()?;
        self.previous.clone_from(&self.game.world);
        self.game.step(&orders);
        self.ran_at = now;
        let first_wrong = !self.desynced && turn::checksum(&self.game) != checksum;
        self.desynced |= first_wrong;
        first_wrong.then_some(self.game.world.tick)
    }

    /// Moves one body by a centimetre, as a stray uninitialised variable might.
    pub(super) fn nudge(&mut self) {
        if let Some(body) = self.game.world.bodies.first_mut() {
            body.position += Vec2::X * 0.01;
        }
    }

    /// The bodies and bullets between the last two ticks.
    pub(super) fn bodies_at(&self, now: Micros) -> impl Iterator<Item = Body> {
        let setup = self.game.setup();
        let seconds = (now - self.ran_at)
            .as_secs_f32()
            .clamp(0.0, setup.tick_seconds());
        let later = Some(&self.game.world).filter(|_| seconds > 0.0);
        let bullets = self
            .game
            .flying(self.previous.tick)
            .map(move |bullet| bullet.coasted(seconds));
        blend(&self.previous, later, seconds, setup.rate).chain(bullets)
    }
}
