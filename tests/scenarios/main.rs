//! Stories about the real `bellows` binary, with real Postgres and git, and stand-ins for GitHub,
//! Linear and the models.

#[path = "../support/mod.rs"]
mod support;

mod approval;
mod budgets;
mod building;
mod chaos;
mod checks;
mod ci;
mod clients;
mod confinement;
mod crashes;
mod crew;
mod demo;
mod deploys;
mod gates;
mod guests;
mod intake;
mod local;
mod merging;
mod outages;
mod pages;
mod people;
mod real_clis;
mod reviewing;
mod services;
mod setup;
mod sign_in;
mod spares;
mod starting;
mod stored_data;
