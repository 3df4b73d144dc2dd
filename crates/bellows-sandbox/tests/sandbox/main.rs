//! Real runs on every Linux back end, aimed only at files, servers and processes made here.
//!
//! Needs Node.js, and the Debian packages that `scripts/test` installs.
#![cfg(target_os = "linux")]

mod confinement;
mod gateway;
mod login;
mod processes;
mod programs;
mod real_work;
mod server;
mod world;
