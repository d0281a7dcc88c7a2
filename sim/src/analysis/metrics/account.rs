//! What each client saw, in words. A report opens with it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::analysis::findings::{Desync, Finding, Judge, Stutter};
use crate::evidence::frame::{BodyList, ClientId};
use crate::words::printable;

/// Bodies beyond these are counted, and the JSON names them.
const MOST_NAMED: usize = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Account {
    /// Worst first, over all clients.
    pub findings: Vec<Finding>,
    /// A sentence for each thing that the evidence could not show.
    pub not_checked: Vec<String>,
    pub verdicts: Vec<Headline>,
    /// For each `desync` finding, what differs at its first tick.
    #[serde(default)]
    pub desyncs: Vec<Desync>,
    /// Each client's, in order of time.
    #[serde(skip)]
    pub stutters: Vec<Stutter>,
}

/// The verdict on one client, in one line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Headline {
    pub client: ClientId,
    /// What another game called it.
    pub name: Option<String>,
    pub text: String,
}

impl Account {
    pub(super) fn of(judge: &Judge, bodies: &BodyList) -> Self {
        let clients = Vec::from_iter(judge.clients());
        let findings = clients.iter().flat_map(|id| judge.findings(*id, bodies));
        let mut findings = Vec::from_iter(findings);
        findings.sort_by(|a, b| b.severity.total_cmp(&a.severity));
        let mut unchecked = indexmap::IndexMap::<String, Vec<String>>::new();
        for &client in clients
            .iter()
            .chain(clients.is_empty().then_some(&ClientId::FIRST))
        {
            for sentence in judge.not_checked(client) {
                unchecked
                    .entry(sentence)
                    .or_default()
                    .push(client.to_string());
            }
        }
        let qualified = |(sentence, whose): (String, Vec<String>)| match whose.len() < clients.len()
        {
            true => format!("For {}: {sentence}", whose.join(", ")),
            false => sentence,
        };
        let headline = |&client| Headline {
            client,
            name: None,
            text: judge.verdict(client),
        };
        Self {
            findings,
            not_checked: unchecked.into_iter().map(qualified).collect(),
            verdicts: clients.iter().map(headline).collect(),
            desyncs: clients.iter().filter_map(|id| judge.desync(*id)).collect(),
            stutters: clients.iter().flat_map(|id| judge.of(*id)).collect(),
        }
    }
}

impl fmt::Display for Account {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rank = |it: &&Headline| {
            let worst = self
                .findings
                .iter()
                .position(|found| found.client == it.client);
            worst.unwrap_or(usize::MAX)
        };
        let mut verdicts = Vec::from_iter(&self.verdicts);
        verdicts.sort_by_key(rank);
        for Headline { client, name, text } in verdicts {
            let name = name.as_deref().filter(|name| **name != client.to_string());
            let name = name.map(|name| format!(" ({})", printable(name)));
            writeln!(out, "{client}{}: {text}", name.unwrap_or_default())?;
            for it in self.findings.iter().filter(|it| it.client == *client) {
                let mut bodies = it.bodies[..it.bodies.len().min(MOST_NAMED)].join(", ");
                if it.bodies.len() > MOST_NAMED {
                    bodies += " and others";
                }
                let on = if bodies.is_empty() { "" } else { ", on " };
                writeln!(
                    out,
                    "  {}, for {:.2} s{on}{}",
                    it.kind,
                    it.seconds,
                    printable(&bodies)
                )?;
                writeln!(out, "    {}\n    {}", printable(&it.text), it.advice)?;
            }
        }
        let mut desyncs = Vec::from_iter(&self.desyncs);
        desyncs.dedup_by_key(|it| (it.tick, it.machines.clone()));
        desyncs.iter().try_for_each(|it| write!(out, "{it}"))?;
        let mut unchecked = self.not_checked.iter();
        unchecked.try_for_each(|sentence| writeln!(out, "not checked: {sentence}"))
    }
}
