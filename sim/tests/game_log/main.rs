//! Games' logs: imported, judged against the sessions that wrote them, and played again.

mod bad_input;
mod broken_runs;
mod desyncs;
mod games;
mod inputs;
mod keys;
mod long_matches;
mod made_up;
mod partial;
mod peers;
mod planted;
mod round_trip;
mod shooter;
mod shots;
mod version_2;
mod watch;
mod what_if;
