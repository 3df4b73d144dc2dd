#[path = "../../../../tests/support/contract/mod.rs"]
mod contract;

mod app;
mod comments;
mod context;
mod issues;
mod replies;
mod schema;
mod setup;
mod webhooks;
mod world;

use std::path::PathBuf;

/// Linear's schema and sample payloads, which are not part of the project.
fn shared_data() -> Option<PathBuf> {
    let data = std::env::var_os("BELLOWS_TEST_DATA");
    if data.is_none() {
        println!("skipped: BELLOWS_TEST_DATA is not set");
    }
    data.map(|data| PathBuf::from(data).join("linear"))
}
