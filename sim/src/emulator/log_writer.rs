//! Writes a session as the logs that its server and clients would have written.

use std::collections::BTreeMap;
use std::fmt::Write as _;

use glam::{Quat, Vec3};
use laglab_netcore::time::{Micros, Tick};
use serde_json::{Value, json};

use super::log_peers::PeerLogs;
use crate::evidence::frame::{
    AppliedInput, BodyId, BodyKind, BodyList, BufferState, ClientFrame, ClientId, Correction,
    Direction, Frame, GameEvent, SentInput, ServerFrame, Shot, Solid, Sprite,
};
use crate::scenario::{Action, Scenario};

/// Each client's clock starts this far from the server's, times its number.
const BOOT_TIME_S: f64 = 1000.0;
/// The field that marks its headers. Only such a log may be replaced.
const EMULATED: &str = "emulated";

/// Takes a session's frames in order, and gives each side's lines.
pub struct LogWriter {
    scenario: Scenario,
    bodies: BodyList,
    server: SideLog,
    clients: BTreeMap<ClientId, ClientLog>,
    /// In place of those, for a game that sends only inputs.
    peers: Option<PeerLogs>,
    hitch_until: Micros,
    previous_time: Micros,
    teleports: BTreeMap<BodyId, u8>,
    /// The newest snapshot sent to each client. A resend is not logged.
    sent: BTreeMap<ClientId, Tick>,
}

pub(super) struct SideLog {
    text: String,
    /// Each body's name as JSON, once its shape has been written.
    pub names: BTreeMap<BodyId, Value>,
}

struct ClientLog {
    log: SideLog,
    /// Its clock's reading at the last tick, in seconds.
    reading_s: f64,
    read_at: Micros,
    newest: Option<Tick>,
}

impl SideLog {
    pub fn new(header: &Value) -> Self {
        let mut header = header.clone();
        header[EMULATED] = true.into();
        Self {
            text: format!("{header}\n"),
            names: BTreeMap::new(),
        }
    }

    pub fn line(&mut self, t_s: f64, event: &str, fields: std::fmt::Arguments<'_>) {
        // Writing to a string cannot fail.
        let _ = writeln!(self.text, r#"{{"t":{t_s:.6},"ev":"{event}",{fields}}}"#);
    }

    fn name(&mut self, t_s: f64, id: BodyId, kind: BodyKind, bodies: &BodyList) -> Value {
        if let Some(name) = self.names.get(&id) {
            return name.clone();
        }
        let name = Value::from(bodies.name(id, kind));
        match bodies.solid(id, kind) {
            Solid::Sphere(radius) => self.line(
                t_s,
                "body",
                format_args!(r#""id":{name},"radius":{radius}"#),
            ),
            Solid::Box(half) => self.line(
                t_s,
                "body",
                format_args!(r#""id":{name},"half_size":{:?}"#, half.to_array()),
            ),
        }
        self.names.insert(id, name.clone());
        name
    }

    /// `key` is the tick that judged it, and its place among that tick's shots.
    fn shot_fields(
        &self,
        key: (Tick, usize),
        shot: &Shot,
        hit: bool,
        place: Option<Vec3>,
    ) -> String {
        let target = shot.target.and_then(|it| self.names.get(&it.body));
        let (hit, target) = (hit && target.is_some(), target.unwrap_or(&Value::Null));
        let p = place.map(|it| format!(r#","p":{:?}"#, it.to_array()));
        let ((tick, index), p) = (key, p.unwrap_or_default());
        format!(r#""key":"{tick}-{index}","target":{target},"hit":{hit}{p}"#)
    }

    pub fn pose(
        &mut self,
        t_s: f64,
        event: &str,
        sprite: &Sprite,
        tick: Option<f64>,
        bodies: &BodyList,
    ) {
        let name = self.name(t_s, sprite.id, sprite.kind, bodies);
        let pose = sprite.pose();
        let tick = tick
            .map(|tick| format!(r#""tick":{tick},"#))
            .unwrap_or_default();
        let q = (pose.rotation != Quat::IDENTITY)
            .then(|| format!(r#","q":{:?}"#, pose.rotation.to_array()));
        let (p, q) = (pose.position.to_array(), q.unwrap_or_default());
        self.line(
            t_s,
            event,
            format_args!(r#"{tick}"id":{name},"p":{p:?}{q}"#),
        );
    }
}

impl LogWriter {
    pub fn new(scenario: &Scenario) -> Self {
        let header = json!({"laglab": 2, "side": "server", "tick_hz": scenario.tick_rate().hz()});
        Self {
            scenario: scenario.clone(),
            bodies: crate::game::body_list::of(scenario.settings()),
            server: SideLog::new(&header),
            clients: BTreeMap::new(),
            peers: (scenario.all_settings().any(|it| it.sends_only_inputs()))
                .then(|| PeerLogs::new(scenario.tick_rate().hz())),
            hitch_until: Micros::ZERO,
            previous_time: Micros::ZERO,
            teleports: BTreeMap::new(),
            sent: BTreeMap::new(),
        }
    }

    /// Whether `header` is the first line of a log that it wrote, and not of a real game's.
    pub fn wrote(header: &str) -> bool {
        serde_json::from_str::<Value>(header).is_ok_and(|header| header[EMULATED] == true)
    }

    /// The name of the server's file, or of a client's.
    pub fn file_name(client: Option<ClientId>) -> String {
        client.map_or("server.jsonl".into(), |client| {
            format!("client-{}.jsonl", client.0)
        })
    }

    pub fn push(&mut self, frame: &Frame) {
        if let Some(peers) = &mut self.peers {
            return peers.push(frame, &self.bodies);
        }
        for action in self.scenario.actions_at(frame.tick) {
            if let Action::Hitch { ms } = action {
                self.hitch_until = self
                    .hitch_until
                    .max(self.previous_time + Micros::from_millis((*ms).into()));
            }
        }
        if let Some(server) = &frame.server {
            self.write_sends(frame, |sent_at| sent_at < frame.time);
            self.write_inputs(frame);
            self.write_states(frame, server);
            self.write_shots(frame, server);
            self.write_sends(frame, |sent_at| sent_at >= frame.time);
        }
        frame
            .clients
            .iter()
            .for_each(|client| self.write_client(frame, client));
        self.previous_time = frame.time;
    }

    /// The lines since the last call: the server's, and then each client's that has any.
    pub fn take(&mut self) -> impl Iterator<Item = (Option<ClientId>, String)> {
        let clients = self
            .clients
            .iter_mut()
            .map(|(&id, client)| (Some(id), &mut client.log));
        let server = self.peers.is_none().then_some((None, &mut self.server));
        let peers = self.peers.iter_mut().flat_map(|it| &mut it.sides);
        let logs = (server.into_iter().chain(clients)).chain(peers.map(|(&side, log)| (side, log)));
        logs.map(|(side, log)| (side, std::mem::take(&mut log.text)))
            .filter(|(_, text)| !text.is_empty())
    }

    fn write_states(&mut self, frame: &Frame, server: &ServerFrame) {
        let (tick, t_s) = (frame.tick, frame.time.max(self.hitch_until).as_secs_f64());
        for sprite in &server.picture.sprites {
            self.server
                .pose(t_s, "state", sprite, Some(tick.0.into()), &self.bodies);
            if self
                .teleports
                .insert(sprite.id, sprite.teleports)
                .is_some_and(|before| before != sprite.teleports)
            {
                let name = self.server.name(t_s, sprite.id, sprite.kind, &self.bodies);
                self.server.line(
                    t_s,
                    "teleport",
                    format_args!(r#""tick":{tick},"id":{name}"#),
                );
            }
        }
        for event in &server.events {
            if let GameEvent::Removed(id) = event
                && let Some(name) = self.server.names.get(id).cloned()
            {
                self.teleports.remove(id);
                self.server
                    .line(t_s, "despawn", format_args!(r#""tick":{tick},"id":{name}"#));
            }
        }
    }

    fn write_inputs(&mut self, frame: &Frame) {
        let t_s = frame.time.max(self.hitch_until).as_secs_f64();
        for client in &frame.clients {
            for AppliedInput { seq, tick, .. } in &client.applied_inputs {
                let (from, tick) = (client.id, Value::from(*tick));
                let fields = format_args!(r#""from":"{from}","seq":{seq},"tick":{tick}"#);
                self.server.line(t_s, "input", fields);
            }
        }
    }

    fn write_shots(&mut self, frame: &Frame, server: &ServerFrame) {
        let t_s = frame.time.max(self.hitch_until).as_secs_f64();
        for (index, shot) in server.shots.iter().enumerate() {
            let place = shot.target.map(|it| it.rewound);
            let fields = (self.server).shot_fields((frame.tick, index), shot, shot.counted, place);
            let from = shot.shooter;
            (self.server).line(t_s, "shot", format_args!(r#""from":"{from}",{fields}"#));
        }
    }

    fn write_sends(&mut self, frame: &Frame, is_due: impl Fn(Micros) -> bool) {
        let mut sends: BTreeMap<(Tick, ClientId), (Micros, usize)> = BTreeMap::new();
        for packet in frame
            .packets
            .iter()
            .filter(|it| it.direction == Direction::Down && is_due(it.sent_at))
        {
            if let Some(tick) = packet
                .snapshot
                .filter(|tick| self.sent.get(&packet.client) < Some(tick))
            {
                sends
                    .entry((tick, packet.client))
                    .or_insert((packet.sent_at, 0))
                    .1 += packet.size();
            }
        }
        for ((tick, client), (at, bytes)) in sends {
            self.sent.insert(client, tick);
            self.server.line(
                at.as_secs_f64(),
                "send",
                format_args!(r#""tick":{tick},"to":"{client}","bytes":{bytes}"#),
            );
        }
    }

    fn write_client(&mut self, frame: &Frame, client: &ClientFrame) {
        let bodies = &self.bodies;
        let hz = self.scenario.tick_rate().hz();
        if !self.clients.contains_key(&client.id)
            && client.snapshots.is_empty()
            && client.displays.is_empty()
        {
            return;
        }
        let side = self.clients.entry(client.id).or_insert_with(|| {
            let truth = |id| frame.server.as_ref()?.picture.sprite(id);
            let subject = client.subject.and_then(truth).map(|it| bodies.name(it.id, it.kind));
            let header = json!({"laglab": 2, "side": "client", "name": client.id.to_string(), "tick_hz": hz, "subject": subject});
            ClientLog {
                log: SideLog::new(&header),
                reading_s: BOOT_TIME_S * f64::from(client.id.0),
                read_at: self.previous_time,
                newest: None,
            }
        });
        let speed = 1.0
            + self
                .scenario
                .settings_at(frame.tick)
                .client(client.id)
                .drift_ppm
                / 1e6;
        let (reading_s, read_at) = (side.reading_s, side.read_at);
        let t_s = |at: Micros| reading_s + (at - read_at).as_secs_f64() * speed;
        let in_ticks = |time: Micros| (time.as_secs_f64() * f64::from(hz) * 1e5).round() / 1e5;
        side.reading_s = t_s(frame.time);
        side.read_at = frame.time;

        for sample in &client.rtt_samples {
            side.log.line(
                t_s(sample.at),
                "rtt",
                format_args!(r#""ms":{}"#, sample.rtt.as_millis_f64()),
            );
        }
        for SentInput { seq, at, tick } in &client.sent_inputs {
            let tick = Value::from(*tick);
            (side.log).line(
                t_s(*at),
                "input",
                format_args!(r#""seq":{seq},"tick":{tick}"#),
            );
        }
        // A frame has a shot only once it is judged, so its line says where the target was seen.
        let shots = frame.server.iter().flat_map(|it| &it.shots).enumerate();
        for (index, shot) in shots.filter(|(_, it)| it.shooter == client.id) {
            let seen = shot.target.and_then(|it| it.seen);
            let fields = (side.log).shot_fields((frame.tick, index), shot, shot.hit_in_view, seen);
            (side.log).line(t_s(frame.time), "shot", format_args!("{fields}"));
        }
        for it in &client.snapshots {
            side.log
                .line(t_s(it.at), "recv", format_args!(r#""tick":{}"#, it.tick));
        }
        for correction in client.corrections.iter().chain(&client.unseen_corrections) {
            write_correction(
                &mut side.log,
                t_s(correction.received_at),
                correction,
                bodies,
            );
        }
        for display in &client.displays {
            let heard = client
                .snapshots
                .iter()
                .filter(|it| it.at <= display.at)
                .map(|it| it.tick);
            let newest = heard
                .chain(side.newest)
                .max()
                .map_or(f64::INFINITY, |tick| tick.0.into());
            // In a log, being at the newest tick is a stall, so rounding must not decide it.
            let render_tick = match (in_ticks(display.render_time), display.buffer) {
                (tick, _) if (tick - newest).abs() > 1e-3 => tick,
                (_, BufferState::Interpolating) => newest - 1e-5,
                _ => newest,
            };
            let drawn_s = t_s(display.at);
            let render_tick = Value::from(client.mode.can_stall().then_some(render_tick));
            side.log.line(
                drawn_s,
                "frame",
                format_args!(r#""render_tick":{render_tick}"#),
            );
            for sprite in &display.picture.sprites {
                let tick = display
                    .predicted_time
                    .filter(|_| client.would_predict(sprite))
                    .map(in_ticks);
                side.log.pose(drawn_s, "shown", sprite, tick, bodies);
            }
        }
        side.newest = client
            .snapshots
            .iter()
            .map(|it| it.tick)
            .chain(side.newest)
            .max();
    }
}

fn write_correction(log: &mut SideLog, t_s: f64, correction: &Correction, bodies: &BodyList) {
    let Some(step) = correction.replay.first() else {
        return;
    };
    let name = log.name(t_s, correction.body, correction.kind, bodies);
    let [predicted, actual] = [step.before, step.after].map(|position| position.to_array());
    let Correction { tick, error_m, .. } = correction;
    let fields = format_args!(
        r#""tick":{tick},"id":{name},"predicted":{predicted:?},"actual":{actual:?},"moved":{error_m}"#
    );
    log.line(t_s, "correction", fields);
}
