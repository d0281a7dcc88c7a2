//! The typed settings that a session reads, worked out from the keys that have been set.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, LazyLock};

use laglab_netcore::interpolate::Curve;
use laglab_netcore::link::LinkConfig;
use laglab_netcore::time::{Micros, TickRate};

use super::declaration::Target;
use super::groups::{
    ArenaSettings, ClientSettings, LinkSettings, LockstepSettings, ServerSettings, WireSettings,
};
use super::preset::CUSTOM;
use super::{Attachment, Change, Key, Kind, SettingError, Value, declarations};
use crate::choices::{Bots, CorrectionMethod, HealthOwner, Mode, Scene, Weapon};
use crate::import::Motion;
use crate::record::{ClientId, Direction};

/// The table that the `motion` scene plays until it is given one.
static SAMPLE_MOTION: LazyLock<Attachment> =
    LazyLock::new(|| Attachment::new("motion.csv", include_bytes!("motion.csv").to_vec()));

/// A valid value for every setting. Each field is described by its key's declaration.
#[derive(Clone)]
pub struct Settings {
    /// `scene`.
    pub scene: Scene,
    /// `bodies`.
    pub bodies: u32,
    /// `clients`.
    pub clients: u8,
    /// `bots`.
    pub bots: Bots,
    /// `tick_hz`.
    pub tick_hz: u32,
    /// `snapshot_hz`.
    pub snapshot_hz: f64,
    /// `display_hz`.
    pub display_hz: f64,
    /// `server.*`.
    pub server: ServerSettings,
    /// `wire.*`.
    pub wire: WireSettings,
    /// `lockstep.*`.
    pub lockstep: LockstepSettings,
    /// `arena.*`.
    pub arena: ArenaSettings,
    /// The table that the `motion` scene plays. It is always there in that scene.
    pub motion: Option<Arc<Motion>>,
    pub(super) motion_file: Option<Attachment>,
    everyone: Seat,
    /// Only the clients that have values of their own.
    seats: Vec<(ClientId, Seat)>,
    values: BTreeMap<Key, Value>,
}

/// What one client has to itself.
#[derive(Clone)]
struct Seat {
    client: ClientSettings,
    links: [LinkConfig; 2],
}

impl Settings {
    /// One client's settings.
    pub fn client(&self, client: ClientId) -> &ClientSettings {
        &self.seat(client).client
    }

    /// One direction of one client's link.
    pub fn link(&self, client: ClientId, direction: Direction) -> &LinkConfig {
        &self.seat(client).links[direction.index()]
    }

    /// `tick_hz`, for converting between ticks and time.
    pub fn tick_rate(&self) -> TickRate {
        TickRate::new(self.tick_hz)
    }

    /// Whether the clients are in lockstep; either all are or none is.
    pub fn is_lockstep(&self) -> bool {
        self.everyone.client.mode == Mode::Lockstep
    }

    /// The value in force for `key`. A preset's key reads as the preset that the values match,
    /// or as `custom`.
    pub fn get(&self, key: Key) -> Value {
        let declaration = key.declaration();
        let (true, Kind::Choice(names)) = (declaration.is_preset(), declaration.kind) else {
            return self.lookup(key).clone();
        };
        let matching = names().into_iter().find(|name| {
            let covered = self.expand(key, &Value::Choice(name));
            covered
                .iter()
                .all(|(key, value)| self.lookup(*key) == value)
        });
        Value::Choice(matching.unwrap_or(CUSTOM))
    }

    /// Whether this very key has a value of its own.
    pub fn is_set(&self, key: Key) -> bool {
        self.values.contains_key(&key)
    }

    /// The keys that have values of their own.
    pub fn own_values(&self) -> impl Iterator<Item = (Key, &Value)> {
        self.values.iter().map(|(key, value)| (*key, value))
    }

    /// These settings after `changes`. Wherever they come in the list, keys that are named win
    /// over a preset that covers them.
    pub fn with(&self, changes: &[Change]) -> Result<Self, SettingError> {
        if let Some((key, value)) = changes.iter().find(|(key, value)| !key.accepts(value)) {
            return Err(key.refuse(&value.to_string()));
        }
        let (presets, named): (Vec<_>, Vec<_>) =
            (changes.iter().cloned()).partition(|(key, _)| key.declaration().is_preset());
        let mut next = self.clone();
        // A preset's values can depend on the rates that are set beside it.
        next.assign(named.iter().cloned());
        next.resolve_session();
        for (key, name) in &presets {
            next.assign(next.expand(*key, name));
        }
        next.assign(named);
        next.resolve()
    }

    /// Whether a running session cannot take `change`.
    pub fn needs_restart(&self, change: &Change) -> bool {
        let key = change.0;
        let mut next = self.clone();
        next.assign([change.clone()]);
        let is_lockstep = |value: &Value| value.choice() == Some(Mode::Lockstep);
        let (before, after) = (self.lookup(key), next.lookup(key));
        let fixed = !key.declaration().live
            || (is_lockstep(before) || is_lockstep(after))
            || (self.is_lockstep() && key.declaration().name == "clients");
        fixed && before != after
    }

    fn seat(&self, client: ClientId) -> &Seat {
        let own = self.seats.iter().find(|(id, _)| *id == client);
        own.map_or(&self.everyone, |(_, seat)| seat)
    }

    fn lookup(&self, key: Key) -> &Value {
        let own = key
            .fallbacks()
            .into_iter()
            .find_map(|key| self.values.get(&key));
        own.unwrap_or(&key.declaration().default)
    }

    fn assign(&mut self, changes: impl IntoIterator<Item = Change>) {
        for (key, value) in changes {
            match value {
                Value::Default => self.values.remove(&key),
                value => self.values.insert(key, value),
            };
        }
    }

    /// What the preset `name` sets, for `key`'s client and direction.
    fn expand(&self, key: Key, name: &Value) -> Vec<Change> {
        let Target::Preset(values) = key.declaration().target else {
            return Vec::new();
        };
        let covered = values(name, self).into_iter();
        (covered.filter_map(|(name, value)| Some((key.sibling(name)?, value)))).collect()
    }

    fn resolve(mut self) -> Result<Self, SettingError> {
        self.resolve_session();
        let sample = (self.scene == Scene::Motion).then(|| &*SAMPLE_MOTION);
        let table = self.motion_file.as_ref().or(sample);
        self.motion = table.map(Attachment::motion).transpose()?;

        self.everyone = self.resolve_seat(None)?;
        let mut clients: Vec<_> = self.values.keys().filter_map(|key| key.client()).collect();
        clients.dedup();
        self.seats.clear();
        for client in clients {
            if !(ClientId::FIRST..=ClientId::LAST).contains(&client) {
                return Err(SettingError::UnknownClient(format!("clients.{}", client.0)));
            }
            let seat = self.resolve_seat(Some(client))?;
            if (seat.client.mode == Mode::Lockstep) != self.is_lockstep() {
                return Err(SettingError::PartialLockstep);
            }
            self.seats.push((client, seat));
        }
        Ok(self)
    }

    fn resolve_session(&mut self) {
        for declaration in declarations() {
            if let Target::Session(write) = declaration.target {
                let value = self.lookup(declaration.key()).clone();
                write(self, &value);
            }
        }
    }

    fn resolve_seat(&self, client: Option<ClientId>) -> Result<Seat, SettingError> {
        let mut settings = self.everyone.client;
        for declaration in declarations() {
            if let Target::Client(write) = declaration.target {
                write(
                    &mut settings,
                    self.lookup(declaration.key().for_client(client)),
                );
            }
        }
        let [up, down] = Direction::BOTH.map(|direction| self.resolve_link(client, direction));
        Ok(Seat {
            client: settings,
            links: [up?, down?],
        })
    }

    fn resolve_link(
        &self,
        client: Option<ClientId>,
        direction: Direction,
    ) -> Result<LinkConfig, SettingError> {
        let mut link = LinkSettings::default();
        for declaration in declarations() {
            if let Target::Link(write) = declaration.target {
                let key = declaration.key().for_client(client);
                write(&mut link, self.lookup(key.for_direction(Some(direction))));
            }
        }
        let trace = link.trace.map(|file| file.trace(link.trace_options));
        link.config.trace = trace.transpose()?;
        Ok(link.config)
    }

    /// Somewhere for the declarations to write their defaults: no value here survives that.
    fn blank() -> Self {
        let client = ClientSettings {
            mode: Mode::Raw,
            interp: Micros::ZERO,
            adaptive_interp: false,
            curve: Curve::default(),
            extrapolate: Micros::ZERO,
            correction: CorrectionMethod::Snap,
            correction_time: Micros::ZERO,
            snap_distance_m: 0.0,
            predict_events: false,
            predict: false,
            reconcile: false,
            step_by_frame: false,
            drift_ppm: 0.0,
            clock_offset: Micros::ZERO,
        };
        Self {
            scene: Scene::Jump,
            bodies: 0,
            clients: 0,
            bots: Bots::None,
            tick_hz: 0,
            snapshot_hz: 0.0,
            display_hz: 0.0,
            server: ServerSettings::default(),
            wire: WireSettings::default(),
            lockstep: LockstepSettings::default(),
            arena: ArenaSettings {
                weapon: Weapon::Bullet,
                health: HealthOwner::Local,
            },
            motion: None,
            motion_file: None,
            everyone: Seat {
                client,
                links: Default::default(),
            },
            seats: Vec::new(),
            values: BTreeMap::new(),
        }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::blank()
            .resolve()
            .expect("the defaults name no file and no client")
    }
}

/// Equal when every key has the same value in force, whether set or left to its default.
impl PartialEq for Settings {
    fn eq(&self, other: &Self) -> bool {
        let keys = self.values.keys().chain(other.values.keys());
        let mut narrowest =
            keys.flat_map(|key| Direction::BOTH.map(|way| key.for_direction(Some(way))));
        narrowest.all(|key| self.lookup(key) == other.lookup(key))
    }
}

impl fmt::Debug for Settings {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.values.fmt(formatter)
    }
}
