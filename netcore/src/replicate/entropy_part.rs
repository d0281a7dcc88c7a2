//! Writes and reads what follows a snapshot's tick under `entropy`: its model, its first channel, and its entries.

use std::sync::Arc;

use strum::VariantArray;

use super::entropy::forecast::MOST_EXTRA_BITS;
use super::entropy::model::{Model, ReceivedModel};
use super::entropy::range::{CHANCE_BITS, Coder, ENDING_BITS, RangeReader, RangeWriter, Unwritten};
use super::entropy::state::{Baseline, Trend};
use super::entropy::{EntropyCoder, Entry};
use super::format::Encoding;
use super::history::{History, ReceivedState};
use super::record::Record;
use super::schema::Schema;
use super::snapshot::{AGE_ORDER, SnapshotHeader, SnapshotPart, read_format, write_format};
use crate::error::Reject;
use crate::time::Tick;
use crate::wire::{CHANNEL_COUNT, Decoder, Encoder, FIRST_ACTOR_CHANNEL, Leaf, Part, Trace, Value};

/// No entry is longer, leaving out its fields and counting the ending that must still fit.
pub(crate) const MOST_ENTRY_BITS: usize =
    4 * (CHANCE_BITS + 1) + 32 + 8 + 2 * MOST_EXTRA_BITS + ENDING_BITS + 1;
/// What this encoding adds to a header at most.
pub(crate) const MOST_HEADER_BITS: usize = 96;
const ONLY_READING_FAILS: &str = "only reading can fail";

pub(crate) struct EntropyWriter {
    coder: EntropyCoder,
    unwritten: Unwritten,
}

impl EntropyWriter {
    pub(crate) fn begin(
        out: &mut Encoder,
        schema: &Schema,
        SnapshotHeader {
            tick,
            format,
            index,
        }: SnapshotHeader,
        tick_hz: u32,
        base: Option<&Model>,
        channel: usize,
    ) -> Self {
        let coder = EntropyCoder::new(base, tick, index, format, tick_hz, channel);
        out.bits.write(format.encoding as u32, Encoding::BITS);
        out.bits.write_golomb(index, 0);
        out.bits.write_golomb(coder.last_age, AGE_ORDER);
        let is_new = base.is_none_or(|base| (base.format, base.tick_hz) != (format, tick_hz));
        out.bits.write_bool(is_new);
        if is_new {
            write_format(out, schema, format, tick_hz);
        }
        (out.bits).write_golomb(channel as u32 - u32::from(FIRST_ACTOR_CHANNEL), 0);
        let unwritten = Unwritten::default();
        Self { coder, unwritten }
    }

    pub(crate) fn has_room(&self, out: &Encoder, field_bits: usize) -> bool {
        out.has_room(self.unwritten.pending_bits + MOST_ENTRY_BITS + field_bits)
    }

    fn entry(&mut self, out: &mut Encoder, entry: Entry) {
        let writer = &mut RangeWriter(&mut self.unwritten, out);
        self.coder.entry(writer, entry).expect(ONLY_READING_FAILS);
        writer.name(Part::BunchHeader, || Leaf::new("", Value::None));
    }

    /// Gives how many of them there was room for.
    pub(crate) fn skip(&mut self, out: &mut Encoder, channels: usize, unchanged: bool) -> usize {
        let mut skipped = 0;
        while skipped < channels && self.has_room(out, 0) {
            self.entry(out, Entry::Skip { unchanged });
            skipped += 1;
        }
        skipped
    }

    pub(crate) fn state(
        &mut self,
        out: &mut Encoder,
        schema: &Schema,
        state: &Record,
        baseline: Option<Baseline>,
    ) -> Option<Arc<Trend>> {
        self.entry(out, Entry::State);
        let (coder, writer) = (&mut self.coder, &mut RangeWriter(&mut self.unwritten, out));
        let written = coder
            .age(writer, baseline.map_or(0, |it| it.age))
            .and_then(|_| coder.state(writer, schema, baseline, Some(state)));
        written.expect(ONLY_READING_FAILS).1
    }

    pub(crate) fn end(mut self, out: &mut Encoder) -> Model {
        self.entry(out, Entry::End);
        RangeWriter(&mut self.unwritten, out).end();
        self.coder.model
    }
}

/// Fills `part`, whose `tick` has been read.
pub(crate) fn read(
    part: &mut SnapshotPart,
    input: &mut Decoder<impl Trace>,
    schema: &Schema,
    history: &History,
    tick: Tick,
) -> Result<(), Reject> {
    input.choice("encoding", Encoding::BITS, Encoding::VARIANTS)?;
    let index = input.golomb("part", 0)?;
    let base = match input.golomb("model age", AGE_ORDER)? {
        0 => None,
        age => {
            let base = Tick(tick.0.checked_sub(age).ok_or(Reject::Malformed)?);
            Some(
                history
                    .models
                    .get(base, index)
                    .ok_or(Reject::MissingBaseline)?,
            )
        }
    };
    let (format, tick_hz) = match input.flag("has a format of its own")? {
        true => Some(read_format(input, schema)?),
        false => base.map(|base| (base.format, base.tick_hz)),
    }
    .filter(|(format, _)| format.encoding == Encoding::Entropy)
    .ok_or(Reject::Malformed)?;
    part.header = SnapshotHeader {
        tick,
        format,
        index,
    };
    let first = (input.golomb("channels before", 0)? as usize).min(CHANNEL_COUNT);
    let first = first + usize::from(FIRST_ACTOR_CHANNEL);
    let mut coder = EntropyCoder::new(base, tick, index, format, tick_hz, first);
    let mut reader = RangeReader::new(input);
    let mut told = first;
    loop {
        let channel = coder.channel;
        let entry = coder.entry(&mut reader, Entry::End)?;
        if channel > CHANNEL_COUNT - usize::from(entry != Entry::End) {
            return Err(Reject::Malformed);
        }
        if let Entry::Skip { unchanged } = entry {
            match part.unchanged.last_mut() {
                _ if !unchanged => {}
                Some(run) if run.end == channel => run.end += 1,
                _ => part.unchanged.push(channel..channel + 1),
            }
            continue;
        }
        let leaf = || {
            let kind = if entry == Entry::End { "end" } else { "state" };
            Leaf::new("entry", Value::Text(kind.into())).note(match channel - told {
                0 => String::new(),
                skipped => format!("after skipping {skipped}"),
            })
        };
        if entry == Entry::End {
            reader.name(Part::BunchHeader, leaf);
            break;
        }
        reader.input.open("actor", Part::BunchHeader);
        reader.input.sink.channel(channel as u16, tick);
        reader.name(Part::BunchHeader, leaf);
        let known = read_state(&mut coder, &mut reader, schema, history)?;
        (reader.input).describe(|| schema.known(known.state.class).name().into());
        reader.input.close();
        part.states.push((channel as u16, known));
        told = coder.channel;
    }
    part.model = Some(ReceivedModel {
        base: coder.base,
        model: Arc::new(coder.model),
    });
    reader.end()
}

fn read_state(
    coder: &mut EntropyCoder,
    reader: &mut impl Coder,
    schema: &Schema,
    history: &History,
) -> Result<ReceivedState, Reject> {
    let tick = coder.model.tick;
    let age = coder.age(reader, 0)?;
    let known = (age > 0)
        .then(|| history.baseline(coder.channel as u16, tick, age, coder.model.format))
        .transpose()?;
    let baseline = known.map(|known| Baseline {
        codes: &known.state.codes,
        trend: known.trend.as_deref(),
        age,
    });
    let (state, trend) = coder.state(reader, schema, baseline, known.map(|it| &it.state))?;
    Ok(ReceivedState {
        tick,
        until: tick,
        base: known.map(|it| it.tick),
        state,
        trend,
    })
}
