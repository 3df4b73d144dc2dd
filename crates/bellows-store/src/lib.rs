//! Everything that Bellows keeps in Postgres. All SQL is in this crate.

mod actions;
mod bundles;
mod change;
pub mod cluster;
mod deliveries;
mod demand;
mod disposal;
mod intake;
mod merge_queue;
mod news;
mod passes;
mod queue;
mod receipts;
mod records;
mod run_reading;
mod runs;
mod score;
mod slices;
mod slots;
mod store;
mod summaries;
mod summary;
mod tallies;
mod upkeep;
mod world;

pub use sqlx::postgres::PgConnectOptions;

pub use self::actions::{Action, Halt};
pub use self::bundles::Bundle;
pub use self::change::Change;
pub use self::deliveries::{DeliveryId, Dismissal};
pub use self::disposal::Disposal;
pub use self::news::{News, Sighting, Subscription};
pub use self::passes::{Pass, Person};
pub use self::queue::{Job, When};
pub use self::receipts::{Only, Receipt, ReceiptFilter};
pub use self::run_reading::{Chunk, FileEntry};
pub use self::runs::{KeptFile, RunEntry};
pub use self::score::{Effort, Ending, Score};
pub use self::slices::{OnGitHub, SliceKey};
pub use self::slots::{Handler, Shift};
pub use self::store::Store;
pub use self::summaries::{Filter, Load, Page};
pub use self::summary::{Asked, Choice, Cost, Summary};
pub use self::tallies::{Day, Outcomes, Rate, Scorecard};
