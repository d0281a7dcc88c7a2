//! A small game to replicate: balls that bounce in a box.

use laglab_netcore::{NetVar, RecvTable, Schema, SendTable, Slot, WireFormat};

pub const TICK_HZ: u32 = 60;
const WALL: f32 = 20.0;

#[derive(Clone, Debug, Default, PartialEq, SendTable, RecvTable)]
pub struct Ball {
    #[net(fixed = position, rate = vx, changes_often)]
    pub x: NetVar<f32>,
    #[net(fixed = position, rate = vy, changes_often)]
    pub y: NetVar<f32>,
    #[net(fixed = velocity, changes_often)]
    pub vx: NetVar<f32>,
    #[net(fixed = velocity, changes_often)]
    pub vy: NetVar<f32>,
    #[net(radians, rate = spin, changes_often)]
    pub angle: NetVar<f32>,
    #[net(fixed = spin, changes_often)]
    pub spin: NetVar<f32>,
    pub bounces: NetVar<u16>,
    #[net(bits = 3)]
    pub colour: NetVar<u8>,
}

#[derive(Clone, Debug, Default, PartialEq, SendTable, RecvTable)]
pub struct Score {
    pub points: NetVar<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, SendTable, RecvTable)]
pub struct Note {
    pub number: u32,
}

pub fn schema() -> Schema {
    Schema::new([Ball::send_table(), Score::send_table(), Note::send_table()]).unwrap()
}

pub fn score(points: u32) -> Score {
    Score {
        points: points.into(),
    }
}

impl Ball {
    pub fn random(dice: &mut Dice) -> Self {
        Self {
            x: dice.within(WALL).into(),
            y: dice.within(WALL).into(),
            vx: dice.within(8.0).into(),
            vy: dice.within(8.0).into(),
            spin: dice.within(6.0).into(),
            colour: (dice.below(8) as u8).into(),
            ..Self::default()
        }
    }

    pub fn step(&mut self, format: &WireFormat) {
        let seconds = 1.0 / TICK_HZ as f32;
        for (place, speed) in [(&mut self.x, &mut self.vx), (&mut self.y, &mut self.vy)] {
            if place.abs() > WALL && **place * **speed > 0.0 {
                speed.set(-**speed);
                self.bounces.set(self.bounces.wrapping_add(1));
            }
            place.set(**place + **speed * seconds);
        }
        self.angle.set(*self.angle + *self.spin * seconds);
        self.round(format);
    }

    pub fn round(&mut self, format: &WireFormat) {
        for (var, slot) in [
            (&mut self.x, Slot::Position),
            (&mut self.y, Slot::Position),
            (&mut self.vx, Slot::Velocity),
            (&mut self.vy, Slot::Velocity),
            (&mut self.angle, Slot::Angle),
            (&mut self.spin, Slot::Spin),
        ] {
            var.set(format.round(slot, **var));
        }
    }
}

/// Seeded random numbers.
#[derive(Clone)]
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, end: usize) -> usize {
        self.0 = xxhash_rust::xxh3::xxh3_64(&self.0.to_le_bytes());
        (self.0 % end as u64) as usize
    }

    pub fn within(&mut self, magnitude: f32) -> f32 {
        (self.below(2_000_001) as f32 / 1e6 - 1.0) * magnitude
    }

    pub fn bytes(&mut self, count: usize) -> Vec<u8> {
        (0..count).map(|_| self.below(256) as u8).collect()
    }
}
