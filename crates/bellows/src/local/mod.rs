//! What the local commands share: the daemon's engine, on a database of their own, one slice each.

pub mod build;
mod conversation;
pub mod receipt;
pub mod report;
pub mod review;
pub mod users_git;

use std::fs::File;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use bellows_core::crew::{Crew, Member};
use bellows_core::event::Event;
use bellows_core::ids::{CommentId, Digest, SliceId};
use bellows_core::order::{Actor, Order, Place, Reply, Rights};
use bellows_core::slice::Slice;
use bellows_core::text::Command;
use bellows_core::view;
use bellows_engine::Engine;
use bellows_git::Local;
use bellows_store::{News, Shift, SliceKey};
use chrono::Utc;
use uuid::Uuid;

pub use self::conversation::{Answer, converse};
use self::receipt::Receipt;
use crate::data_dir::DataDir;
use crate::exit::bad_usage;
use crate::secrets::Vault;
use crate::settings::Settings;
use crate::team::Team;
use crate::terminal;
use crate::wiring::{Wired, Wiring};

/// News can be lost, so the slice is also read on a timer.
const LOOK_AGAIN: Duration = Duration::from_secs(5);

/// Something to be done in the user's repository.
pub struct Task {
    /// The same for the same request, which is how a command finds its earlier work.
    key: Digest,
    fresh: Slice,
}

pub struct Session {
    wired: Wired,
    data: DataDir,
    run_slots: usize,
}

/// A slice that no other process works on.
pub struct Taken {
    pub id: SliceId,
    key: Digest,
    _lock: File,
}

pub async fn repository() -> Result<Local> {
    Local::discover(std::env::current_dir()?).await.map_err(bad_usage)
}

fn folder(settings: &Settings) -> Result<PathBuf> {
    Ok(settings.data_dir()?.join("local"))
}

fn builder_named<'a>(crew: &'a Crew, name: &str) -> Result<&'a Member> {
    let mut builders = crew.builders.iter();
    builders.find(|builder| builder.name.as_str().eq_ignore_ascii_case(name)).ok_or_else(|| {
        let names: Vec<_> = crew.builders.iter().map(Member::to_string).collect();
        bad_usage(format!("{name} is no builder; the crew has {}", names.join(" and ")))
    })
}

impl Session {
    pub async fn open(settings: &Settings, team: Team, repo: &Local) -> Result<Self> {
        let data = DataDir::open(folder(settings)?)?;
        let wiring = Wiring {
            data: &data,
            database_url: None,
            grace: Duration::ZERO,
            public_url: String::new(),
            vault: Vault::read_own(settings)?,
            hidden: vec![repo.root.clone()],
        };
        let wired = wiring.connect(settings, team).await?;
        wired.engine.sandbox.as_ref().map_err(bad_usage)?;
        Ok(Self { wired, data, run_slots: settings.workers.get() })
    }

    pub fn engine(&self) -> &Engine {
        &self.wired.engine
    }

    pub async fn close(self) -> Result<()> {
        self.wired.close().await
    }

    pub async fn slice(&self, id: SliceId) -> Result<Slice> {
        self.engine().store.slice(id).await?.ok_or_else(|| bad_usage(format!("{id} is unknown")))
    }

    /// The earlier work on this task, unless it was dropped or its branch is deleted.
    async fn earlier(&self, task: &Task) -> Result<Option<Slice>> {
        let key = SliceKey::Local(task.key.clone());
        Ok(match self.engine().store.latest_slice(&key).await? {
            Some(slice) if slice.end.is_none() || report::still_stands(&slice).await => Some(slice),
            _ => None,
        })
    }

    /// Continues the task, or starts it.
    pub async fn take(&self, task: Task) -> Result<Taken> {
        const TAKEN: &str = "another Bellows is working on this already";
        let lock = self.data.try_lock(task.key.as_str())?.context(TAKEN)?;
        let engine = self.engine();
        engine.store.lift_pauses().await?;
        let slice = match self.earlier(&task).await? {
            Some(slice) => engine.submit(slice.id, Event::Tick).await??,
            None => {
                engine.fetch_local_head(&task.fresh).await?;
                let key = SliceKey::Local(task.key.clone());
                engine.start(&key, task.fresh, Event::Tick).await?.context(TAKEN)?
            }
        };
        Ok(Taken { id: slice.id, key: task.key, _lock: lock })
    }

    /// Does the slice's steps for as long as `attend` lasts, and leaves a receipt for `gate`.
    pub async fn work(
        &self,
        taken: &Taken,
        attend: impl Future<Output = Result<()>>,
    ) -> Result<Slice> {
        let engine = self.engine();
        let shift =
            Shift { node: taken.key.to_string(), run_slots: self.run_slots, only: Some(taken.id) };
        let attending = async {
            let _stop_afterwards = engine.stop.clone().drop_guard();
            engine.stop.run_until_cancelled(attend).await.transpose()
        };
        let (worked, attended) = tokio::join!(
            async { engine.work(&shift).await.inspect_err(|_| engine.stop.cancel()) },
            attending
        );
        worked.and(attended)?;
        let slice = self.slice(taken.id).await?;
        Receipt::keep(self.data.path(), &slice)?;
        Ok(slice)
    }

    /// Returns when nothing more can happen without a person or a wait.
    pub async fn follow(&self, id: SliceId, mut on_news: impl FnMut(&Slice)) -> Result<Slice> {
        let mut news = self.engine().store.news();
        loop {
            let slice = self.slice(id).await?;
            on_news(&slice);
            if slice.attempts.is_empty() {
                return Ok(slice);
            }
            news.wait_for(News::Slice(id), LOOK_AGAIN).await;
        }
    }

    /// Answers the gate that `seen` shows, and no other.
    async fn answer(&self, seen: &Slice, command: Command) -> Result<()> {
        let order = Order {
            id: CommentId::new(Uuid::now_v7().to_string()),
            by: Actor { name: "the person at the terminal".into(), rights: Rights::Deploy },
            command,
            place: Place::Console { saw: seen.status.gate.as_ref().map(|gate| gate.key.clone()) },
            at: Utc::now(),
        };
        let slice = self.engine().submit(seen.id, Event::Commanded(Box::new(order))).await??;
        match slice.orders.last().and_then(|received| received.reply.as_ref()) {
            Some(declined @ Reply::Declined(_)) => Err(bad_usage(
                terminal::plain(&view::reply_text(declined)).replace("/bellows ", ""),
            )),
            _ => Ok(()),
        }
    }
}
