//! Takes a session's frames in order, and says at any time what each client saw.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use laglab_netcore::time::Micros;

use super::agreement::{Agreement, Desync};
use super::delay::DelayAdvice;
use super::picture::TruePaths;
use super::reservation::Reservation;
use super::viewer::Viewer;
use super::{Coverage, Finding, FindingKind, Span, Stutter, WARM_UP, not_checked, words};
use crate::evidence::frame::{
    BodyList, ClientFrame, ClientId, ClientStatus, Frame, LogItem, ValueName,
};

#[derive(Clone, Debug)]
pub struct Judge {
    warm_up: Option<Micros>,
    /// The one client to judge, if the others are of no interest.
    only: Option<ClientId>,
    truth: TruePaths,
    agreement: Agreement,
    /// Each client, and how it would stand if the frames ended now.
    clients: BTreeMap<ClientId, (Viewer, OnceLock<Viewer>)>,
    /// Each client whose log has stopped, as it stood then. A growing log may go on.
    silent: BTreeMap<ClientId, Viewer>,
}

impl Default for Judge {
    fn default() -> Self {
        Self::new(Some(WARM_UP), None)
    }
}

impl Judge {
    pub(crate) fn new(warm_up: Option<Micros>, only: Option<ClientId>) -> Self {
        Self {
            warm_up,
            only,
            truth: TruePaths::default(),
            agreement: Agreement::default(),
            clients: BTreeMap::new(),
            silent: BTreeMap::new(),
        }
    }

    pub fn push(&mut self, frame: &Frame) {
        self.follow(frame, frame.clients.iter(), self.warm_up);
    }

    /// Takes a frame from before `start`. Nothing in it counts, but a cause is found by what is
    /// usual, and by packets that were already on their way.
    pub(crate) fn lead_in(&mut self, frame: &Frame, start: Micros) {
        let playing = (frame.clients.iter()).filter(|it| it.status == ClientStatus::Playing);
        self.follow(frame, playing, Some(start - frame.time));
    }

    /// Any of `clients` that is new is judged from `warm_up` on.
    fn follow<'a>(
        &mut self,
        frame: &Frame,
        clients: impl Iterator<Item = &'a ClientFrame>,
        warm_up: Option<Micros>,
    ) {
        let server_ended_at = self.truth.ended_at;
        self.truth.push(frame);
        self.agreement.push(frame);
        let ids = clients.map(|client| client.id);
        for id in ids.filter(|id| self.only.is_none_or(|only| only == *id)) {
            let new = || (Viewer::new(id, warm_up), OnceLock::new());
            self.clients.entry(id).or_insert_with(new);
        }
        for (&id, (viewer, finished)) in &mut self.clients {
            if frame.client(id).is_none() && viewer.unlogged.contains(LogItem::Internals) {
                self.silent.entry(id).or_insert_with(|| viewer.clone());
            } else if let Some(as_it_stood) = self.silent.remove(&id) {
                *viewer = as_it_stood;
            }
            if let Some(at) = server_ended_at.filter(|_| frame.server.is_some()) {
                viewer.blame.see_server_return(at, frame.time);
            }
            viewer.push(frame, &mut self.truth);
            finished.take();
        }
    }

    fn viewer(&self, client: ClientId) -> Option<&Viewer> {
        let (viewer, finished) = self.clients.get(&client)?;
        Some(finished.get_or_init(|| viewer.clone().finish(&self.truth)))
    }

    /// The clients whose side the frames hold.
    pub fn clients(&self) -> impl Iterator<Item = ClientId> {
        self.clients.keys().copied()
    }

    /// One client's stutters in order of time, with any that is still under way.
    pub fn of(&self, client: ClientId) -> impl DoubleEndedIterator<Item = Stutter> + Clone {
        let stutters = self.viewer(client).map(|it| &it.blame.tally.stutters[..]);
        stutters.unwrap_or_default().iter().copied()
    }

    /// Its stutters by cause. One that lasts counts once for each second.
    pub fn counts(&self, client: ClientId) -> BTreeMap<FindingKind, u64> {
        self.viewer(client)
            .map(|it| it.blame.tally.counts())
            .unwrap_or_default()
    }

    /// One finding for each kind that the client saw, worst first.
    pub fn findings(&self, client: ClientId, bodies: &BodyList) -> Vec<Finding> {
        let Some(viewer) = self.viewer(client) else {
            return Vec::new();
        };
        let tally = &viewer.blame.tally;
        let frame = viewer.usual_frame;
        let delay = DelayAdvice::of(&tally.stutters, viewer.judged, frame, viewer.delay);
        let finding = |kind| words::finding(client, kind, tally, frame, delay, bodies);
        let mut findings: Vec<_> = tally.harms.keys().copied().map(finding).collect();
        self.agreement
            .add_findings(client, viewer, bodies, &mut findings);
        (findings.iter_mut()).for_each(|it| viewer.blame.inputs.explain(it));
        findings.sort_by(|a, b| b.severity.total_cmp(&a.severity));
        findings
    }

    /// How long each kind that the client saw lasted.
    pub fn times(&self, client: ClientId) -> impl Iterator<Item = (FindingKind, Micros)> {
        self.viewer(client).into_iter().flat_map(move |viewer| {
            let tally = &viewer.blame.tally;
            let time = |&kind| (kind, tally.time_of(kind, viewer.usual_frame));
            let by_values = self.agreement.times(client, viewer);
            tally.harms.keys().map(time).chain(by_values)
        })
    }

    /// Where the client first fell out of sync, if it did and the other side is here.
    pub fn desync(&self, client: ClientId) -> Option<Desync> {
        self.agreement.desync(client)
    }

    /// The client's findings. If it is in sync and another is not, that one's desync comes first.
    pub fn of_interest(&self, client: ClientId, bodies: &BodyList) -> Vec<Finding> {
        let other = self.agreement.other_out_of_sync(client);
        let desync = other.and_then(|other| self.agreement.desync_finding(other, bodies));
        (desync.into_iter().chain(self.findings(client, bodies))).collect()
    }

    /// How often it fell out of sync, if it could be compared with another machine.
    pub fn desyncs(&self, client: ClientId) -> Option<u64> {
        self.agreement.desyncs(client)
    }

    /// When its checksums or values were last compared with another machine's.
    pub(crate) fn compared_until(&self, client: ClientId) -> Option<Micros> {
        self.agreement.compared_until(client)
    }

    /// Whether its last ticks differ from another machine's, and are too new to be called a desync.
    pub(crate) fn may_be_out_of_sync(&self, client: ClientId) -> bool {
        self.agreement.doubtful_from(client).is_some()
    }

    /// Whether its shots show that the server's rewind is right, or how it is wrong.
    pub(crate) fn has_checked_rewind(&self, client: ClientId) -> bool {
        (self.viewer(client)).is_some_and(|it| it.blame.rewinds.is_checked())
    }

    /// What is no finding, but keeps the client from being called healthy.
    pub(crate) fn misgiving(&self, client: ClientId) -> Option<String> {
        let doubt = self.agreement.doubtful_from(client);
        let doubt = doubt.map(|tick| format!("perhaps out of sync from tick {tick}"));
        doubt.or_else(|| {
            let reservation = Reservation::of(self.viewer(client)?, self.truth.newest())?;
            reservation.is_unhealthy().then(|| reservation.to_string())
        })
    }

    /// The value that first differed from another machine's.
    pub fn first_differing_value(&self, client: ClientId) -> Option<ValueName> {
        self.agreement.first_differing_value(client)
    }

    /// Whether a game's logs have named values.
    pub fn has_values(&self) -> bool {
        self.agreement.has_logged_values
    }

    /// When the client saw each fault. A jump or a correction takes one frame.
    pub fn spans(&self, client: ClientId) -> Vec<Span> {
        let Some(viewer) = self.viewer(client) else {
            return Vec::new();
        };
        let stutters = self.of(client).map(|it| Span {
            kind: it.cause,
            from: it.at,
            until: it.at + it.length.max(viewer.usual_frame),
            stutters: it.count(),
        });
        let spells = viewer.blame.tally.spells.iter().flat_map(|(&kind, times)| {
            times.iter().map(move |&(from, until)| Span {
                kind,
                from,
                until,
                stutters: 0,
            })
        });
        stutters.chain(spells).collect()
    }

    /// How much of what the client saw could be checked.
    pub fn coverage(&self, client: ClientId) -> Coverage {
        let coverage = |viewer| Coverage::of(viewer, self.outlives_server(client));
        self.viewer(client).map_or(Coverage::Nothing, coverage)
    }

    /// Nothing, if the client's side is not here.
    pub(crate) fn time_judged(&self, client: ClientId) -> Option<Micros> {
        Some(self.clients.get(&client)?.0.judged)
    }

    /// How long some body that it showed was moving for.
    pub(crate) fn time_moving(&self, client: ClientId) -> Micros {
        self.viewer(client)
            .map_or(Micros::ZERO, |it| it.blame.motion.0)
    }

    /// How far behind the truth its picture was a second ago, if the two are on one clock.
    pub fn recent_delay(&self, client: ClientId) -> Option<Micros> {
        let (viewer, _) = self.clients.get(&client)?;
        (viewer.recent_delay).filter(|_| !viewer.unlogged.contains(LogItem::SharedClock))
    }

    /// A sentence for each thing that the evidence could not show.
    pub fn not_checked(&self, client: ClientId) -> Vec<String> {
        let viewer = self.viewer(client);
        let mut sentences =
            not_checked::sentences(viewer, self.truth.ended_at, self.truth.newest());
        sentences.extend(self.agreement.not_checked(client));
        sentences
    }

    /// The share of the time in which some body was off its pace or no frame was drawn, if any was shown.
    pub fn rough_pct(&self, client: ClientId) -> Option<f64> {
        let viewer = self
            .viewer(client)
            .filter(|it| it.has_poses && it.judged > Micros::ZERO)?;
        Some(
            (100.0 * viewer.blame.tally.rough.as_secs_f64() / viewer.judged.as_secs_f64())
                .min(100.0),
        )
    }

    /// For a picture that tells no instant: the end of the last stretch in which its subject followed
    /// the truth, and how far behind it was then. That is known up to a second later.
    pub(crate) fn fitted_delay(&self, client: &ClientFrame) -> Option<(Micros, Micros)> {
        let is_fitted = client.unlogged.contains(LogItem::RenderTick);
        let (viewer, _) = self.clients.get(&client.id).filter(|_| is_fitted)?;
        viewer.blame.lag_of(client.subject?)
    }

    /// Whether the client's picture was judged, and not only its timing.
    pub fn has_poses(&self, client: ClientId) -> bool {
        self.clients
            .get(&client)
            .is_some_and(|(it, _)| it.has_poses)
    }

    /// Whether the client's frames showed no body for most of the time, though the truth had some.
    pub fn is_mostly_blank(&self, client: ClientId) -> bool {
        let viewer = self.clients.get(&client).map(|(it, _)| it);
        viewer.is_some_and(|it| it.has_poses && it.blank * 2 > it.judged)
    }

    /// Whether the client played on for a good while after the server's side had ended.
    pub fn outlives_server(&self, client: ClientId) -> bool {
        let viewer = self.clients.get(&client).map(|(it, _)| it);
        not_checked::outlives(viewer, self.truth.ended_at)
    }

    /// The first of `needed` that the client's log lacks. A client with no log lacks them all.
    pub fn lacks(&self, client: ClientId, needed: &[LogItem]) -> Option<LogItem> {
        match self.clients.get(&client) {
            Some((viewer, _)) => viewer.unlogged.first_of(needed),
            None => needed.first().copied(),
        }
    }

    /// Whether a relay's packets have been tied to the client.
    pub fn is_relayed(&self, client: ClientId) -> bool {
        (self.clients.get(&client)).is_some_and(|(viewer, _)| viewer.unlogged.is_relayed())
    }

    /// One line. It never says that there were no stutters where the evidence could not show them.
    pub fn verdict(&self, client: ClientId) -> String {
        match self.viewer(client) {
            Some(viewer) => {
                let picture =
                    words::headline(viewer, self.outlives_server(client), self.truth.newest());
                self.agreement.headline(client, viewer, picture)
            }
            None => "No verdict without a client's log".into(),
        }
    }
}
