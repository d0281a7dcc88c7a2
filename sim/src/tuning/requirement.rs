//! Conditions on a report's figures, such as `stalls_per_min<1`.
//!
//! Figures are looked up in the report's JSON, so every figure that is printed can be required.

use std::fmt;
use std::str::FromStr;

use serde_json::Value;

/// Why a requirement cannot be checked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RequirementError {
    /// The text is not a comparison.
    #[error("{0:?} should compare a figure with a number, as in 'stalls_per_min<1'")]
    Syntax(String),
    /// The report has no such figure.
    #[error("the report has no figure {name:?}; did you mean {nearest}?")]
    UnknownFigure {
        /// The name asked for.
        name: String,
        /// The most similar name in the report.
        nearest: String,
    },
    /// The figure is a group of numbers.
    #[error("{name} is several numbers; choose one of {}", .parts.join(", "))]
    NotOneNumber {
        /// The name asked for.
        name: String,
        /// The full names of its numbers.
        parts: Vec<String>,
    },
}

/// The name of one number in a client's report, such as `shown_error_m.p95`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Figure(String);

impl Figure {
    /// The figure of this name. Whether it exists shows when it is looked up.
    pub fn new(name: &str) -> Self {
        Self(name.trim().to_ascii_lowercase())
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.0
    }

    /// Its value in one client's figures; `None` where the report has `null`.
    ///
    /// # Errors
    /// If there is no such figure.
    pub fn of(&self, client: &Value) -> Result<Option<f64>, RequirementError> {
        let mut value = client;
        for part in self.0.split('.') {
            if value.is_null() {
                break;
            }
            value = value.get(part).ok_or_else(|| self.unknown_in(client))?;
        }
        match value {
            Value::Object(parts) => Err(RequirementError::NotOneNumber {
                name: self.0.clone(),
                parts: parts.keys().map(|part| format!("{self}.{part}")).collect(),
            }),
            number => Ok(number.as_f64()),
        }
    }

    /// Each client's value, averaged over `reports`; `None` for one that has a `null` among them.
    fn client_means(&self, reports: &[Value]) -> Result<Vec<Option<f64>>, RequirementError> {
        let count = reports
            .iter()
            .filter_map(|report| report["clients"].as_array())
            .map(Vec::len)
            .max();
        let mean = |client: usize| {
            let values = reports
                .iter()
                .map(|report| self.of(&report["clients"][client]));
            let sum: Option<f64> = values.collect::<Result<Vec<_>, _>>()?.into_iter().sum();
            Ok(sum.map(|sum| sum / reports.len() as f64))
        };
        (0..count.unwrap_or(0)).map(mean).collect()
    }

    fn unknown_in(&self, client: &Value) -> RequirementError {
        let names = numbers(client).into_iter().map(|(figure, _)| figure.0);
        let nearest = names.min_by_key(|name| strsim::levenshtein(name, &self.0));
        RequirementError::UnknownFigure {
            name: self.0.clone(),
            nearest: nearest.unwrap_or_default(),
        }
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// Every figure of one client, in the report's order.
pub(super) fn numbers(client: &Value) -> Vec<(Figure, Option<f64>)> {
    let mut found = Vec::new();
    for (name, value) in client.as_object().into_iter().flatten() {
        match value.as_object() {
            Some(parts) => found.extend(
                parts
                    .iter()
                    .map(|(part, value)| (Figure(format!("{name}.{part}")), value.as_f64())),
            ),
            None => found.push((Figure(name.clone()), value.as_f64())),
        }
    }
    found
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Comparison {
    AtMost,
    AtLeast,
    Equal,
    Below,
    Above,
}

/// Longer spellings first, and each comparison's usual one before its others.
const SPELLINGS: [(&str, Comparison); 6] = [
    ("<=", Comparison::AtMost),
    (">=", Comparison::AtLeast),
    ("==", Comparison::Equal),
    ("=", Comparison::Equal),
    ("<", Comparison::Below),
    (">", Comparison::Above),
];

/// A figure compared with a number.
#[derive(Clone, Debug, PartialEq)]
pub struct Requirement {
    figure: Figure,
    comparison: Comparison,
    limit: f64,
}

/// How a run did against a [`Requirement`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Verdict {
    /// The worst client's figure, averaged over the seeds; `None` if any was `null`.
    pub value: Option<f64>,
    /// Whether that meets the requirement. `null` never does.
    pub met: bool,
}

impl Requirement {
    /// The figure that is compared.
    pub fn figure(&self) -> &Figure {
        &self.figure
    }

    /// The number that it is compared with.
    pub fn limit(&self) -> f64 {
        self.limit
    }

    /// Checks the reports of one scenario, one for each seed, as JSON.
    ///
    /// # Errors
    /// If they have no such figure.
    pub fn check(&self, reports: &[Value]) -> Result<Verdict, RequirementError> {
        let means: Option<Vec<f64>> = self.figure.client_means(reports)?.into_iter().collect();
        let by_excess = |a: &f64, b: &f64| self.excess(*a).total_cmp(&self.excess(*b));
        let value = means.and_then(|means| means.into_iter().max_by(by_excess));
        let met = value.is_some_and(|value| match self.comparison {
            Comparison::Below | Comparison::Above => self.excess(value) < 0.0,
            _ => self.excess(value) <= 0.0,
        });
        Ok(Verdict { value, met })
    }

    /// How far `value` is on the wrong side of the limit.
    pub(super) fn excess(&self, value: f64) -> f64 {
        match self.comparison {
            Comparison::AtMost | Comparison::Below => value - self.limit,
            Comparison::AtLeast | Comparison::Above => self.limit - value,
            Comparison::Equal => (value - self.limit).abs(),
        }
    }
}

impl FromStr for Requirement {
    type Err = RequirementError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = || {
            let (name, rest) = text.split_at(text.find(['<', '>', '='])?);
            let (comparison, number) = (SPELLINGS.iter()).find_map(|&(spelling, comparison)| {
                Some((comparison, rest.strip_prefix(spelling)?))
            })?;
            let limit = number
                .trim()
                .parse()
                .ok()
                .filter(|limit: &f64| limit.is_finite())?;
            let figure = Figure::new(name);
            let is_word = |word: &str| {
                !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || c == '_')
            };
            let is_name = figure.0.split('.').all(is_word);
            is_name.then_some(Self {
                figure,
                comparison,
                limit,
            })
        };
        parse().ok_or_else(|| RequirementError::Syntax(text.to_owned()))
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spelling = SPELLINGS
            .iter()
            .find(|(_, comparison)| *comparison == self.comparison);
        write!(
            formatter,
            "{}{}{}",
            self.figure,
            spelling.map_or("", |found| found.0),
            self.limit
        )
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn check(text: &str) -> Result<(Option<f64>, bool), RequirementError> {
        let client =
            |stalls: f64, lag| json!({"stalls": stalls, "error": {"p95": 0.3}, "lag": lag});
        let reports = [
            json!({"clients": [client(0.0, json!(null)), client(4.0, json!({"p95": 1}))]}),
            json!({"clients": [client(2.0, json!({"p95": 1})), client(0.0, json!({"p95": 1}))]}),
        ];
        text.parse::<Requirement>()?
            .check(&reports)
            .map(|verdict| (verdict.value, verdict.met))
    }

    #[test]
    fn seeds_are_averaged_and_then_the_worst_client_is_taken() {
        assert_eq!(check("stalls<2"), Ok((Some(2.0), false)));
        assert_eq!(check(" Stalls <= 2 "), Ok((Some(2.0), true)));
        assert_eq!(check("stalls>1"), Ok((Some(1.0), false)));
        assert_eq!(check("stalls>=1"), Ok((Some(1.0), true)));
        assert_eq!(check("stalls==1"), Ok((Some(2.0), false)));
        assert_eq!(check("error.p95=0.3"), Ok((Some(0.3), true)));
    }

    #[test]
    fn null_fails() {
        assert_eq!(check("lag.p95<100"), Ok((None, false)));
    }

    #[test]
    fn mistakes_are_explained() {
        for text in [
            "stalls",
            "<1",
            "stalls<",
            "stalls<one",
            "stalls<nan",
            "stalls!=1",
            "1<stalls<2",
        ] {
            assert_eq!(check(text), Err(RequirementError::Syntax(text.into())));
        }
        assert!(
            check("stals<1")
                .unwrap_err()
                .to_string()
                .ends_with("did you mean stalls?")
        );
        assert!(
            check("error<1")
                .unwrap_err()
                .to_string()
                .ends_with("one of error.p95")
        );
    }
}
