//! The daemon's peak memory, under the largest inputs that it takes.

use futures_util::future::join_all;
use serde_json::json;

use crate::processes::Processes;
use crate::rig;
use crate::sender::{Sender, Webhook};
use crate::support::{Act, BRIEF, Role, Shop};

const BODY_BYTES: usize = 25_000_000;
const SENDERS: usize = 16;

pub async fn peaks() {
    peak("idle", async |_| {}).await;
    let large = Webhook::new("ping", json!({ "padding": "x".repeat(BODY_BYTES) }));
    for senders in [1, SENDERS] {
        let send = async |shop: &Shop| {
            let one = async |_| Sender::connect(rig::port(shop)).await.offer(&large).await;
            let answers = join_all((0..senders).map(one)).await;
            println!("  stored: {}", answers.iter().filter(|status| status.is_success()).count());
        };
        peak(&format!("25 MB webhooks, {senders} at once"), send).await;
    }
    for (name, command) in [
        ("an agent prints 1 GB as one line", "head -c 1000000000 /dev/zero | tr '\\0' x >&2"),
        ("an agent prints 1 GB of lines", "yes 'a line of output' | head -c 1000000000 >&2"),
        ("an agent writes a 100 MB file", "yes 'a line of code' | head -c 100000000 > large.txt"),
    ] {
        let build = async |shop: &Shop| {
            shop.cast.next(Role::Build, Act::new().run(command).say("Done."));
            shop.detail(BRIEF);
            shop.expect_turn(Role::Build, 1).await;
            shop.settle().await;
        };
        peak(name, build).await;
    }
}

async fn peak(name: &str, case: impl AsyncFn(&Shop)) {
    let shop = rig::shop().open().await;
    case(&shop).await;
    println!("  {name}: {:.0} MB", Processes::daemon(&shop).peak_megabytes());
    shop.close().await;
}
