//! The games. A [`Game`] is the whole truth, run by the server and by lockstep clients. A predicting
//! client runs only its [`Simulator`], on a [`World`] that snapshots gave it.

mod arena;
mod bot;
mod luck;
mod scenes;
mod simulator;
pub(crate) mod weapons;
mod world;

use std::sync::Arc;

use laglab_netcore::time::Tick;

pub(crate) use self::arena::{Ruling, Trigger};
pub(crate) use self::bot::Bot;
pub(crate) use self::luck::{Dice, Luck, Purpose};
pub(crate) use self::simulator::{Setup, Simulator};
pub(crate) use self::world::{Body, World, heading, short_way};
use crate::choices::Scene;
use crate::import::Motion;
use crate::record::{BodyId, BodyKind, ClientId, Control, GameEvent, Picture};
use crate::settings::Settings;

/// All that enters a game from outside. Equal orders give equal games.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Order {
    Steer(BodyId, Control),
    Fire(Trigger),
    Kick,
    Join(ClientId),
    Leave(ClientId),
}

/// What one tick did besides moving things.
#[derive(Clone, Debug, Default)]
pub(crate) struct Outcome {
    pub events: Vec<GameEvent>,
    pub rulings: Vec<Ruling>,
}

#[derive(Clone)]
pub(crate) struct Game {
    pub world: World,
    simulator: Simulator,
    referee: arena::Referee,
    motion: Option<Arc<Motion>>,
}

impl Game {
    pub fn new(settings: &Settings, seed: u64) -> Self {
        let motion = settings
            .motion
            .clone()
            .filter(|_| settings.scene == Scene::Motion);
        let stage = scenes::stage(settings.scene, settings.bodies, motion.as_deref());
        let setup = Setup {
            stage,
            luck: Luck(seed),
            rate: settings.tick_rate(),
        };
        let mut game = Self {
            world: scenes::first_world(&setup, settings.bodies),
            simulator: Simulator::new(setup),
            referee: arena::Referee::default(),
            motion,
        };
        game.follow_table(&mut Outcome::default());
        game
    }

    pub fn setup(&self) -> &Setup {
        &self.simulator.setup
    }

    /// Runs one tick. The caller rounds the world afterwards, if it rounds at all.
    pub fn step(&mut self, orders: &[Order]) -> Outcome {
        let mut outcome = Outcome::default();
        let mut triggers = Vec::new();
        for &order in orders {
            match order {
                Order::Steer(id, control) => {
                    self.world
                        .body_mut(id)
                        .into_iter()
                        .for_each(|body| body.control = control);
                }
                Order::Fire(trigger) => triggers.push(trigger),
                Order::Kick => {
                    let first = self.world.bodies.first().map(|body| body.id);
                    outcome.events.extend(first.and_then(|id| self.kick(id)));
                }
                Order::Join(client) => outcome.events.extend(self.join(client)),
                Order::Leave(client) => outcome.events.extend(self.leave(client)),
            }
        }
        if self.setup().stage.scene == Scene::Pile {
            let due = scenes::pile::due_a_toss(&self.world, self.setup());
            outcome.events.extend(due.and_then(|id| self.kick(id)));
        }
        self.simulator.step(&mut self.world);
        self.follow_table(&mut outcome);
        if self.setup().stage.scene == Scene::Arena {
            self.referee.judge(
                &mut self.world,
                &triggers,
                &self.simulator.setup,
                &mut outcome,
            );
        }
        outcome
    }

    fn kick(&mut self, id: BodyId) -> Option<GameEvent> {
        let Setup { stage, luck, .. } = *self.setup();
        let tick = self.world.tick;
        let body = self.world.body_mut(id)?;
        scenes::kick(body, stage, luck.at(tick, body.id));
        Some(GameEvent::Kicked(body.id))
    }

    fn join(&mut self, client: ClientId) -> Option<GameEvent> {
        let scene = self.setup().stage.scene;
        let avatar = scenes::avatar(scene, client, || self.referee.next_spawn_point())?;
        self.world.insert(avatar);
        Some(GameEvent::Spawned(avatar.id))
    }

    fn leave(&mut self, client: ClientId) -> Option<GameEvent> {
        let id = self.avatar(client)?.id;
        self.world.remove(id);
        self.referee.forget(id);
        Some(GameEvent::Removed(id))
    }

    /// Puts the markers where the motion table has them.
    fn follow_table(&mut self, outcome: &mut Outcome) {
        let Some(motion) = &self.motion else { return };
        let time = self.simulator.setup.rate.time_of(self.world.tick);
        for index in 0..motion.body_count() {
            let (id, pose) = (BodyId(index as u16), motion.pose(index, time));
            let teleports = pose.lap as u8;
            if self
                .world
                .body(id)
                .is_some_and(|before| before.teleports != teleports)
            {
                outcome.events.push(GameEvent::Teleported(id));
            }
            self.world.insert(Body {
                velocity: pose.velocity,
                angle: short_way(pose.angle),
                spin: pose.spin,
                teleports,
                ..Body::new(id, BodyKind::Marker, pose.position)
            });
        }
    }

    pub fn avatar(&self, client: ClientId) -> Option<&Body> {
        self.world
            .body(Body::avatar_id(client))
            .filter(|body| body.owner == Some(client))
    }

    /// The health of a character in the arena.
    pub fn health(&self, body: &Body) -> Option<u8> {
        let fights = self.setup().stage.scene == Scene::Arena && body.is_steered();
        fights.then(|| self.referee.health(body.id))
    }

    pub fn bullets(&self) -> &[weapons::Bullet] {
        &self.referee.bullets
    }

    /// The bullets as they are at `tick`.
    pub fn flying(&self, tick: Tick) -> impl Iterator<Item = Body> {
        let Setup { stage, rate, .. } = *self.setup();
        self.bullets()
            .iter()
            .filter_map(move |bullet| bullet.at(rate.time_of(tick), rate, stage))
    }

    pub fn picture(&self) -> Picture {
        let bodies = self
            .world
            .bodies
            .iter()
            .copied()
            .chain(self.flying(self.world.tick));
        let sprites = bodies.map(|body| body.sprite(self.health(&body))).collect();
        Picture {
            sprites,
            blocks: self.world.blocks,
        }
    }
}
