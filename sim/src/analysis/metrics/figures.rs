//! Every figure, declared once, and the paths that name one number in a report.
//!
//! To add one, keep its sums in this folder, declare it here, and give it a row in `docs/figures.md`.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::{Distribution, Failure, rounded};
use crate::analysis::findings::FindingKind;
use crate::evidence::choices::Cause;
use crate::evidence::frame::{ClientId, ScriptError, Unlogged};

/// What is known of a figure apart from its value.
#[derive(Debug)]
pub struct Figure {
    /// Its name in JSON and on the command line.
    pub name: &'static str,
    /// Its unit's symbol; empty for a count.
    pub unit: &'static str,
    /// Its definition.
    pub help: &'static str,
    /// The worst client is the one with the least of it.
    pub higher_is_better: bool,
    parts: fn() -> Vec<&'static str>,
    read: fn(&ClientReport, &str) -> Option<f64>,
    pub(super) clear: fn(&mut ClientReport),
}

/// A figure's value, as named numbers. A lone number's name is empty.
trait Value {
    fn parts() -> Vec<&'static str> {
        vec![""]
    }

    fn part(&self, name: &str) -> Option<f64>;
}

impl Value for f64 {
    fn part(&self, _: &str) -> Option<f64> {
        Some(*self)
    }
}

impl Value for u64 {
    fn part(&self, _: &str) -> Option<f64> {
        Some(*self as f64)
    }
}

impl Value for Distribution {
    fn parts() -> Vec<&'static str> {
        vec!["mean", "p50", "p95", "p99", "max"]
    }

    fn part(&self, name: &str) -> Option<f64> {
        let index = Self::parts().iter().position(|part| *part == name)?;
        Some([self.mean, self.p50, self.p95, self.p99, self.max][index])
    }
}

impl Value for BTreeMap<Cause, u64> {
    fn parts() -> Vec<&'static str> {
        Cause::VARIANTS.iter().map(Into::into).collect()
    }

    fn part(&self, name: &str) -> Option<f64> {
        self.get(&name.parse().ok()?).map(|count| *count as f64)
    }
}

impl Value for BTreeMap<FindingKind, u64> {
    fn parts() -> Vec<&'static str> {
        FindingKind::causes().map(Into::into).collect()
    }

    fn part(&self, name: &str) -> Option<f64> {
        self.get(&name.parse().ok()?).map(|count| *count as f64)
    }
}

impl Value for BTreeMap<FindingKind, f64> {
    fn parts() -> Vec<&'static str> {
        FindingKind::VARIANTS.iter().map(Into::into).collect()
    }

    fn part(&self, name: &str) -> Option<f64> {
        self.get(&name.parse().ok()?).copied()
    }
}

const HIGHER: bool = true;
const LOWER: bool = false;

macro_rules! figures {
    ($($name:ident: $value:ty, $unit:literal, $better:ident, $help:literal;)*) => {
        /// One client's figures. One that does not apply, or has no samples, is `None`.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        pub struct ClientReport {
            /// Which client.
            pub client: ClientId,
            /// The name of the body that its figures follow.
            pub subject: Option<String>,
            /// Why it fails every requirement, if it does.
            pub failure: Option<Failure>,
            #[serde(skip)]
            pub(super) unlogged: Unlogged,
            /// The first error in its script.
            #[serde(default, skip_serializing_if = "Option::is_none")]
            pub script_error: Option<ScriptError>,
            $(#[doc = $help] pub $name: Option<$value>,)*
        }

        /// Every figure, in the report's order.
        pub static FIGURES: &[Figure] = &[$(Figure {
            name: stringify!($name),
            unit: $unit,
            help: $help,
            higher_is_better: $better,
            parts: <$value>::parts,
            read: |report, part| report.$name.as_ref()?.part(part),
            clear: |report| report.$name = None,
        },)*];
    };
}

figures! {
    rtt_ms: Distribution, "ms", LOWER,
        "The round trip that the client measures by timestamp echo, less the time that the server held the stamp.";
    wire_rtt_ms: Distribution, "ms", LOWER,
        "What the link really added to those round trips, both ways.";
    one_way_ms: Distribution, "ms", LOWER,
        "The client's clock less a snapshot's timestamp: the delay down, plus however far the two clocks disagree.";
    down_loss_pct: f64, "%", LOWER,
        "The share of packets from the server that the link lost.";
    up_loss_pct: f64, "%", LOWER,
        "The share of packets from the client that the link lost.";
    down_kbps: f64, "kbit/s", LOWER,
        "UDP payload that the server sent.";
    up_kbps: f64, "kbit/s", LOWER,
        "UDP payload that the client sent.";
    snapshot_bits: Distribution, "bits", LOWER,
        "The payload of the packets that carry one snapshot.";
    visible_hz: f64, "Hz", HIGHER,
        "Display frames a second in which the subject's shown position changed.";
    shown_error_m: Distribution, "m", LOWER,
        "The distance from the subject as shown to the server's at the same instant.";
    view_delay_ms: Distribution, "ms", LOWER,
        "The present less the instant shown; negative when the subject is shown ahead of the server.";
    path_error_m: Distribution, "m", LOWER,
        "The distance from the subject as shown to the server's at the instant shown: the error with the deliberate delay taken out.";
    velocity_error_mps: Distribution, "m/s", LOWER,
        "The subject's shown velocity between two frames against the truth's over the instants shown: how rough its motion looks.";
    angle_error_deg: Distribution, "deg", LOWER,
        "The angle from the subject's shown orientation to the server's at the instant shown.";
    prediction_error_m: Distribution, "m", LOWER,
        "At each snapshot, the largest distance between a body and what the client had predicted for that tick.";
    corrections: u64, "", LOWER,
        "Snapshots, or rollbacks, that changed a prediction which the player is shown.";
    corrections_by_cause: BTreeMap<Cause, u64>, "", LOWER,
        "Corrections, counted by the first difference between what the two sides simulated.";
    unseen_corrections: u64, "", LOWER,
        "Snapshots that changed only predictions which the player is not shown.";
    jump_m: Distribution, "m", LOWER,
        "The second difference of the corrected body's shown position at a correction's first frame.";
    velocity_jump_mps: Distribution, "m/s", LOWER,
        "The largest frame-to-frame change of that body's shown velocity over that frame and the next two.";
    jolt_m: Distribution, "m", LOWER,
        "The second difference of the subject's shown position, in every frame but a correction's second, in which it takes up its new course.";
    stalls_per_min: f64, "/min", LOWER,
        "Times that a shown body ran past its newest snapshot, or lockstep or rollback had to wait. A run of frames counts once.";
    stall_ms: Distribution, "ms", LOWER,
        "The length of each stall. One that is under way when the figures start or end counts.";
    stutters_per_min: f64, "/min", LOWER,
        "Breaks in smooth motion. One that lasts counts once for each second, and what merely follows from one is not counted again.";
    stutters_by_cause: BTreeMap<FindingKind, u64>, "", LOWER,
        "Stutters, counted by their first cause.";
    rough_pct: f64, "%", LOWER,
        "The share of the time in which some shown body is off its pace, or no frame is drawn.";
    findings: u64, "", LOWER,
        "The kinds of fault that were found. A healthy game has none, and one that is unwell in a way that has no name has `null`.";
    findings_by_kind: BTreeMap<FindingKind, f64>, "s", LOWER,
        "How long each kind lasted.";
    buffer_ms: Distribution, "ms", HIGHER,
        "At each frame, how much was in hand beyond the instant shown; negative in a stall.";
    frozen_pct: f64, "%", LOWER,
        "The share of the time in which the subject is starved, or the client is frozen or has lost its connection.";
    disconnected_pct: f64, "%", LOWER,
        "The share of the time with no connection that the scenario did not ask for.";
    block_lag_ms: Distribution, "ms", LOWER,
        "From a block's removal on the server to its removal from the client's view; negative if earlier.";
    input_delay_ms: Distribution, "ms", LOWER,
        "From a local input to its first visible effect.";
    remote_input_delay_ms: Distribution, "ms", LOWER,
        "From another player's input to its first visible effect on this client. With one client, that is the server's own bot.";
    hit_agreement_pct: f64, "%", HIGHER,
        "Of the shots that hit in the shooter's view, the share that the server counted.";
    hits_behind_cover: u64, "", LOWER,
        "Hitscan hits that this client's character took while a wall wholly hid it from the shooter on the server.";
    hits_behind_cover_pct: f64, "%", LOWER,
        "Those hits, as a share of all the hitscan hits that it took.";
    peek_advantage_ms: Distribution, "ms", LOWER,
        "When this client steps round a wall at a player who stands still: how much sooner its screen shows the two in sight of each other than that player's does.";
    top_speed_mps: f64, "m/s", LOWER,
        "The fastest that this client's character moved in one tick on the server, leaving out respawns and kicks. The arena's rules allow 6.";
    health_error_hp: Distribution, "hp", LOWER,
        "The health that the client shows against the server's at the same instant, with the differences of all characters added up.";
    ignored_inputs: u64, "", LOWER,
        "Inputs that the server ignored because they were out of range or came too fast.";
    ignored_commands: u64, "", LOWER,
        "Commands that the server ignored because the client does not own their actor.";
    desyncs: u64, "", LOWER,
        "Times that the client's checksum or values came to differ from another machine's, for a settled tick.";
    rollbacks: u64, "", LOWER,
        "Times that the client rewound the game and ran it again, because it had guessed an input wrong.";
    rollback_ticks: Distribution, "ticks", LOWER,
        "The ticks run again in each rollback.";
}

impl Figure {
    /// Whether its numbers are one for each cause or kind.
    pub fn is_breakdown(&self) -> bool {
        self.name.contains("_by_")
    }

    /// Each number in this figure.
    pub fn paths(&'static self) -> impl Iterator<Item = FigurePath> {
        let parts = (self.parts)().into_iter();
        parts.map(move |part| FigurePath { figure: self, part })
    }
}

/// One number in a client's report, such as `visible_hz` or `shown_error_m.p95`.
#[derive(Clone, Copy, Debug)]
pub struct FigurePath {
    figure: &'static Figure,
    part: &'static str,
}

impl FigurePath {
    /// Every path, in the report's order.
    pub fn all() -> impl Iterator<Item = Self> {
        FIGURES.iter().flat_map(Figure::paths)
    }

    /// The figure that it is in.
    pub fn figure(self) -> &'static Figure {
        self.figure
    }

    /// What follows the dot; empty for a figure of one number.
    pub fn part(self) -> &'static str {
        self.part
    }

    /// Its value for one client.
    pub fn read(self, report: &ClientReport) -> Option<f64> {
        (self.figure.read)(report, self.part)
    }

    /// A value of it, rounded and with its unit, or a dash.
    pub fn format(self, value: Option<f64>) -> String {
        let with_unit = |value| format!("{} {}", rounded(value), self.figure.unit);
        value.map_or("-".into(), |value| with_unit(value).trim_end().into())
    }
}

impl PartialEq for FigurePath {
    fn eq(&self, other: &Self) -> bool {
        (self.figure.name, self.part) == (other.figure.name, other.part)
    }
}

impl Eq for FigurePath {}

impl fmt::Display for FigurePath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.part {
            "" => formatter.pad(self.figure.name),
            part => formatter.pad(&format!("{}.{part}", self.figure.name)),
        }
    }
}

/// Text that names no number in a report.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{text}` is not a figure; did you mean {suggestion}?")]
pub struct UnknownFigure {
    text: String,
    suggestion: String,
}

impl FromStr for FigurePath {
    type Err = UnknownFigure;

    fn from_str(text: &str) -> Result<Self, UnknownFigure> {
        /// Longer text is cut, so that comparing and quoting it stay cheap.
        const LONGEST: usize = 80;
        let text: String = text.trim().chars().take(LONGEST).collect();
        let wanted = text.to_ascii_lowercase();
        if let Some(path) = Self::all().find(|path| path.to_string() == wanted) {
            return Ok(path);
        }
        let name = |path: Self| path.to_string();
        let meant: Vec<String> = match FIGURES.iter().find(|figure| figure.name == wanted) {
            Some(without_its_part) => without_its_part.paths().map(name).collect(),
            None => Vec::from_iter(crate::words::spelling::nearest(
                &wanted,
                Self::all().map(name),
            )),
        };
        let meant: Vec<String> = meant.iter().map(|path| format!("`{path}`")).collect();
        let suggestion = meant.join(" or ");
        Err(UnknownFigure { text, suggestion })
    }
}

impl Serialize for FigurePath {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for FigurePath {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        text.parse().map_err(serde::de::Error::custom)
    }
}
