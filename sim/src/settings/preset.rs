//! Presets: names that stand for several settings' values.

use laglab_netcore::interpolate::Curve;
use laglab_netcore::link::Preset;
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

use super::{Settings, Value};
use crate::choices::CorrectionMethod;

/// What a preset's key reads as when the values match no preset.
pub(super) const CUSTOM: &str = "custom";

/// An engine's default interpolation and smoothing, as nearly as Laglab's settings can say them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum ClientPreset {
    /// Valve's Source.
    Source,
    /// Unity's Netcode for Entities.
    Unity,
    /// Mirror, for Unity.
    Mirror,
    /// lightyear, for Bevy.
    Lightyear,
}

impl ClientPreset {
    /// Where its figures come from.
    pub const fn source(self) -> &'static str {
        match self {
            Self::Source => "Source SDK 2013",
            Self::Unity => "Unity Netcode for Entities 1.13",
            Self::Mirror => "Mirror's snapshot interpolation settings",
            Self::Lightyear => "lightyear 0.29",
        }
    }
}

pub(super) fn link_values(name: &Value, _: &Settings) -> Vec<(&'static str, Value)> {
    let Some(link) = name.choice().map(Preset::config) else {
        return Vec::new();
    };
    vec![
        ("link.delay_ms", rounded(link.delay.as_millis_f64())),
        ("link.jitter_ms", rounded(link.jitter.as_millis_f64())),
        ("link.loss_pct", rounded(link.loss * 100.0)),
    ]
}

pub(super) fn client_values(name: &Value, settings: &Settings) -> Vec<(&'static str, Value)> {
    use ClientPreset::{Lightyear, Mirror, Source, Unity};
    use CorrectionMethod::{Lerp, Snap};
    use Curve::{Hermite, Linear};

    let interval_ms = 1000.0 / settings.snapshot_hz;
    let two_intervals_ms = 2.0 * interval_ms;
    let twenty_ticks_ms = 20_000.0 / f64::from(settings.tick_hz);
    let (interp_ms, adaptive, curve, extrapolate_ms, correction, correction_ms) =
        match name.choice() {
            Some(Source) => (
                two_intervals_ms.max(100.0),
                false,
                Hermite,
                250.0,
                Lerp,
                100.0,
            ),
            Some(Unity) => (two_intervals_ms, true, Linear, twenty_ticks_ms, Lerp, 100.0),
            Some(Mirror) => (two_intervals_ms, true, Linear, 0.0, Snap, 100.0),
            // A ramp of 400 ms is half gone at 200 ms, which is lightyear's half-life.
            Some(Lightyear) => (1.7 * interval_ms, false, Linear, 0.0, Lerp, 400.0),
            None => return Vec::new(),
        };
    vec![
        ("client.interp_ms", rounded(interp_ms)),
        ("client.adaptive_interp", Value::Bool(adaptive)),
        ("client.curve", Value::Choice(curve.into())),
        ("client.extrapolate_ms", rounded(extrapolate_ms)),
        ("client.correction", Value::Choice(correction.into())),
        ("client.correction_ms", rounded(correction_ms)),
    ]
}

fn rounded(number: f64) -> Value {
    Value::Number((number * 1000.0).round() / 1000.0)
}
