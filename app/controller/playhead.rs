//! The one time cursor, and how it moves while playing.

use laglab_netcore::time::{Micros, Tick, TickRate};

use super::context::TimeRange;

/// The speeds on offer, in session seconds to a real second.
pub(crate) const SPEEDS: [f64; 8] = [0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Playhead {
    pub tick: Tick,
    pub playing: bool,
    /// It rides on the newest frame of a live session, and the worker does the playing.
    pub following: bool,
    pub speed: f64,
    /// The first and last ticks of a stretch that repeats.
    pub looped: Option<(Tick, Tick)>,
    part_tick: f64,
    /// Where the last step led, until a live session has run that far.
    stepped_to: Option<Tick>,
}

/// What there is to play.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    /// Where playing starts again after it has stopped at the end.
    pub first: Tick,
    pub last: Tick,
    /// More frames can be made after `last`.
    pub growing: bool,
    pub rate: TickRate,
}

impl Playhead {
    /// Playing from the start.
    pub fn new(speed: f64) -> Self {
        Self {
            tick: Tick(0),
            playing: true,
            following: false,
            speed,
            looped: None,
            part_tick: 0.0,
            stepped_to: None,
        }
    }

    /// The speed at which a live session should run.
    pub fn live_speed(&self) -> f64 {
        if self.playing && self.following {
            self.speed
        } else {
            0.0
        }
    }

    pub fn seek(&mut self, tick: Tick, extent: Extent) {
        self.tick = tick.min(extent.last);
        self.playing = false;
        self.following = extent.growing && self.tick == extent.last;
        self.part_tick = 0.0;
        self.stepped_to = None;
    }

    /// Gives the tick that the step leads to, which a live session may have yet to reach.
    pub fn step(&mut self, ticks: i64, extent: Extent) -> Tick {
        let tick = self.stepped_to.unwrap_or(self.tick).offset(ticks);
        self.seek(tick, extent);
        self.stepped_to = Some(tick);
        tick
    }

    pub fn play(&mut self, extent: Extent) {
        match self.looped {
            Some((first, last)) if !(first..last).contains(&self.tick) => self.seek(first, extent),
            None if !extent.growing && self.tick >= extent.last => self.seek(extent.first, extent),
            _ => {}
        }
        self.playing = true;
    }

    /// Moves on by `elapsed_s` of real time.
    pub fn advance(&mut self, elapsed_s: f64, extent: Extent) {
        if self.playing && !self.following {
            self.part_tick += elapsed_s * self.speed * f64::from(extent.rate.hz());
            self.tick = self.tick.offset(self.part_tick as i64);
            self.part_tick = self.part_tick.fract();
            match self.looped {
                Some((first, last)) if self.tick > last => self.tick = first,
                None if self.tick >= extent.last => self.following = true,
                _ => {}
            }
        }
        if self.following {
            self.tick = extent.last;
            self.following = extent.growing;
            self.playing &= extent.growing;
        }
        let is_waiting = self.following && !self.playing;
        self.stepped_to = self
            .stepped_to
            .filter(|&tick| is_waiting && self.tick < tick);
    }
}

/// A stretch of time that scrolls to keep the cursor in sight.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TimeAxis {
    pub range: TimeRange,
    longest: Micros,
}

impl TimeAxis {
    const SHORTEST: Micros = Micros::from_millis(200);
    /// How far along the axis a playing cursor rides.
    const RIDES_AT: f64 = 0.96;

    pub fn new(length: Micros, longest: Micros) -> Self {
        let (start, end) = (Micros::ZERO, length);
        Self {
            range: TimeRange { start, end },
            longest,
        }
    }

    /// Shows a whole session of this `duration`, or as much of it as the axis can hold.
    pub fn fit(&mut self, duration: Micros) {
        let length = duration.scaled(Self::RIDES_AT.recip());
        self.place(Micros::ZERO, length.clamp(Self::SHORTEST, self.longest));
    }

    /// Multiplies the length by `factor`, keeping `anchor` in its place.
    pub fn zoom(&mut self, factor: f32, anchor: Micros) {
        let old = self.range.length();
        let length = old
            .scaled(factor.into())
            .clamp(Self::SHORTEST, self.longest);
        let before = (anchor - self.range.start).scaled(length.0 as f64 / old.0 as f64);
        self.place(anchor - before, length);
    }

    /// Scrolls no more than it must, so that a click or a drag is not chased by the axis. After a
    /// jump it puts the cursor in the middle.
    pub fn keep_in_sight(&mut self, cursor: Micros, session_end: Micros) {
        let TimeRange { start, end } = self.range;
        let length = self.range.length();
        let lead = length.scaled(Self::RIDES_AT);
        let start = if cursor < start - length / 4 || cursor > end + length / 4 {
            cursor - length / 2
        } else {
            start.clamp(cursor - lead, cursor)
        };
        self.place(start.min(session_end - lead), length);
    }

    fn place(&mut self, start: Micros, length: Micros) {
        let start = start.max(Micros::ZERO);
        let end = start + length;
        self.range = TimeRange { start, end };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn extent(growing: bool) -> Extent {
        Extent {
            first: Tick(10),
            last: Tick(100),
            growing,
            rate: TickRate::new(50),
        }
    }

    #[test]
    fn steps_add_up_while_the_live_session_catches_up() {
        for (growing, expected) in [(true, [101, 102, 103, 102]), (false, [101, 101, 101, 99])] {
            let mut playhead = Playhead::new(1.0);
            playhead.seek(Tick(100), extent(growing));
            let asked = [1, 1, 1, -1].map(|ticks| {
                let tick = playhead.step(ticks, extent(growing));
                playhead.advance(0.1, extent(growing));
                tick
            });
            assert_eq!(asked, expected.map(Tick));
            playhead.seek(Tick(20), extent(growing));
            assert_eq!(playhead.step(1, extent(growing)), Tick(21));
        }
    }

    #[test]
    fn playing_the_past_hands_over_to_the_live_session_at_its_end() {
        let mut playhead = Playhead::new(2.0);
        playhead.advance(0.5, extent(true));
        assert_eq!((playhead.tick, playhead.live_speed()), (Tick(50), 0.0));
        playhead.advance(0.7, extent(true));
        assert_eq!((playhead.tick, playhead.live_speed()), (Tick(100), 2.0));
    }

    #[test]
    fn a_recording_stops_at_its_end_and_plays_again_from_its_start() {
        let mut playhead = Playhead::new(1.0);
        playhead.advance(9.0, extent(false));
        assert_eq!((playhead.tick, playhead.playing), (Tick(100), false));
        playhead.play(extent(false));
        assert_eq!((playhead.tick, playhead.playing), (Tick(10), true));
    }

    #[test]
    fn a_loop_never_reaches_the_live_session() {
        let mut playhead = Playhead::new(1.0);
        playhead.looped = Some((Tick(80), Tick(100)));
        playhead.play(extent(true));
        for _ in 0..50 {
            playhead.advance(0.1, extent(true));
            assert!((80..=100).contains(&playhead.tick.0) && !playhead.following);
        }
    }

    #[test]
    fn an_axis_holds_the_cursor_and_stays_still_when_it_can() {
        let seconds = Micros::from_secs;
        let mut axis = TimeAxis::new(seconds(10), seconds(60));
        for cursor in [3, 11, 500, 497, 0, 1000].map(seconds) {
            axis.keep_in_sight(cursor, seconds(1000));
            assert!(axis.range.contains(cursor), "{cursor} in {axis:?}");
        }
        let before = axis.range;
        axis.keep_in_sight(seconds(995), seconds(1000));
        assert_eq!(axis.range, before);
    }
}
