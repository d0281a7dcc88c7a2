//! A desync as a table: what differs at its first tick, side by side, and the inputs just before.

use std::collections::BTreeMap;
use std::fmt;

use indexmap::IndexSet;
use laglab_netcore::time::Micros;
use serde::{Deserialize, Serialize};

use super::compare::{Camp, Exempt, Gap, is_same_checksum};
use super::ledger::{Entry, Row, Values};
use super::score::Parting;
use crate::evidence::frame::{ClientId, Machine, Scalar, ValueName};
use crate::words::printable;

const MOST_ROWS: usize = 100;
const MOST_INPUTS_A_TICK: usize = 8;

/// The first settled tick at which a client was out of sync. Names and values are the user's own text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Desync {
    pub client: ClientId,
    /// As the game numbers it.
    pub tick: i64,
    /// The last tick before it that could be compared.
    pub last_agreed_tick: Option<i64>,
    /// One for each column: the names of machines that agree with each other.
    pub machines: Vec<Vec<String>>,
    /// The machines of the first column outvote the rest.
    pub has_majority: bool,
    pub checksums: Vec<Option<String>>,
    /// Those that differ, in the order logged. A long list is cut short.
    pub values: Vec<Compared>,
    /// How many differ in all.
    pub differing: usize,
    /// How many agree.
    pub agreeing: usize,
    /// Of this tick and the few before. One is listed again only where it changes.
    pub inputs: Vec<Compared>,
    /// A rollback ran this tick again on some machine.
    pub was_rerun: bool,
    #[serde(skip)]
    pub at: Micros,
}

/// One value at one tick.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Compared {
    pub tick: i64,
    #[serde(flatten)]
    pub name: ValueName,
    /// One for each column, where it was logged there.
    pub values: Vec<Option<String>>,
    /// How far apart they are, if two were logged and differ.
    pub gap: Option<Gap>,
}

type Part = fn(&Entry) -> &Values;
const VALUES: Part = |entry| &entry.values;
const CLUES: Part = |entry| &entry.clues;

/// Each name in `part` of any entry, with what each camp has for it.
fn lay_out(
    row: &Row,
    camps: &[Camp],
    part: Part,
    wanted: impl Fn(&ValueName) -> bool,
) -> Vec<Compared> {
    let lists = |camp: &Camp| -> Vec<&Values> {
        let entries = camp.iter().filter_map(|machine| row.entries.get(machine));
        entries.map(part).collect()
    };
    let columns: Vec<_> = camps.iter().map(lists).collect();
    let names = columns.iter().flatten().flat_map(|list| list.keys());
    let names: IndexSet<_> = names.filter(|name| wanted(name)).collect();
    let compared = |name: &ValueName| {
        let cells = columns
            .iter()
            .map(|lists| lists.iter().find_map(|list| list.get(name)));
        let cells: Vec<Option<&Scalar>> = cells.collect();
        let mut logged = cells.iter().flatten();
        let gap = logged.next().and_then(|first| {
            let unlike = logged.filter(|it| !it.is_same(first));
            unlike.map(|it| Gap::between(first, it)).max()
        });
        Compared {
            tick: row.tick.number,
            name: name.clone(),
            values: cells.iter().map(|it| it.map(Scalar::to_string)).collect(),
            gap,
        }
    };
    names.into_iter().map(compared).collect()
}

impl Desync {
    pub(super) fn new(
        client: ClientId,
        parting: &Parting,
        exempt: &Exempt,
        name: impl Fn(Machine) -> String,
    ) -> Self {
        let Parting { row, camps, .. } = parting;
        let entries = |camp: &Camp| Vec::from_iter(camp.iter().map(|it| &row.entries[it]));
        let checksum = |camp| entries(camp).iter().find_map(|it| it.checksum.clone());
        let logs_values = |camp| entries(camp).iter().any(|it| !it.values.is_empty());

        let named = lay_out(row, camps, VALUES, |name| !exempt.contains(name));
        let (mut values, rest): (Vec<_>, Vec<_>) =
            named.into_iter().partition(|it| it.gap.is_some());
        let is_whole = |it: &Compared| it.values.iter().all(Option::is_some);
        let agreeing = rest.iter().filter(|it| is_whole(it)).count();
        if values.is_empty() {
            values = lay_out(row, camps, CLUES, |name| !name.is_input());
            values.retain(|it| it.gap.is_some());
        }
        // Something may exist on one machine alone.
        if values.is_empty() && camps.iter().all(logs_values) {
            values = rest;
            values.retain(|it| !is_whole(it) && !it.name.is_input());
        }
        let differing = values.len();
        values.truncate(MOST_ROWS);

        let inputs = parting.before.iter().chain([row]).flat_map(|row| {
            let inputs = [VALUES, CLUES].map(|part| lay_out(row, camps, part, ValueName::is_input));
            inputs.into_iter().flatten().take(MOST_INPUTS_A_TICK)
        });
        let mut held = BTreeMap::new();
        let changes = |it: &Compared| {
            held.insert(it.name.clone(), it.values.clone()).as_ref() != Some(&it.values)
        };
        let inputs = inputs.filter(changes).collect();
        Self {
            client,
            tick: row.tick.number,
            last_agreed_tick: parting.last_agreed,
            machines: (camps
                .iter()
                .map(|camp| camp.iter().map(|it| name(*it)).collect()))
            .collect(),
            has_majority: parting.has_majority,
            checksums: camps.iter().map(checksum).collect(),
            values,
            differing,
            agreeing,
            inputs,
            was_rerun: row.entries.values().any(|it| it.was_rewound),
            at: row.at,
        }
    }

    /// Whether two columns have checksums, and those differ.
    pub fn checksums_differ(&self) -> Option<bool> {
        let mut logged = self.checksums.iter().flatten();
        let first = logged.next()?;
        logged.map(|it| !is_same_checksum(it, first)).max()
    }
}

/// The table as text, for a terminal.
impl fmt::Display for Desync {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MOST_PRINTED: usize = 12;
        let row = |tick: &dyn fmt::Display, name: &dyn fmt::Display, cells: &[Option<String>]| {
            let cells = cells.iter().map(|it| it.clone().unwrap_or("-".into()));
            let cells = [tick.to_string(), name.to_string()]
                .into_iter()
                .chain(cells);
            Vec::from_iter(cells.map(printable))
        };
        let of_value = |it: &Compared| row(&it.tick, &it.name, &it.values);
        let names = Vec::from_iter(self.machines.iter().map(|it| Some(it.join(", "))));
        let mut rows = vec![row(&"tick", &"value", &names)];
        rows.extend(
            self.inputs
                .iter()
                .filter(|it| !self.values.contains(it))
                .map(of_value),
        );
        rows.extend(self.values.iter().take(MOST_PRINTED).map(of_value));
        rows.extend(
            (self.checksums_differ()).map(|_| row(&self.tick, &"checksum", &self.checksums)),
        );
        let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
        let widths = Vec::from_iter((0..rows[0].len()).map(|it| width(it).unwrap_or(0).min(40)));
        writeln!(out, "the desync at tick {}:", self.tick)?;
        for row in &rows {
            let cells = row
                .iter()
                .zip(&widths)
                .map(|(cell, width)| format!("  {cell:width$}"));
            writeln!(out, "{}", cells.collect::<String>().trim_end())?;
        }
        Ok(())
    }
}
