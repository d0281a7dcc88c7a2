//! The window and the command line.

#[allow(dead_code)]
mod render;
#[allow(dead_code, unused_imports)]
mod theme;
#[allow(dead_code, unused_imports)]
mod udp;
#[allow(dead_code)]
mod ui;
