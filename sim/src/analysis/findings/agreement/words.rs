//! A desync in plain sentences, and what to look for.

use crate::words::printable;
use std::fmt::Display;

use super::compare::Gap;
use super::table::{Compared, Desync};

/// A sentence names this many things, and counts the rest.
const MOST_NAMED: usize = 4;

/// A user's text between backticks, with nothing in it that could end them or move a terminal's cursor.
pub fn code(text: impl Display) -> String {
    format!("`{}`", printable(text).replace('`', "'"))
}

/// Such as "a, b and c", or the first few of `count` and how many more there are.
pub fn listed(items: impl Iterator<Item = String>, count: usize) -> String {
    let mut items: Vec<_> = items.take(MOST_NAMED).collect();
    if count > items.len() {
        items.push(format!("{} more", count - items.len()));
    }
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

fn machines(names: &[String]) -> String {
    let name = |name: &String| match name == "the server" {
        true => name.clone(),
        false => code(name),
    };
    listed(names.iter().map(name), names.len())
}

/// Such as "`hero.hp` is `90` on `blue` and `80` on `red`".
fn contrast(value: &Compared, it: &Desync) -> String {
    let cell = |(cell, names): (&Option<String>, &Vec<String>)| {
        let cell = cell.as_ref().map_or("missing".into(), code);
        format!("{cell} on {}", machines(&names[..1]))
    };
    let cells = value.values.iter().zip(&it.machines).map(cell);
    format!(
        "{} is {}",
        code(&value.name),
        listed(cells, value.values.len())
    )
}

fn widest_gap(it: &Desync) -> Option<Gap> {
    it.values.iter().filter_map(|it| it.gap).max()
}

/// `rejoined` is the tick from which they agree again.
pub fn text(it: &Desync, rejoined: Option<i64>) -> String {
    let (tick, all) = (it.tick, it.machines.concat());
    let mut sentences = vec![match &it.machines[..] {
        [most, odd] if it.has_majority && odd.len() == 1 && most.len() > 1 => format!(
            "Tick {tick} is the first that differs, and {} is the odd one out: {} agree.",
            machines(odd),
            machines(most)
        ),
        [_, _] if all.len() == 2 => format!(
            "Tick {tick} is the first at which {} differ.",
            machines(&all)
        ),
        camps => {
            let camps = Vec::from_iter(camps.iter().take(MOST_NAMED).map(|it| machines(it)));
            format!(
                "Tick {tick} is the first that differs: {}.",
                camps.join(" against ")
            )
        }
    }];
    let named = it
        .values
        .iter()
        .take(MOST_NAMED)
        .map(|value| contrast(value, it));
    let named = Vec::from_iter(named).join("; ");
    sentences.push(match (it.differing, it.agreeing) {
        (0, 0) => "Only checksums were there to compare.".into(),
        (0, _) => "The checksums differ, but no logged value does.".into(),
        (..=MOST_NAMED, _) => format!("{named}."),
        (count, _) => format!("{named}; and {} more differ.", count - MOST_NAMED),
    });
    let is_position = |value: &Compared| &*value.name.name == "position";
    let gap = widest_gap(it).filter(|_| !it.values.iter().all(is_position));
    sentences.extend(gap.map(|gap| String::from(match gap {
        Gap::LastDigitsOfF64 => "That is only the last digits of a 64-bit float.",
        Gap::LastDigitOfF32 => "That is only the last digit of a 32-bit float.",
        Gap::Slight => "That is so little that it may be rounding which has grown, or else a slight difference in logic.",
        Gap::Logic if is_sparse(it) => "That is a difference in logic, or rounding that has had time to grow.",
        Gap::Logic => "That is a difference in logic.",
    })));
    if it.checksums_differ() == Some(false) {
        sentences.push("The checksums still agree there, so they do not cover it.".into());
    }
    sentences.extend(match it.last_agreed_tick {
        None => Some("No earlier tick could be compared.".into()),
        Some(last) => is_sparse(it).then(|| {
            format!("They were last compared at tick {last}, and may have parted at any since.")
        }),
    });
    sentences.extend(rejoined.map(|tick| format!("They agree again from tick {tick}.")));
    sentences.join(" ")
}

fn is_sparse(it: &Desync) -> bool {
    it.last_agreed_tick.is_some_and(|last| last + 1 != it.tick)
}

pub fn advice(it: &Desync) -> String {
    let has_other_inputs = it.values.iter().any(|it| it.name.is_input());
    let advice = match widest_gap(it) {
        _ if it.last_agreed_tick.is_none() && it.differing > 0 => {
            "Check that the machines start from one state and seed, and that each logs a tick after running it. \
             Log a value that is one machine's own with no `tick`."
        }
        _ if it.last_agreed_tick.is_none() => {
            "Check that the machines start from one state and seed, number their ticks alike and print the checksum alike. \
             Then log each part of the state as a `value`, with its `tick`."
        }
        _ if has_other_inputs => {
            "The machines ran this tick with different inputs. Look at how inputs are sent, ordered and given their tick."
        }
        None if it.differing > 0 => {
            "Something exists on one machine alone. Look at what creates or removes it in this tick."
        }
        None if it.agreeing > 0 => {
            "Log the rest of what the checksum covers as `value` lines. If nothing is left, the checksum itself \
             takes in padding, an address or an unordered container."
        }
        None => {
            "Log each part of the state as a `value`, with its `tick` and `id`, on every machine: the random \
             generator, the inputs, and each body's numbers. Then play again."
        }
        Some(Gap::LastDigitsOfF64 | Gap::LastDigitOfF32 | Gap::Slight) => {
            "Look for a sum in another order, a fused multiply-add, fast-math, or the platform's own `sin` or `pow`. \
             Use one order and one maths library, or fixed point."
        }
        Some(Gap::Logic) if it.was_rerun => {
            "Find what writes it in this tick. A rollback ran the tick again, so first check that the save holds all \
             that it reads. Then look for an unseeded random number, a clock, or the order of a hash map."
        }
        Some(Gap::Logic) => {
            "Find what writes it in this tick. Look for an unseeded random number, a clock, the order of a hash map, \
             or state that is left out of a save."
        }
    };
    match is_sparse(it) {
        true => format!("{advice} Log every tick to find the very one."),
        false => advice.into(),
    }
}

/// The text and the advice, where only the client's own check tells of it.
pub fn noticed(tick: i64) -> (String, String) {
    (
        format!("The client found that its checksum differs from the server's at tick {tick}."),
        "Record both sides in one session to see which values differ.".into(),
    )
}
