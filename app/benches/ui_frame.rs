//! The CPU time of one frame of the window, an hour into a session against a minute into it.
//!
//! A frame is egui's layout and tessellation of the whole window at 1440x900, plus the one tick of
//! simulation that a worker thread would otherwise do. The two windows take turns, so that a busy
//! machine slows both alike.

use std::hint::black_box;
use std::time::{Duration, Instant};

use egui::{Context, Pos2, RawInput, Rect, vec2};
use laglab::Window;
use laglab_sim::scenario::Scenario;

const FRAME_S: f64 = 1.0 / 60.0;
/// The longest frame that the window catches up with in full.
const STRIDE_S: f64 = 0.5;
const MEASURED_FRAMES: usize = 600;

struct Subject {
    ctx: Context,
    window: Window,
    clock_s: f64,
}

impl Subject {
    fn after(seconds: f64) -> anyhow::Result<Self> {
        let sets = ["link.delay_ms=100", "link.jitter_ms=20", "link.loss_pct=4"];
        let mut subject = Self {
            ctx: Context::default(),
            window: Window::on_virtual_time(Scenario::from_sets(&sets)?, None)?,
            clock_s: 0.0,
        };
        Window::prepare(&subject.ctx);
        while subject.window.recording().duration().as_secs_f64() < seconds {
            subject.frame(STRIDE_S);
        }
        Ok(subject)
    }

    fn frame(&mut self, elapsed_s: f64) -> Duration {
        self.clock_s += elapsed_s;
        let input = RawInput {
            time: Some(self.clock_s),
            screen_rect: Some(Rect::from_min_size(Pos2::ZERO, vec2(1440.0, 900.0))),
            ..RawInput::default()
        };
        let started = Instant::now();
        let mut output = self.ctx.run_ui(input, |ui| self.window.show(ui));
        output.textures_delta.clear();
        black_box(self.ctx.tessellate(output.shapes, output.pixels_per_point));
        started.elapsed()
    }
}

fn median_ms(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1e3
}

fn main() -> anyhow::Result<()> {
    let (mut young, mut old) = (Subject::after(60.0)?, Subject::after(3600.0)?);
    let turns = (0..MEASURED_FRAMES).map(|_| (young.frame(FRAME_S), old.frame(FRAME_S)));
    let (minute, hour) = turns.unzip();
    let (minute_ms, hour_ms) = (median_ms(minute), median_ms(hour));
    println!(
        "UI frame at one hour: {hour_ms:.2} ms, {:.2} times the {minute_ms:.2} ms at one minute \
         (target: at most 1.2 times, and under 4 ms)",
        hour_ms / minute_ms
    );
    Ok(())
}
