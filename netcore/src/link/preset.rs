//! Named links, with the figures that engines publish for their own emulators.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

use super::LinkConfig;
use crate::time::Micros;

/// A published delay, jitter and loss. See [`Preset::source`] for whose they are.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Preset {
    /// No delay and no loss.
    Perfect,
    /// Fibre to the home.
    #[strum(to_string = "fibre", serialize = "fiber")]
    Fibre,
    /// Cable.
    Cable,
    /// DSL.
    Dsl,
    /// Home broadband.
    Broadband,
    /// Home broadband, shared with heavy traffic.
    Congested,
    /// Satellite.
    Satellite,
    /// Mobile 5G.
    #[serde(rename = "5g")]
    #[strum(serialize = "5g")]
    Mobile5g,
    /// Mobile 4G.
    #[serde(rename = "4g")]
    #[strum(serialize = "4g")]
    Mobile4g,
    /// Mobile 3G.
    #[serde(rename = "3g")]
    #[strum(serialize = "3g")]
    Mobile3g,
    /// Mobile 2G.
    #[serde(rename = "2g")]
    #[strum(serialize = "2g")]
    Mobile2g,
    /// lightyear's good condition.
    LightyearGood,
    /// lightyear's average condition.
    LightyearAverage,
    /// lightyear's poor condition.
    LightyearPoor,
    /// Unreal's average profile: 30 to 60 ms.
    UnrealAverage,
    /// Unreal's bad profile: 100 to 200 ms.
    UnrealBad,
}

const UNITY: &str = "Unity Network Simulator, com.unity.multiplayer.tools 2.2.10";
const LIGHTYEAR: &str = "lightyear 0.29 link conditioner";
const UNREAL: &str = "Unreal Engine 4 emulation profile, as reported second-hand";

impl Preset {
    /// One-way delay in ms, jitter in ms, loss in percent, and the source.
    const fn published(self) -> (i64, i64, f64, &'static str) {
        match self {
            Self::Perfect => (0, 0, 0.0, "an ideal link"),
            Self::Fibre => (10, 1, 0.0, UNITY),
            Self::Cable => (25, 5, 0.0, UNITY),
            Self::Dsl => (30, 10, 0.0, UNITY),
            Self::Broadband => (32, 12, 2.0, UNITY),
            Self::Congested => (50, 50, 1.0, UNITY),
            Self::Satellite => (100, 10, 0.0, UNITY),
            Self::Mobile5g => (30, 20, 4.0, UNITY),
            Self::Mobile4g => (100, 20, 4.0, UNITY),
            Self::Mobile3g => (360, 30, 7.0, UNITY),
            Self::Mobile2g => (520, 50, 7.0, UNITY),
            Self::LightyearGood => (40, 6, 0.2, LIGHTYEAR),
            Self::LightyearAverage => (100, 15, 2.0, LIGHTYEAR),
            Self::LightyearPoor => (200, 30, 10.0, LIGHTYEAR),
            Self::UnrealAverage => (45, 15, 1.0, UNREAL),
            Self::UnrealBad => (150, 50, 5.0, UNREAL),
        }
    }

    /// The link in one direction: a delay, uniform jitter and independent loss.
    pub fn config(self) -> LinkConfig {
        let (delay_ms, jitter_ms, loss_pct, _) = self.published();
        LinkConfig {
            delay: Micros::from_millis(delay_ms),
            jitter: Micros::from_millis(jitter_ms),
            loss: loss_pct / 100.0,
            ..LinkConfig::default()
        }
    }

    /// Who published the figures.
    pub const fn source(self) -> &'static str {
        self.published().3
    }
}
