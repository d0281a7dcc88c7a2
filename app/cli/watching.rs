//! What `watch` and `relay` share: a watch run on the real clock, with a window or without.

use std::io::{self, BufRead};
use std::thread;
use std::time::Instant;

use anyhow::{Context as _, Result, anyhow};
use crossbeam_channel::{Receiver, bounded, never};
use laglab_netcore::link::{Direction, LinkConfig};
use laglab_netcore::time::Micros;
use laglab_sim::analysis::metrics::rounded;
use laglab_sim::settings::parse_change;
use laglab_sim::words::printable;

use super::interrupt;
use crate::controller::NextSession;
use crate::watch::{LinkChange, SharedWatch, Watch};
use crate::{platform, relay, storage, window};

const QUEUED_LINES: usize = 64;
const LONGEST_SPIKE_MS: u16 = 60_000;

#[derive(clap::Args)]
pub(super) struct Watching {
    /// Seeds the link's loss, jitter and outages
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// Open no window
    #[arg(long)]
    pub headless: bool,
    /// Change the link by the lines of standard input: link.KEY=VALUE, or spike MS
    #[arg(long, requires_all = ["headless", "listen"])]
    control: bool,
    /// Stop after this long, and not only at Ctrl-C
    #[arg(long, value_name = "S", value_parser = super::args::seconds, allow_negative_numbers = true)]
    seconds: Option<Micros>,
}

impl Watching {
    /// Runs `watch` to its end. With no window, `look` is shown it after every step.
    pub fn run(
        &self,
        mut watch: Watch,
        is_spooled: bool,
        look: impl FnMut(&Watch) -> Result<()>,
    ) -> Result<SharedWatch> {
        let (started, limit) = (Instant::now(), self.seconds.map(Micros::as_secs_f64));
        let is_over = || {
            interrupt::requested() || limit.is_some_and(|it| started.elapsed().as_secs_f64() >= it)
        };
        // Asking starts listening for Ctrl-C, which must be so before anyone is told that it is up.
        interrupt::requested();
        if let Some(folder) = platform::spool_dir().filter(|_| is_spooled) {
            watch.spool_to(&folder);
        }
        announce(&watch);
        let watch = SharedWatch::new(watch);
        if self.headless {
            self.follow(&mut watch.lock(), &is_over, look)?;
        } else {
            window::open_until(NextSession::Watching(watch.clone()), &is_over)
                .map_err(|error| anyhow!("{error} So does this, with --headless."))?;
        }
        interrupt::forget();
        watch.lock().finish();
        Ok(watch)
    }

    fn follow(
        &self,
        watch: &mut Watch,
        is_over: &dyn Fn() -> bool,
        mut look: impl FnMut(&Watch) -> Result<()>,
    ) -> Result<()> {
        // Unasked, a command in a shell's background would be stopped for reading the terminal.
        let lines = if self.control { read_lines()? } else { never() };
        let mut warned = Vec::new();
        while !is_over() {
            for line in lines.try_iter().filter(|line| !line.trim().is_empty()) {
                let changed = link_change(line.trim()).and_then(|it| watch.change_link(&it));
                match changed {
                    Ok(words) => eprintln!("link: {words}"),
                    Err(error) => eprintln!("warning: the link is unchanged: {error:#}"),
                }
            }
            let is_working = watch.step();
            tell_notes(watch);
            for warning in watch
                .link()
                .into_iter()
                .flat_map(|it| it.relay.summary().warnings())
            {
                if !warned.contains(&warning) {
                    eprintln!("{warning}");
                    warned.push(warning);
                }
            }
            look(watch)?;
            if !is_working {
                thread::sleep(Watch::PAUSE);
            }
        }
        Ok(())
    }
}

pub(super) fn tell_notes(watch: &mut Watch) {
    for note in watch.take_notes() {
        eprintln!("{}", printable(&note));
    }
}

/// Leaves the spool behind, for a recording that could not be saved.
pub(super) fn keep_spool(watch: &mut Watch) {
    if let Some(spool) = watch.spool.take() {
        eprintln!("The recording is kept in {}.", spool.path().display());
        spool.keep();
    }
}

fn read_lines() -> Result<Receiver<String>> {
    let (sender, lines) = bounded(QUEUED_LINES);
    let read = move || {
        let lines = io::stdin().lock().split(b'\n').map_while(Result::ok);
        let mut lines = lines.map(|line| String::from_utf8_lossy(&line).into_owned());
        lines.try_for_each(|line| sender.send(line))
    };
    thread::Builder::new().name("control".into()).spawn(read)?;
    Ok(lines)
}

fn link_change(line: &str) -> Result<LinkChange> {
    let Some(length) = line.strip_prefix("spike") else {
        let change = parse_change(line, &mut storage::read_attachment)?;
        return Ok(LinkChange::Set(vec![change]));
    };
    let ms = length
        .trim()
        .parse()
        .ok()
        .filter(|ms| (1..=LONGEST_SPIKE_MS).contains(ms));
    let ms = ms.with_context(|| {
        format!("a spike lasts from 1 to {LONGEST_SPIKE_MS} ms, as in `spike 400`")
    })?;
    Ok(LinkChange::Spike(Micros::from_millis(ms.into())))
}

fn announce(watch: &Watch) {
    let status = watch.status();
    if let Some(link) = &status.relay {
        let (address, target, seed) = (link.address, link.target, link.seed);
        eprintln!("Listening on {address}, relaying to {target}, seed {seed}.");
        for (direction, link) in Direction::BOTH.iter().zip(&relay::links(&link.settings)) {
            eprintln!("{direction:>6}: {}", describe_link(link));
        }
        if !address.ip().is_loopback() {
            eprintln!("{} The relay encrypts nothing.", relay::EXPOSED);
        }
    }
    if let Some(spool) = &watch.spool {
        let path = spool.path().display();
        let what = status.folder.as_ref().map_or("relay", |_| "watch");
        eprintln!(
            "Recording. If the {what} is killed, `laglab replay {path} --save FILE.laglab` recovers it."
        );
    }
    if let Some(folder) = &status.folder {
        eprintln!("Watching {} for a game's logs.", folder.display());
    }
}

fn describe_link(link: &LinkConfig) -> String {
    let millis = |time: Micros| rounded(time.as_millis_f64());
    let delay = match link.trace {
        Some(_) => "the log's delay and loss".into(),
        None => format!("{} ms", millis(link.delay)),
    };
    let extras = [
        (link.jitter.0 > 0).then(|| format!("±{} ms jitter", millis(link.jitter))),
        (link.loss > 0.0).then(|| format!("{}% loss", rounded(100.0 * link.loss))),
        (link.burst.0 > 0).then(|| format!("outages of {} ms", millis(link.burst))),
        (link.duplicate > 0.0).then(|| format!("{}% duplicated", rounded(100.0 * link.duplicate))),
        (link.kbps > 0.0).then(|| format!("{} kbit/s", rounded(link.kbps))),
    ];
    extras
        .into_iter()
        .flatten()
        .fold(delay, |text, extra| format!("{text}, {extra}"))
}
