//! The program as a person at a terminal meets it.

mod bad_input;
mod compat;
mod lab;
mod reference;
mod scenarios;
mod sessions;
