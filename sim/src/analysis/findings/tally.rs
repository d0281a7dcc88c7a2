//! Adds up what one client saw: its stutters, how long each kind lasted, and whom it touched.

use std::collections::BTreeMap;

use laglab_netcore::time::Micros;

use super::Moment;
use super::harm::Harm;
use super::kind::FindingKind;
use super::kinds::server_hitch::Seen::Paused;
use super::kinds::{Sign, Spell, server_hitch};
use super::link_changes::LinkChanges;
use super::picture::{Break, Step};
use super::stutter::{Stutter, StutterEvidence};
use super::suspect::{SMOOTHING, Suspect};
use super::timing::{AFTERMATH, LONG_FRAME, LONGEST_AFTERMATH, Suspicion};
use crate::evidence::frame::{BodyId, BodyKind, ClientId};

/// Breaks of one kind this close together are one stutter. A judder may pause for longer.
const ONE_STUTTER: Micros = Micros::from_millis(100);
const ONE_JUDDER: Micros = Micros::from_millis(600);
/// No smoothing hides a correction of this size, though it may keep each step on pace.
const LARGE_CORRECTION_M: f32 = 0.5;
/// The severity of a second in which the picture stands still, and of one that is smooth but wrong.
const STILL_SEVERITY: f32 = 0.7;
const SPELL_SEVERITY: f32 = 0.3;

#[derive(Clone, Debug)]
pub(super) struct Tally {
    client: ClientId,
    /// In order of time.
    pub stutters: Vec<Stutter>,
    pub harms: BTreeMap<FindingKind, Harm>,
    /// For each kind that is no stutter, the times that it covered, in order.
    pub spells: BTreeMap<FindingKind, Vec<(Micros, Micros)>>,
    pub rough: Micros,
    pub link_changes: LinkChanges,
    suspects: Vec<Suspect>,
    /// The severity of each recent frame that was rough, by its number.
    rough_frames: BTreeMap<usize, f32>,
}

impl Tally {
    pub fn new(client: ClientId) -> Self {
        Self {
            client,
            stutters: Vec::new(),
            harms: BTreeMap::new(),
            spells: BTreeMap::new(),
            rough: Micros::ZERO,
            link_changes: LinkChanges::default(),
            suspects: Vec::new(),
            rough_frames: BTreeMap::new(),
        }
    }

    /// Takes a stutter by the timing, or a newer word of one that is under way.
    pub fn suspect(&mut self, stutter: Stutter, suspicion: Suspicion) {
        if self.link_changes.excuses(stutter.cause, stutter.at) {
            return;
        }
        let is_same = |it: &&mut Suspect| {
            let other = it.stutter;
            (other.at, other.is_stall(), it.suspicion)
                == (stutter.at, stutter.is_stall(), suspicion)
                && (stutter.is_stall() || other.cause == stutter.cause)
                && other.body == stutter.body
        };
        match self.suspects.iter_mut().rev().take(64).find(is_same) {
            Some(suspect) => suspect.stutter = stutter,
            None => self.suspects.push(Suspect {
                stutter,
                suspicion,
                harm: Harm::default(),
                shown: None,
            }),
        }
    }

    /// Whether a lost or late packet, or a hitch, can account for a break.
    pub fn suspects_network(&self, it: &Break) -> bool {
        use FindingKind::{LatePacket, PacketLoss, ServerHitch};
        self.suspects.iter().any(|suspect| {
            matches!(suspect.stutter.cause, PacketLoss | LatePacket | ServerHitch)
                && it.off_pace().any(|step| suspect.covers(it, step))
        })
    }

    /// Whether a predicted body's logged corrections moved it by most of what it was off its pace.
    pub fn is_made_by_corrections(&self, it: &Break) -> bool {
        let during = it.first().start() - SMOOTHING..=it.last().frame.at;
        let jump_m = |suspect: &Suspect| match suspect.stutter.evidence {
            StutterEvidence::Correction { body, error_m, .. }
                if body == it.body && during.contains(&suspect.stutter.at) =>
            {
                error_m
            }
            _ => 0.0,
        };
        let off_m: f32 = it.off_pace().map(|step| step.pace.error_m).sum();
        it.is_predicted && self.suspects.iter().map(jump_m).sum::<f32>() > 0.5 * off_m
    }

    /// Gives a break to the suspects that cover it, and says whether there were any.
    pub fn blame_suspect(&mut self, it: &Break, suspicion: Suspicion) -> bool {
        let culprit = |step: &Step| {
            let covering =
                self.suspects.iter().enumerate().filter(|(_, suspect)| {
                    suspect.suspicion == suspicion && suspect.covers(it, step)
                });
            // A predicted body breaks by its corrections, whatever else is stalled meanwhile.
            let fit = |(_, suspect): &(usize, &Suspect)| {
                let is_correction =
                    matches!(suspect.stutter.evidence, StutterEvidence::Correction { .. });
                (
                    is_correction == it.is_predicted,
                    suspect.stutter.at <= step.frame.at,
                    suspect.stutter.at,
                )
            };
            covering.max_by_key(fit).map(|(index, _)| index)
        };
        let culprits: Vec<_> = it.off_pace().map(culprit).collect();
        let Some(mut latest) = culprits.iter().find_map(|it| *it) else {
            return false;
        };
        for (step, culprit) in it.off_pace().zip(culprits) {
            latest = culprit.unwrap_or(latest);
            self.convict(latest, it, step);
        }
        true
    }

    /// Gives a break to an earlier stutter that it merely follows from, and says whether there was one.
    pub fn blame_aftermath(&mut self, it: &Break, kind: FindingKind) -> bool {
        use FindingKind::{ClockJump, LateInput, Misprediction, ShortBuffer, Unknown};
        let first = &it.first().frame;
        let was_stalled = it.steps().iter().any(|step| step.frame.is_stalled);
        let reach = match kind {
            ShortBuffer | ClockJump | Unknown if was_stalled => LONGEST_AFTERMATH,
            ShortBuffer | ClockJump | Unknown | Misprediction | LateInput => AFTERMATH,
            _ => return false,
        };
        let is_upset = |suspect: &Suspect| {
            let stutter = &suspect.stutter;
            let ended = stutter
                .fed_at
                .map_or(stutter.end(), |at| stutter.end().min(at + AFTERMATH));
            suspect.suspicion == Suspicion::Seen
                && stutter.cause != ShortBuffer
                && !suspect.is_phantom(it)
                && (stutter.length >= LONG_FRAME
                    || (was_stalled && suspect.shown.is_some() && stutter.is_stall()))
                && (stutter.at..=ended + reach).contains(&first.at)
        };
        let Some(index) = self.suspects.iter().rposition(is_upset) else {
            return false;
        };
        it.off_pace().for_each(|step| self.convict(index, it, step));
        true
    }

    fn convict(&mut self, index: usize, it: &Break, step: &Step) {
        let harm = self.harm(it, [step].into_iter(), None);
        let suspect = &mut self.suspects[index];
        suspect.harm.add(harm);
        let (first, last) = suspect.shown.unwrap_or((step.start(), step.frame.at));
        suspect.shown = Some((first.min(step.start()), last.max(step.frame.at)));
    }

    /// Counts `steps` as rough. A frame in which several bodies are off pace counts once, by the worst.
    fn harm<'a>(
        &mut self,
        it: &Break,
        steps: impl Iterator<Item = &'a Step>,
        sign: Option<Sign>,
    ) -> Harm {
        let (mut harm, mut own, mut worst) = (Harm::default(), 0.0, (0.0, Micros::ZERO));
        for step in steps {
            let excess = (step.pace.error.min(4.0) - 0.2).max(0.0);
            let severity = (0.06 + excess * excess) * step.frame.length.as_secs_f32();
            let before = self
                .rough_frames
                .entry(step.frame.number)
                .or_insert_with(|| {
                    self.rough += step.frame.length;
                    0.0
                });
            harm.severity += (severity - *before).max(0.0);
            *before = before.max(severity);
            own += severity;
            // A break is plainest on a straight stretch.
            let plain_m = step.pace.error_m * if step.pace.is_steady { 1.0 } else { 0.4 };
            if plain_m >= worst.0 {
                worst = (plain_m, step.frame.at);
            }
        }
        let clarity = match sign {
            Some(Sign::StuckBody(seen)) => seen.held().as_secs_f32(),
            Some(Sign::ShortBuffer(seen)) => seen.lead().as_secs_f32() + own / 100.0,
            _ => own * worst.0.max(0.01).sqrt(),
        };
        harm.bodies.insert(it.body, (it.kind, own));
        harm.clearest = Some((
            clarity,
            Moment {
                at: worst.1,
                body: Some(it.body),
            },
            sign,
        ));
        harm
    }

    /// Adds a break that the picture itself explains. One that `lasts` joins others across short pauses.
    pub fn add_break(&mut self, it: &Break, sign: Sign, lasts: bool) {
        if self.link_changes.excuses(sign.kind(), it.first().frame.at) {
            return;
        }
        let recent = self.stutters.len().saturating_sub(64);
        let overlaps = |other: &Stutter, slack: Micros| {
            other.at <= it.last().frame.at + slack && other.end() + slack >= it.first().start()
        };
        // What another body shows at the same instant explains a break that shows nothing itself.
        let told = self.stutters[recent..]
            .iter()
            .find_map(|other| match other.evidence {
                StutterEvidence::Picture(told)
                    if overlaps(other, Micros::ZERO) && other.cause != FindingKind::StuckBody =>
                {
                    Some(told)
                }
                _ => None,
            });
        let sign = told
            .filter(|_| sign.kind() == FindingKind::Unknown)
            .unwrap_or(sign);
        let (kind, harm) = (sign.kind(), self.harm(it, it.off_pace(), Some(sign)));
        self.harms.entry(kind).or_default().add(harm);
        let (mut start, mut end) = (it.first().start(), it.last().frame.at);
        let slack = if lasts { ONE_JUDDER } else { ONE_STUTTER };
        let mut stutter = Stutter {
            body: Some(it.body),
            ..Stutter::new(
                self.client,
                start,
                end - start,
                kind,
                StutterEvidence::Picture(sign),
            )
        };
        let touches = |other: &mut Stutter| {
            matches!(other.evidence, StutterEvidence::Picture(_))
                && match other.cause {
                    cause if cause == kind => overlaps(other, slack),
                    // The start of a long hold was judged before its length was known.
                    _ if kind == FindingKind::StuckBody && other.body == Some(it.body) => {
                        other.end() > it.last().frame.at - it.longest_hold()
                    }
                    FindingKind::Unknown => overlaps(other, Micros::ZERO),
                    _ => false,
                }
        };
        for other in self.stutters.extract_if(recent.., touches) {
            (start, end) = (start.min(other.at), end.max(other.end()));
            if other.cause == kind
                && kind != FindingKind::StuckBody
                && other.length > stutter.length
            {
                stutter = other;
            }
        }
        self.insert(Stutter {
            at: start,
            length: end - start,
            ..stutter
        });
    }

    pub fn add_spell(&mut self, spell: Spell, body: Option<(BodyId, BodyKind)>) {
        let kind = spell.sign.kind();
        let spans = self.spells.entry(kind).or_default();
        let (mut from, mut until, mut known) = (spell.from, spell.until, Micros::ZERO);
        while let Some((start, end)) = spans.pop_if(|(_, end)| *end >= from) {
            (from, until, known) = (from.min(start), until.max(end), known + (end - start));
        }
        spans.push((from, until));
        let severity = SPELL_SEVERITY * (until - from - known).as_secs_f32();
        let moment = Moment {
            at: spell.until,
            body: body.map(|(id, _)| id),
        };
        self.harms.entry(kind).or_default().add(Harm {
            severity,
            bodies: body
                .map(|(id, kind)| (id, (kind, SPELL_SEVERITY)))
                .into_iter()
                .collect(),
            clearest: Some((
                (spell.until - spell.from).as_secs_f32(),
                moment,
                Some(spell.sign),
            )),
        });
    }

    /// Settles the suspects that nothing after `now` can be blamed on. With no poses, all count.
    pub fn settle(&mut self, now: Micros, has_poses: bool) {
        let is_old = |it: &mut Suspect| it.stutter.end() + LONGEST_AFTERMATH + AFTERMATH * 3 < now;
        let old: Vec<_> = self.suspects.extract_if(.., is_old).collect();
        for suspect in old {
            self.settle_one(suspect, has_poses);
        }
        while self.rough_frames.len() > 4096 {
            self.rough_frames.pop_first();
        }
    }

    fn settle_one(&mut self, suspect: Suspect, has_poses: bool) {
        let Suspect {
            mut stutter,
            suspicion,
            mut harm,
            shown,
        } = suspect;
        let is_large = matches!(stutter.evidence, StutterEvidence::Correction { error_m, .. } if error_m >= LARGE_CORRECTION_M);
        if stutter.cause == FindingKind::ClientHitch || !has_poses || (is_large && shown.is_none())
        {
            let severity = STILL_SEVERITY * stutter.length.max(LONG_FRAME).as_secs_f32();
            let moment = Moment {
                at: stutter.worst_at(),
                body: stutter.body,
            };
            harm.add(Harm {
                severity,
                clearest: Some((severity, moment, None)),
                ..Harm::default()
            });
            self.rough += stutter.length;
        } else if let Some((first, last)) = shown {
            if suspicion == Suspicion::GapInArrivals {
                (stutter.at, stutter.length) = (first, last - first);
            } else if last + AFTERMATH < stutter.end()
                || matches!(stutter.evidence, StutterEvidence::Correction { .. })
            {
                stutter.length = (last - stutter.at).max(Micros::ZERO);
            }
        } else {
            return;
        }
        stutter.body = stutter.body.or(harm.clearest.and_then(|it| it.1.body));
        self.harms.entry(stutter.cause).or_default().add(harm);
        // While a server is away, the picture alone tells of it. Its pause is still one stutter.
        let (start, end) = (stutter.at, stutter.end());
        let is_same_pause = |it: &mut Stutter| {
            let is_pause = matches!(
                it.evidence,
                StutterEvidence::Picture(Sign::ServerHitch(Paused { .. }))
            );
            is_pause && stutter.cause == FindingKind::ServerHitch && it.at < end && it.end() > start
        };
        let recent = self.stutters.len().saturating_sub(64);
        let pauses = self.stutters.extract_if(recent.., is_same_pause);
        let (start, end) = pauses.fold((start, end), |(start, end), it| {
            (start.min(it.at), end.max(it.end()))
        });
        self.insert(Stutter {
            at: start,
            length: end - start,
            ..stutter
        });
    }

    /// Changes what was said of the breaks so far.
    pub fn revise(&mut self, revise: impl Fn(&mut Sign)) {
        for stutter in &mut self.stutters {
            if let StutterEvidence::Picture(sign) = &mut stutter.evidence {
                revise(sign);
            }
        }
        let clearest = self
            .harms
            .values_mut()
            .filter_map(|it| it.clearest.as_mut());
        clearest.filter_map(|it| it.2.as_mut()).for_each(revise);
    }

    /// Settles everything, at the end of the frames.
    pub fn finish(&mut self, has_poses: bool) {
        self.settle(Micros(i64::MAX), has_poses);
        let is_shutdown = |it: &mut Stutter| {
            let stopped = matches!(
                it.evidence,
                StutterEvidence::Picture(Sign::ServerHitch(server_hitch::Seen::Stopped { .. }))
            );
            stopped && it.length < server_hitch::SHUTDOWN
        };
        for stutter in self.stutters.extract_if(.., is_shutdown) {
            self.rough = (self.rough - stutter.length).max(Micros::ZERO);
        }
        let has_any = |kind: &FindingKind| self.stutters.iter().any(|it| it.cause == *kind);
        self.harms
            .retain(|kind, _| !kind.is_stutter() || has_any(kind));
    }

    fn insert(&mut self, stutter: Stutter) {
        let index = self.stutters.partition_point(|it| it.at <= stutter.at);
        self.stutters.insert(index, stutter);
    }

    pub fn counts(&self) -> BTreeMap<FindingKind, u64> {
        let mut counts = BTreeMap::new();
        for stutter in &self.stutters {
            *counts.entry(stutter.cause).or_default() += stutter.count();
        }
        counts
    }

    /// How long `kind` lasted. A jump or a correction takes one frame, of `frame_length`.
    pub fn time_of(&self, kind: FindingKind, frame_length: Micros) -> Micros {
        let stutters = self.stutters.iter().filter(|it| it.cause == kind);
        let spells = self.spells.get(&kind).into_iter().flatten();
        let lengths = stutters.map(|it| it.length.max(frame_length));
        lengths
            .chain(spells.map(|(from, until)| *until - *from))
            .fold(Micros::ZERO, |a, b| a + b)
    }
}
