//! The window and the command line.

pub mod cli;
mod lessons;
mod relay;
mod render;
mod storage;
mod sweeping;
mod theme;
mod udp;
mod ui;
mod worker;

pub use ui::Window;
