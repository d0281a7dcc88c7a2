//! Whether the machines' simulations agree, by their checksums and named values.
//!
//! The [`ledger`] holds recent ticks while a rollback may change them, [`compare`] sorts the machines
//! of one tick into camps, and the [`score`] follows each machine from tick to tick. Between machines
//! that run the game from inputs, a difference is a desync. Between a predicting client and its
//! server, it is a misprediction.

mod compare;
mod ledger;
mod score;
mod table;
mod words;

use std::collections::BTreeMap;
use std::sync::OnceLock;

use laglab_netcore::time::{Micros, Tick};

pub use self::compare::Gap;
use self::ledger::{Advance, Ledger, MOST_VALUES};
use self::score::{Record, Score, Slip};
pub use self::table::{Compared, Desync};
use self::words::{code, listed};
use super::kinds::misprediction;
use super::viewer::Viewer;
use super::{Finding, FindingKind, Moment};
use crate::evidence::frame::{
    BodyList, ClientId, Content, Frame, LogItem, Machine, NoticeKind, Standing, ValueName,
};
use crate::words::printable;

/// Nothing else can be trusted in a game that is out of sync.
const DESYNC_SEVERITY: f32 = 1e6;
/// A log's last ticks are never compared, and only a longer rest is worth a word.
const NOTABLE_TICKS: u64 = 300;
/// A server puts a misprediction right sooner than this.
const LASTING: Micros = Micros::from_secs(3);

#[derive(Clone, Debug, Default)]
pub(super) struct Agreement {
    ledger: Ledger,
    /// Of the ticks that have left the ledger.
    closed: Score,
    /// Of all ticks, as they stand now.
    score: OnceLock<Score>,
    names: BTreeMap<ClientId, String>,
    /// What each client found by its own check. With the server in another process, that is all there is.
    noticed: BTreeMap<ClientId, (Tick, Micros)>,
    now: Micros,
    has_logged: bool,
    pub has_logged_values: bool,
}

impl Agreement {
    pub fn push(&mut self, frame: &Frame) {
        self.score.take();
        self.now = frame.time;
        self.names.extend(frame.announced.players.iter().cloned());
        for notice in &frame.notices {
            if let NoticeKind::Desync(tick) = notice.kind {
                (self.noticed.entry(notice.client)).or_insert((tick, frame.time));
            }
        }
        for reading in &frame.readings {
            let is_logged = reading.standing != Standing::Confirmed;
            self.has_logged |= is_logged;
            self.has_logged_values |= is_logged && matches!(reading.content, Content::Values(_));
            self.ledger.add(reading);
        }
        while let Some(row) = self.ledger.close_next(frame.time) {
            self.closed.push(&row, &self.ledger);
        }
    }

    fn score(&self) -> &Score {
        self.score.get_or_init(|| {
            let mut score = self.closed.clone();
            (self.ledger.rows.values()).for_each(|row| score.push(row, &self.ledger));
            score
        })
    }

    fn record(&self, client: ClientId) -> Option<(&Advance, &Record)> {
        let machine = Machine::Client(client);
        Some((
            self.ledger.machines.get(&machine)?,
            self.score().records.get(&machine)?,
        ))
    }

    /// Whether a server's state puts the client right.
    fn predicts(&self, client: ClientId) -> bool {
        self.record(client)
            .is_some_and(|(advance, record)| match advance.standing {
                Standing::Predicted => true,
                // Last digits may come and go in a game of inputs too, but they make no slip.
                Standing::Served => {
                    let has_slipped = self
                        .prediction(client)
                        .is_none_or(|it| it.compared_ticks == 0 || !it.slips.is_empty());
                    record.has_rejoined && record.longest_apart < LASTING && has_slipped
                }
                Standing::Simulated | Standing::Confirmed => false,
            })
    }

    fn prediction(&self, client: ClientId) -> Option<&Record> {
        self.score().predictions.get(&Machine::Client(client))
    }

    /// The record of a client that has been compared with others which run the game as it does.
    fn compared(&self, client: ClientId) -> Option<&Record> {
        let (_, record) = self.record(client)?;
        let is_compared = record.compared_ticks > 0 && !record.proves_nothing();
        (!self.predicts(client) && is_compared).then_some(record)
    }

    pub fn compared_until(&self, client: ClientId) -> Option<Micros> {
        Some(self.record(client)?.1.last_compared?.1)
    }

    /// For a client that is not out of sync itself.
    pub fn other_out_of_sync(&self, client: ClientId) -> Option<ClientId> {
        self.compared(client).filter(|it| it.parting.is_none())?;
        self.ledger
            .machines
            .keys()
            .find_map(|machine| match *machine {
                Machine::Client(other) => self.out_of_sync(other).map(|_| other),
                Machine::Server => None,
            })
    }

    fn name(&self, machine: Machine) -> String {
        match machine {
            Machine::Client(client) if let Some(name) = self.names.get(&client) => name.clone(),
            _ => machine.to_string(),
        }
    }

    /// How often the client fell out of sync, if it could be compared.
    pub fn desyncs(&self, client: ClientId) -> Option<u64> {
        let partings = self.compared(client)?.partings;
        (partings > 0 || self.doubtful_from(client).is_none()).then_some(partings)
    }

    pub fn desync(&self, client: ClientId) -> Option<Desync> {
        let parting = self.compared(client)?.parting.as_ref()?;
        let name = |machine| self.name(machine);
        Some(Desync::new(client, parting, &self.score().exempt, name))
    }

    /// The first tick at which the client was out of sync, and for how long it has been in all.
    fn out_of_sync(&self, client: ClientId) -> Option<(i64, Micros)> {
        let found = (self.compared(client))
            .and_then(|it| Some((it.parting.as_ref()?.row.tick.number, it.time_apart)));
        let noticed = || {
            self.noticed
                .get(&client)
                .filter(|_| self.compared(client).is_none())
        };
        found.or_else(|| noticed().map(|(tick, at)| (tick.0.into(), self.now - *at)))
    }

    pub fn desync_finding(&self, client: ClientId, listed: &BodyList) -> Option<Finding> {
        let (tick, time) = self.out_of_sync(client)?;
        let (text, advice, bodies, at) = match self.desync(client) {
            Some(it) => {
                let rejoined = self.compared(client)?.rejoined;
                let entities = it.values.iter().filter_map(|it| it.name.entity.as_deref());
                let bodies = indexmap::IndexSet::<_>::from_iter(entities.map(str::to_owned));
                (
                    words::text(&it, rejoined),
                    words::advice(&it),
                    Vec::from_iter(bodies),
                    it.at,
                )
            }
            None => {
                let (text, advice) = words::noticed(tick);
                (text, advice, Vec::new(), self.noticed.get(&client)?.1)
            }
        };
        let body = listed
            .names
            .iter()
            .find(|(_, name)| bodies.first() == Some(name));
        let body = body.map(|(id, _)| *id);
        Some(Finding {
            bodies,
            severity: DESYNC_SEVERITY,
            ..Finding::new(
                FindingKind::Desync,
                client,
                time,
                [text, advice],
                Moment { at, body },
            )
        })
    }

    /// The newest misprediction by `at`, if it can be the one that was put right then.
    fn slip_before(&self, client: ClientId, at: Micros) -> Option<&Slip> {
        let record = self.prediction(client)?;
        let slip = record.slips.iter().rfind(|it| it.at <= at)?;
        let is_near = at - slip.at < LASTING || record.time_apart > LASTING;
        is_near.then_some(slip)
    }

    /// The record of a predicting client that kept values which differ from the server's, where
    /// there is no picture to say whether that was seen.
    fn mispredicted(&self, client: ClientId, viewer: &Viewer) -> Option<&Record> {
        let record = self.prediction(client)?;
        let is_told = viewer.has_poses
            || (viewer.blame.tally.harms).contains_key(&FindingKind::Misprediction);
        let is_wrong = record.partings > 0 && !record.slips.is_empty();
        (self.predicts(client) && is_wrong && !is_told).then_some(record)
    }

    pub fn first_differing_value(&self, client: ClientId) -> Option<ValueName> {
        let parted = self
            .desync(client)
            .and_then(|it| it.values.into_iter().next());
        let slipped = || Some(self.prediction(client)?.slips.first()?.name.clone());
        parted.map(|it| it.name).or_else(slipped)
    }

    /// How long each kind lasted that the values alone show.
    pub fn times(
        &self,
        client: ClientId,
        viewer: &Viewer,
    ) -> impl Iterator<Item = (FindingKind, Micros)> + use<> {
        let desync = self
            .out_of_sync(client)
            .map(|(_, time)| (FindingKind::Desync, time));
        let mispredicted = self.mispredicted(client, viewer);
        (desync.into_iter())
            .chain(mispredicted.map(|it| (FindingKind::Misprediction, it.time_apart)))
    }

    /// Adds those kinds to the picture's `findings`, and names the value behind a misprediction.
    pub fn add_findings(
        &self,
        client: ClientId,
        viewer: &Viewer,
        bodies: &BodyList,
        findings: &mut Vec<Finding>,
    ) {
        for it in findings
            .iter_mut()
            .filter(|it| it.kind == FindingKind::Misprediction)
        {
            if let Some(slip) = self.slip_before(client, it.clearest.at) {
                it.text = format!("{} {}", it.text, slip.sentence());
            }
        }
        findings.extend(self.desync_finding(client, bodies));
        findings.extend(self.mispredicted(client, viewer).map(|record| {
            let first = &record.slips[0];
            let words = misprediction::by_values(record.partings, &first.sentence());
            let moment = Moment {
                at: first.at,
                body: None,
            };
            Finding {
                bodies: Vec::from_iter(first.name.entity.as_deref().map(str::to_owned)),
                ..Finding::new(
                    FindingKind::Misprediction,
                    client,
                    record.time_apart,
                    words,
                    moment,
                )
            }
        }));
    }

    /// The client's verdict, given the one on its `picture`.
    pub fn headline(&self, client: ClientId, viewer: &Viewer, picture: String) -> String {
        let is_drawn = !viewer.unlogged.contains(LogItem::Frame);
        let last_compared = self.compared(client).and_then(|it| it.last_compared);
        let ours = if let Some((tick, _)) = self.out_of_sync(client) {
            format!("Out of sync from tick {tick}")
        } else if let Some(other) = self.other_out_of_sync(client) {
            let name = printable(self.name(Machine::Client(other)));
            format!("It agrees with the majority, but {name} is out of sync")
        } else if let Some(tick) = self.doubtful_from(client) {
            format!("Perhaps out of sync from tick {tick}")
        } else if self.mispredicted(client, viewer).is_some() {
            "Its predicted values differ from the server's".into()
        } else if let Some((last, _)) = last_compared.filter(|_| !is_drawn) {
            format!(
                "In sync up to tick {}, but the picture was not checked",
                last.number
            )
        } else if self.has_logged && !is_drawn {
            "No verdict: nothing was drawn, and no tick could be checked for a desync".into()
        } else {
            return picture;
        };
        match is_drawn {
            true => format!("{ours}. {picture}"),
            false => ours,
        }
    }

    /// The first of the last, unsettled ticks, if they differ for longer than any rollback has reached.
    pub fn doubtful_from(&self, client: ClientId) -> Option<i64> {
        let (_, record) = self
            .record(client)
            .filter(|(_, it)| it.parting.is_none() && !self.predicts(client))?;
        let [first, last] = record.doubtful?;
        let deepest = self.ledger.machines.values().map(|it| it.deepest_rollback);
        (last - first >= deepest.max()?).then_some(first)
    }

    /// What could not be compared. A game that logs nothing to compare is not asked to.
    pub fn not_checked(&self, client: ClientId) -> Vec<String> {
        if !self.has_logged {
            return Vec::new();
        }
        let unchecked = |why: &str| format!("Desyncs were not checked, since {why}");
        let others = self.ledger.machines.len().saturating_sub(1);
        let Some((advance, record)) = self.record(client) else {
            return vec![unchecked(
                "no `checksum` or `value` with a `tick` was logged.",
            )];
        };
        let mut sentences = Vec::new();
        let (first, newest) = (advance.first_tick, advance.newest());
        if others == 0 {
            sentences.push(unchecked(
                "only one machine's checksums or values are here.",
            ));
        } else if !record.shares_ticks {
            let ticks = format!("ticks {first} to {}", newest.number);
            sentences.push(unchecked(&format!(
                "no other machine logged any of {ticks}."
            )));
        } else if self.predicts(client) {
            sentences.push(unchecked("a predicting client may differ from its server."));
            let lasting = self
                .prediction(client)
                .filter(|it| it.is_apart && it.longest_apart > LASTING);
            if let Some(slip) = lasting.and_then(|it| it.slips.last()) {
                sentences.push(format!("Its values still differ at the end. If it takes no state from the server, log a `checksum` on both. {}", slip.sentence()));
            }
        } else if record.compared_ticks == 0 {
            sentences.push(unchecked(
                "no settled tick has a checksum, or a value of one name and `id`, from two machines that run the game.",
            ));
        } else if record.proves_nothing() {
            sentences.push(unchecked(
                "the checksum never changes. It must cover the game's state.",
            ));
        } else if let Some((last, _)) = record.last_compared
            && newest.number.abs_diff(last.number) > NOTABLE_TICKS
        {
            let (last, newest) = (last.number, newest.number);
            sentences.push(format!("Ticks after {last} could not be compared with another machine's, though the log goes on to {newest}."));
        }
        sentences.extend(self.doubtful_from(client).map(|tick| {
            format!("The machines differ from tick {tick} on, but those ticks are too near the end to be settled: a rollback may yet have mended them.")
        }));
        if record.has_void_ticks {
            sentences.push("Ticks that a rollback undid were not compared: log them again when they are run again.".into());
        }
        let exempt = &self.score().exempt;
        if !exempt.is_empty() {
            let names = listed(exempt.iter().map(code), exempt.len());
            sentences.push(format!("What differs from the start while the checksums agree was taken to be each machine's own, and not compared: {names}."));
        }
        if self.ledger.has_overflowed {
            sentences.push(format!(
                "Only the first {MOST_VALUES} values of a machine's tick were compared."
            ));
        }
        sentences
    }
}

impl Slip {
    fn sentence(&self) -> String {
        let (name, tick) = (code(&self.name), self.tick);
        let (predicted, actual) = (code(&self.predicted), code(&self.actual));
        let others = match self.others {
            0 => String::new(),
            1 => " One more differs there.".into(),
            count => format!(" {count} more differ there."),
        };
        format!(
            "The first value to differ was {name}, at tick {tick}: {predicted} here and {actual} on the server.{others}"
        )
    }
}
