//! The arena's referee: shots, health, deaths and spawns. Predicting clients never run it.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use glam::Vec2;
use laglab_netcore::time::{Micros, Tick};

use super::weapons::{Bullet, DAMAGE, FULL_HEALTH, Ray};
use super::{Body, Outcome, Setup, World};
use crate::choices::Weapon;
use crate::record::{BodyId, BodyKind, ClientId, GameEvent};

const ENEMIES: usize = 3;
const ENEMY_RETURN_SECONDS: f32 = 2.0;
/// Ids wrap within these ranges, long after their last holder has gone.
const ENEMY_IDS: Range<u16> = 32..1024;
const BULLET_IDS: Range<u16> = 1024..u16::MAX;
/// The furthest that a target is moved back, as Source's `sv_maxunlag`.
const LONGEST_REWIND: Micros = Micros::from_secs(1);
const SPAWN_POINTS: [Vec2; 7] = [
    Vec2::new(-7.0, 5.0),
    Vec2::new(7.0, -5.0),
    Vec2::new(0.0, 5.5),
    Vec2::new(-7.0, -5.0),
    Vec2::new(7.0, 5.0),
    Vec2::new(0.0, -5.5),
    Vec2::new(0.0, 0.0),
];

/// A pull of the trigger.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Trigger {
    pub shooter: ClientId,
    /// The tick that the shooter stamped it with, which names the shot.
    pub stamp: Tick,
    pub weapon: Weapon,
    pub target: Vec2,
    /// The server time to move the targets back to, under lag compensation.
    pub seen_at: Option<Micros>,
}

/// The referee's ruling on a hitscan shot.
#[derive(Clone, Debug)]
pub(crate) struct Ruling {
    pub trigger: Trigger,
    pub ray: Ray,
    pub end: Vec2,
    pub rewind: Micros,
    /// The characters where they were tested.
    pub rewound: Vec<Body>,
    /// The characters where they really were.
    pub actual: Vec<Body>,
    pub victim: Option<BodyId>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Referee {
    /// Only the wounded are listed.
    health: BTreeMap<BodyId, u8>,
    pub bullets: Vec<Bullet>,
    /// The worlds that lag compensation can reach, oldest first.
    past: VecDeque<World>,
    spawns: usize,
    enemies_spawned: u32,
    bullets_fired: u32,
    next_enemy: Tick,
}

fn next_id(count: &mut u32, ids: Range<u16>) -> BodyId {
    *count = (*count + 1) % ids.len() as u32;
    BodyId(ids.start + *count as u16)
}

impl Referee {
    pub fn health(&self, body: BodyId) -> u8 {
        self.health.get(&body).copied().unwrap_or(FULL_HEALTH)
    }

    pub fn forget(&mut self, body: BodyId) {
        self.health.remove(&body);
    }

    /// The spawn points, round robin.
    pub fn next_spawn_point(&mut self) -> Vec2 {
        self.spawns += 1;
        SPAWN_POINTS[self.spawns % SPAWN_POINTS.len()]
    }

    /// Rules on one tick, after everyone has moved.
    pub fn judge(
        &mut self,
        world: &mut World,
        triggers: &[Trigger],
        setup: &Setup,
        outcome: &mut Outcome,
    ) {
        let mut victims = self.fly_bullets(world, setup);
        for &trigger in triggers {
            // The trigger was pulled before this tick's move, from where the shooter then saw itself.
            let before = self.past.back().unwrap_or(world);
            let Some(shooter) = before.body(Body::avatar_id(trigger.shooter)) else {
                continue;
            };
            let ray = Ray::new(shooter, trigger.target);
            match trigger.weapon {
                Weapon::Bullet => {
                    let id = next_id(&mut self.bullets_fired, BULLET_IDS);
                    self.bullets
                        .push(Bullet::new(id, trigger.shooter, world.tick, ray));
                    self.bullets.sort_by_key(|bullet| bullet.id);
                }
                Weapon::Hitscan => {
                    let ruling = self.rule_on(trigger, ray, world, setup);
                    victims.extend(ruling.victim);
                    outcome.rulings.push(ruling);
                }
            }
        }
        for victim in victims {
            self.wound(victim, world, setup, outcome);
        }
        self.replace_enemies(world, outcome);
        self.past.push_back(world.clone());
        if self.past.len() > setup.rate.tick_at(LONGEST_REWIND).0 as usize + 1 {
            self.past.pop_front();
        }
    }

    fn fly_bullets(&mut self, world: &World, setup: &Setup) -> Vec<BodyId> {
        let mut victims = Vec::new();
        self.bullets.retain(|bullet| {
            let Some(flying) = bullet.at(setup.rate.time_of(world.tick), setup.rate, setup.stage)
            else {
                return false;
            };
            let victim = bullet.victim(flying.position, setup.tick_seconds(), &world.bodies);
            victims.extend(victim);
            victim.is_none()
        });
        victims
    }

    fn rule_on(&self, trigger: Trigger, ray: Ray, world: &World, setup: &Setup) -> Ruling {
        let now = setup.rate.time_of(world.tick);
        let rewind = (now - trigger.seen_at.unwrap_or(now)).clamp(Micros::ZERO, LONGEST_REWIND);
        let rewound: Vec<Body> = (world.bodies.iter())
            .map(|body| self.rewound(body, now - rewind, setup).unwrap_or(*body))
            .collect();
        let hit = ray
            .first_hit(&rewound)
            .map(|(body, along_m)| (body.id, along_m));
        let end = ray.point(hit.map_or_else(|| ray.range_m(setup.stage), |(_, along_m)| along_m));
        let victim = hit.map(|(id, _)| id);
        Ruling {
            trigger,
            ray,
            end,
            rewind,
            rewound,
            actual: world.bodies.clone(),
            victim,
        }
    }

    /// `body` at an earlier time. Nobody is moved back across a death.
    fn rewound(&self, body: &Body, time: Micros, setup: &Setup) -> Option<Body> {
        let tick = setup.rate.tick_at(time);
        let at = |tick: Tick| {
            let index = usize::try_from(tick.since(self.past.front()?.tick)).ok()?;
            self.past
                .get(index)?
                .body(body.id)
                .filter(|past| past.teleports == body.teleports)
        };
        let share = (time - setup.rate.time_of(tick)).as_secs_f32() / setup.tick_seconds();
        let (earlier, later) = (at(tick)?, at(tick.next()).unwrap_or(body));
        Some(Body {
            position: earlier.position.lerp(later.position, share),
            ..*earlier
        })
    }

    fn wound(&mut self, victim: BodyId, world: &mut World, setup: &Setup, outcome: &mut Outcome) {
        let tick = world.tick;
        let Some(body) = world.body_mut(victim) else {
            return;
        };
        let left = self.health(victim).saturating_sub(DAMAGE);
        if left > 0 {
            self.health.insert(victim, left);
            return;
        }
        self.forget(victim);
        if body.kind == BodyKind::Player {
            body.position = self.next_spawn_point();
            body.teleports = body.teleports.wrapping_add(1);
            outcome.events.push(GameEvent::Teleported(victim));
        } else {
            world.remove(victim);
            self.next_enemy = setup.after(tick, ENEMY_RETURN_SECONDS);
            outcome.events.push(GameEvent::Removed(victim));
        }
    }

    fn replace_enemies(&mut self, world: &mut World, outcome: &mut Outcome) {
        let alive = world
            .bodies
            .iter()
            .filter(|body| body.kind == BodyKind::Enemy)
            .count();
        if alive < ENEMIES && world.tick >= self.next_enemy {
            let id = next_id(&mut self.enemies_spawned, ENEMY_IDS);
            world.insert(Body::new(id, BodyKind::Enemy, self.next_spawn_point()));
            outcome.events.push(GameEvent::Spawned(id));
        }
    }
}
