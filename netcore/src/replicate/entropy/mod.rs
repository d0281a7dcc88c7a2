//! The `entropy` encoding: a snapshot's entries and states, through a range coder.
//!
//! `range` turns chances into bits, `forecast` gives the chances, `state` tells it what is known, and
//! `model` keeps what it has learnt. Each method here serves both the writer and the reader.

pub(super) mod forecast;
pub(crate) mod model;
pub(super) mod range;
pub(crate) mod state;

use std::sync::Arc;

use self::forecast::{Forecaster, Outlook, size};
use self::model::{LastSent, Model};
use self::range::Coder;
use self::state::{Baseline, StateCoder, Trend};
use super::delta::DeltaCoder;
use super::format::WireFormat;
use super::record::Record;
use super::schema::Schema;
use super::table::indices;
use crate::error::Reject;
use crate::id::ClassId;
use crate::time::Tick;
use crate::wire::{Leaf, Part, Value};

/// What is said of a channel.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Entry {
    State,
    Skip { unchanged: bool },
    End,
}

pub(super) struct EntropyCoder {
    pub(super) model: Model,
    /// The tick of the packet that the model began with.
    pub(super) base: Option<Tick>,
    predictor: DeltaCoder,
    pub(super) channel: usize,
    last_entry: Entry,
    last_skip_was_unchanged: bool,
    pub(super) last_age: u32,
    /// A state with no baseline is coded against the one before it, if that is of its class.
    last_whole: Option<Record>,
}

impl EntropyCoder {
    pub(super) fn new(
        base: Option<&Model>,
        tick: Tick,
        index: u32,
        format: WireFormat,
        tick_hz: u32,
        channel: usize,
    ) -> Self {
        let last_age = base.map_or(0, |base| tick.0 - base.tick.0);
        Self {
            model: Model {
                tick,
                index,
                format,
                tick_hz,
                ..base.cloned().unwrap_or_default()
            },
            base: base.map(|base| base.tick),
            predictor: DeltaCoder::new(format, tick_hz),
            channel,
            last_entry: Entry::State,
            last_skip_was_unchanged: true,
            last_age,
            last_whole: None,
        }
    }

    fn last_sent(&self, channel: usize) -> LastSent {
        self.model
            .channels
            .get(channel)
            .copied()
            .unwrap_or_default()
    }

    fn was_in_base(&self, channel: usize) -> bool {
        self.base.is_some() && self.last_sent(channel).tick == self.base
    }

    /// Moves on to the next channel, unless this one has a state to come.
    pub(super) fn entry(&mut self, coder: &mut impl Coder, entry: Entry) -> Result<Entry, Reject> {
        let last = self.last_sent(self.channel);
        let past = match self.was_in_base(self.channel) {
            true => {
                1 + usize::from(last.was_sent_before) + 2 * usize::from(last.seldom_field_changed)
            }
            false => 0,
        };
        let follows_state = usize::from(self.last_entry == Entry::State);
        let next_was_sent = usize::from(self.was_in_base(self.channel + 1));
        let model = &mut self.model;
        let ended_here = usize::from(self.channel == model.end_channel);
        let was_unchanged = usize::from(self.last_skip_was_unchanged);
        self.last_entry = if model.ends[ended_here].code(coder, entry == Entry::End)? {
            model.end_channel = self.channel;
            Entry::End
        } else if model.is_sent[past][follows_state][next_was_sent]
            .code(coder, entry == Entry::State)?
        {
            Entry::State
        } else {
            let odds = &mut model.is_unchanged[was_unchanged][follows_state];
            let unchanged = odds.code(coder, entry == Entry::Skip { unchanged: true })?;
            self.last_skip_was_unchanged = unchanged;
            self.channel += 1;
            Entry::Skip { unchanged }
        };
        Ok(self.last_entry)
    }

    /// The age of the state's baseline, where 0 is none.
    pub(super) fn age(&mut self, coder: &mut impl Coder, age: u32) -> Result<u32, Reject> {
        let last = self.last_sent(self.channel);
        let mut outlook = Outlook {
            predicted: (self.model.tick.0 - last.tick.unwrap_or_default().0) as f32,
            continued: self.last_age as f32,
            ..Outlook::default()
        };
        outlook.clues[..3].copy_from_slice(&[
            3.0 * f32::from(self.was_in_base(self.channel)),
            3.0 * f32::from(last.tick.is_none()),
            size(outlook.predicted - outlook.continued).min(3.0),
        ]);
        let (age, _) = (self.model.age).code(coder, &outlook, u32::BITS, age as i32)?;
        self.last_age = age as u32;
        coder.name(Part::BunchHeader, || match age {
            0 => Leaf::new("has baseline", Value::Bool(false)),
            _ => Leaf::new("baseline age", Value::Int(age.into())),
        });
        Ok(self.last_age)
    }

    /// The class of a state that has no baseline, and a state to code it against.
    fn stand_in(
        &mut self,
        coder: &mut impl Coder,
        schema: &Schema,
        class: ClassId,
    ) -> Result<Record, Reject> {
        let last = self.last_whole.take();
        let outlook = Outlook {
            predicted: last.as_ref().map_or(0.0, |last| last.class.0.into()),
            ..Outlook::default()
        };
        let (class, _) = (self.model.class).code(coder, &outlook, u8::BITS, class.0.into())?;
        let class = ClassId(class as u8);
        let table = schema.table(class).ok_or(Reject::Malformed)?;
        coder.name(Part::BunchHeader, || {
            Leaf::new("class", Value::Text(table.name().into()))
        });
        let zeros = || {
            Record::quantize(
                schema,
                class,
                &vec![0; table.fields().len()],
                self.model.format,
            )
        };
        Ok(last
            .filter(|last| last.class == class)
            .unwrap_or_else(zeros))
    }

    /// Codes `state` against `baseline`, or else against a stand-in. A reader gives its baseline's state, if any.
    pub(super) fn state(
        &mut self,
        coder: &mut impl Coder,
        schema: &Schema,
        baseline: Option<Baseline>,
        state: Option<&Record>,
    ) -> Result<(Record, Option<Arc<Trend>>), Reject> {
        if let Some((baseline, state)) = baseline.zip(state) {
            return self.fields(coder, schema, baseline, state);
        }
        let stand_in = self.stand_in(coder, schema, state.map_or(ClassId(0), |it| it.class))?;
        let baseline = Baseline {
            codes: &stand_in.codes,
            trend: None,
            age: 0,
        };
        self.fields(coder, schema, baseline, state.unwrap_or(&stand_in))
    }

    /// A reader's `state` need have only the right class. A `baseline` of age 0 is a stand-in.
    fn fields(
        &mut self,
        coder: &mut impl Coder,
        schema: &Schema,
        baseline: Baseline,
        state: &Record,
    ) -> Result<(Record, Option<Arc<Trend>>), Reject> {
        let (table, has_baseline) = (schema.known(state.class), baseline.age > 0);
        let fresh = || Arc::new(vec![Forecaster::default(); table.fields().len() + 1]);
        let format = self.model.format;
        let forecasters = self.model.fields.entry((state.class, has_baseline));
        let forecasters = Arc::make_mut(forecasters.or_insert_with(fresh));
        let state_coder = StateCoder::new(table, format, &self.predictor, forecasters, baseline);
        let (codes, trend) = state_coder.code(coder, state)?;

        let last = LastSent {
            tick: Some(self.model.tick),
            was_sent_before: self.was_in_base(self.channel),
            seldom_field_changed: indices(table.seldom)
                .any(|row| codes[row] != baseline.codes[row]),
        };
        let channels = &mut self.model.channels;
        channels.resize(channels.len().max(self.channel + 1), LastSent::default());
        channels[self.channel] = last;
        self.channel += 1;
        let state = Record { codes, ..*state };
        if !has_baseline {
            self.last_whole = Some(state.clone());
        }
        Ok((state, has_baseline.then(|| Arc::new(trend))))
    }
}
