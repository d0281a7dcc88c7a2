//! The window and the command line.

pub mod cli;
#[allow(dead_code, unused_imports)]
mod relay;
#[allow(dead_code)]
mod render;
#[allow(dead_code, unused_imports)]
mod storage;
mod sweeping;
#[allow(dead_code, unused_imports)]
mod theme;
#[allow(dead_code, unused_imports)]
mod udp;
#[allow(dead_code)]
mod ui;
