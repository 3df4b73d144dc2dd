//! What the GitHub and Linear stand-ins share: a loopback server around a state that can be
//! watched, a record of the traffic, injected faults and webhooks.

mod hold;
mod hooks;
mod http;

use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::extract::DefaultBodyLimit;
use axum::routing::any;
use tokio::net::TcpListener;
use tokio::sync::{Notify, watch};
use tokio_util::sync::{CancellationToken, DropGuard};

pub use hold::{Hold, Moment};
pub use hooks::{Delivery, DeliveryMode, Event, Outcome, Post, Redelivery, signature};
pub use http::{Exchange, Reply, Request};

/// Git pushes are the largest requests.
const BODY_LIMIT: usize = 256 << 20;

/// The state and behaviour of one service.
pub trait Service: Send + 'static {
    /// Answers one request. It may block.
    fn answer(&mut self, request: &Request) -> Reply;

    /// Whether the request belongs in the record of exchanges.
    fn is_api_call(request: &Request) -> bool;

    /// The URL and secret of a webhook that the API has made since the last call.
    fn take_target(&mut self) -> Option<(String, String)> {
        None
    }

    /// Learns how a delivery ended.
    fn note_attempt(&mut self, _delivery: &Delivery) {}

    /// What has happened since the last call.
    fn take_events(&mut self) -> Vec<Event>;

    /// The signed webhook request for a delivery.
    fn post(&self, delivery: &Delivery, secret: &str) -> Post;
}

/// Answers a request in the service's place, or lets it through.
type Interceptor<S> = Box<dyn FnMut(&mut S, &Request) -> Option<Reply> + Send>;

struct World<S> {
    state: S,
    down: bool,
    interceptors: Vec<Interceptor<S>>,
    exchanges: Vec<Exchange>,
    hooks: hooks::Hooks,
}

struct Shared<S> {
    world: Mutex<World<S>>,
    /// Apart from the world, whose lock is held for as long as git runs.
    traps: Mutex<Vec<hold::Trap>>,
    changed: watch::Sender<()>,
    queued: Notify,
    client: reqwest::Client,
}

impl<S: Service> Shared<S> {
    fn lock(&self) -> MutexGuard<'_, World<S>> {
        // A failed assertion inside `wait_until` must not take the server with it.
        self.world.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn traps(&self) -> MutexGuard<'_, Vec<hold::Trap>> {
        self.traps.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Every change goes through here, so that webhooks go out and waiters wake.
    fn change<T>(&self, change: impl FnOnce(&mut World<S>) -> T) -> T {
        let mut world = self.lock();
        let result = change(&mut world);
        if let Some((url, secret)) = world.state.take_target() {
            world.hooks.target = Some(hooks::Target { url, secret });
        }
        for event in world.state.take_events() {
            world.hooks.queue(event);
            self.queued.notify_one();
        }
        self.changed.send_replace(());
        result
    }

    async fn wait<T>(&self, mut look: impl FnMut(&World<S>) -> Option<T>) -> T {
        let mut changes = self.changed.subscribe();
        loop {
            if let Some(found) = look(&self.lock()) {
                return found;
            }
            // Cannot fail: `self` holds the sender.
            let _ = changes.changed().await;
        }
    }
}

/// A running stand-in. It stops when its last clone is dropped.
///
/// The `wait_` methods have no deadline of their own.
pub struct StandIn<S> {
    origin: String,
    shared: Arc<Shared<S>>,
    running: Arc<DropGuard>,
}

impl<S> Clone for StandIn<S> {
    fn clone(&self) -> Self {
        Self {
            origin: self.origin.clone(),
            shared: self.shared.clone(),
            running: self.running.clone(),
        }
    }
}

impl<S: Service> StandIn<S> {
    /// Serves the state that `build` makes from the server's origin.
    pub(crate) async fn serve(build: impl FnOnce(&str) -> S) -> anyhow::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let origin = format!("http://{}", listener.local_addr()?);
        let shared = Arc::new(Shared {
            world: Mutex::new(World {
                state: build(&origin),
                down: false,
                interceptors: Vec::new(),
                exchanges: Vec::new(),
                hooks: hooks::Hooks::default(),
            }),
            traps: Mutex::default(),
            changed: watch::Sender::new(()),
            queued: Notify::new(),
            client: hooks::client()?,
        });
        let app = axum::Router::new()
            .route("/{*path}", any(http::handle::<S>))
            .layer(DefaultBodyLimit::max(BODY_LIMIT))
            .with_state(shared.clone());
        let stop = CancellationToken::new();
        let server =
            axum::serve(listener, app).with_graceful_shutdown(stop.clone().cancelled_owned());
        tokio::spawn(server.into_future());
        let courier = shared.clone().deliver_in_order();
        tokio::spawn(stop.clone().run_until_cancelled_owned(courier));
        Ok(Self { origin, shared, running: Arc::new(stop.drop_guard()) })
    }

    pub(crate) fn origin(&self) -> &str {
        &self.origin
    }

    pub(crate) fn change<T>(&self, change: impl FnOnce(&mut S) -> T) -> T {
        self.shared.change(|world| change(&mut world.state))
    }

    /// Lets `answer` take the next `times` requests that `matches` accepts.
    pub(crate) fn intercept(
        &self,
        mut times: usize,
        matches: impl Fn(&Request) -> bool + Send + 'static,
        answer: impl Fn(&mut S, &Request) -> Reply + Send + 'static,
    ) {
        let interceptor = move |state: &mut S, request: &Request| {
            (times > 0 && matches(request)).then(|| {
                times -= 1;
                answer(state, request)
            })
        };
        self.shared.lock().interceptors.push(Box::new(interceptor));
    }

    /// Looks at the present state. `look` must not call the stand-in.
    pub fn read<T>(&self, look: impl FnOnce(&S) -> T) -> T {
        look(&self.shared.lock().state)
    }

    /// Looks at the state now and after each change, until `look` finds something.
    /// `look` must not call the stand-in.
    pub async fn wait_until<T>(&self, mut look: impl FnMut(&S) -> Option<T>) -> T {
        self.shared.wait(|world| look(&world.state)).await
    }

    /// While down, every request gets 503. People can still act, and their webhooks go out.
    pub fn set_down(&self, down: bool) {
        self.shared.lock().down = down;
    }

    /// Every API call so far, oldest first.
    pub fn exchanges(&self) -> Vec<Exchange> {
        self.shared.lock().exchanges.clone()
    }

    pub fn count_exchanges(&self, matches: impl Fn(&Exchange) -> bool) -> usize {
        self.shared.lock().exchanges.iter().filter(|exchange| matches(exchange)).count()
    }

    /// The first API call, past or future, that `matches` accepts.
    pub async fn wait_for_exchange(&self, matches: impl Fn(&Exchange) -> bool) -> Exchange {
        let find = |world: &World<S>| world.exchanges.iter().find(|e| matches(e)).cloned();
        self.shared.wait(find).await
    }
}
