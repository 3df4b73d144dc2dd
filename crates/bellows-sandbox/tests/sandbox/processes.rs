//! Input, output, limits, and that nothing outlives a run.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use bellows_sandbox::{Command, Ending, Limits, Output};
use futures_util::future::join_all;

use crate::world::{ALL, Backend, CONFINED, LIMITS, World, expect_line, finish};

/// Leaves a child in a session of its own, whose parent is gone. Every process shares the lock.
const DAEMON: &str = "exec 9> lock; flock 9; (setsid sleep 100 &); echo ready";

fn lock(world: &World) -> File {
    File::open(world.checkout().join("lock")).unwrap()
}

fn all_are_gone(world: &World) -> bool {
    lock(world).try_lock().is_ok()
}

fn await_all_gone(world: &World) {
    let (lock, (gone, wait)) = (lock(world), mpsc::channel());
    thread::spawn(move || gone.send(lock.lock().and_then(|()| lock.unlock())));
    wait.recv_timeout(Duration::from_secs(60)).expect("a process survived").unwrap();
}

#[tokio::test]
async fn nothing_outlives_the_program() {
    for backend in ALL {
        let world = World::new();
        let run = world.run(&world.sandbox(backend).await, &format!("{DAEMON}; exit 75")).await;
        assert_eq!(run.ending, Ending::Exited(75));
        assert!(all_are_gone(&world), "{backend:?}");
    }
}

#[tokio::test]
async fn a_stop_asks_first_and_then_kills() {
    let stop = async |backend| {
        let world = World::new();
        let script = format!(
            "trap '' TERM; {DAEMON}; trap 'echo asked' TERM; echo trapped; while :; do sleep 1; done"
        );
        let mut run = world.start(&world.sandbox(backend).await, &script).await;
        expect_line(&mut run, "ready").await;
        expect_line(&mut run, "trapped").await;
        assert!(!all_are_gone(&world));
        run.stop().await;
        assert!(all_are_gone(&world), "{backend:?}");
        let run = finish(run).await;
        assert_eq!((run.stdout, run.ending), (vec!["asked".into()], Ending::Signalled));
    };
    join_all(ALL.map(stop)).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn dropping_a_process_kills_it() {
    for backend in ALL {
        let world = World::new();
        let script = format!("trap '' TERM; {DAEMON}; sleep 100");
        let mut run = world.start(&world.sandbox(backend).await, &script).await;
        expect_line(&mut run, "ready").await;
        drop(run);
        await_all_gone(&world);
    }
}

#[tokio::test]
async fn nothing_outlives_a_killed_bellows() {
    if let Some(world) = World::inherited() {
        let backend = ALL[std::env::var("BACKEND").unwrap().parse::<usize>().unwrap()];
        let script = format!("trap '' TERM; {DAEMON}; sleep 100");
        let mut run = world.start(&world.sandbox(backend).await, &script).await;
        expect_line(&mut run, "ready").await;
        println!("running");
        finish(run).await;
        return;
    }
    for backend in 0..ALL.len() {
        let world = World::new();
        let mut bellows = world
            .again()
            .env("BACKEND", backend.to_string())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(bellows.stdout.take().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().ends_with("running")));
        assert!(!all_are_gone(&world));
        bellows.kill().unwrap();
        bellows.wait().unwrap();
        await_all_gone(&world);
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_run_outlives_the_thread_that_started_it() {
    let world = World::new();
    let (sandbox, runtime) =
        (world.sandbox(Backend::Bubblewrap).await, tokio::runtime::Handle::current());
    let start = world.start(&sandbox, "until [ -e go ]; do sleep 0.05; done; echo alive");
    let run = thread::scope(|scope| scope.spawn(|| runtime.block_on(start)).join().unwrap());
    world.file("data/slice/checkout/go", "");
    assert_eq!(finish(run).await.text(), "alive");
}

#[tokio::test]
async fn a_confined_run_cannot_kill_its_supervisor() {
    for backend in CONFINED {
        let world = World::new();
        let run = world
            .run(&world.sandbox(backend).await, &format!("{DAEMON}; kill -9 $PPID; exit 3"))
            .await;
        assert_eq!(run.ending, Ending::Exited(3), "{backend:?}");
        assert!(all_are_gone(&world), "{backend:?}");
    }
}

#[tokio::test]
async fn each_limit_ends_the_run_and_is_named() {
    let brief = Duration::from_millis(100);
    let cases = [
        ("while :; do echo; sleep 0.01; done", Limits { wall: brief, ..LIMITS }, Ending::TimedOut),
        ("sleep 100", Limits { idle: Some(brief), ..LIMITS }, Ending::Stalled),
        ("yes", Limits { output_bytes: 1000, ..LIMITS }, Ending::OutputLimit),
        ("seq 1000", Limits { output_bytes: 1000, ..LIMITS }, Ending::OutputLimit),
        ("kill -9 $$", LIMITS, Ending::Signalled),
    ];
    let world = World::new();
    let reach_each = async |backend| {
        let sandbox = world.sandbox(backend).await;
        for (script, limits, ending) in cases {
            let run = sandbox.spawn(world.shell(script), world.access(), limits).await;
            let run = finish(run.unwrap()).await;
            assert_eq!(run.ending, ending, "{backend:?}: {script}");
            assert!(run.stdout.join("\n").len() <= 1000);
        }
    };
    join_all(ALL.map(reach_each)).await;
}

#[tokio::test]
async fn a_run_waits_for_its_reader_and_loses_nothing() {
    const BYTES: usize = 8 << 20;
    let world = World::new();
    let sandbox = world.sandbox(Backend::None).await;
    let script = format!("yes $(seq 200) | head -c {BYTES}");
    let printed = |lines: Vec<String>| lines.join("\n").len();
    assert_eq!(printed(world.run(&sandbox, &script).await.stdout), BYTES);

    // Unread, these cannot finish, and can still be ended.
    let limits = Limits { wall: Duration::from_millis(300), ..LIMITS };
    let mut stopped = world.start(&sandbox, &script).await;
    let late = sandbox.spawn(world.shell(&script), world.access(), limits).await.unwrap();
    tokio::time::sleep(limits.wall * 3 / 2).await;
    stopped.stop().await;
    for (run, ending) in [(stopped, Ending::Signalled), (late, Ending::TimedOut)] {
        let run = finish(run).await;
        assert_eq!(run.ending, ending);
        assert!(printed(run.stdout) < BYTES);
    }
}

#[tokio::test]
async fn a_run_with_too_many_processes_is_killed() {
    for backend in [Backend::Bubblewrap, Backend::Landlock] {
        let world = World::new();
        let script = format!("{DAEMON}; for i in $(seq 1100); do sleep 100 & done; wait");
        let run = world.run(&world.sandbox(backend).await, &script).await;
        assert_eq!(run.notices, ["the run was killed: it had more than 1024 processes"]);
        assert!(all_are_gone(&world), "{backend:?}");
    }
}

#[tokio::test]
async fn a_large_input_never_blocks_whether_or_not_it_is_read() {
    let world = World::new();
    let prompt = "é".repeat(1 << 19);
    for backend in ALL {
        let sandbox = world.sandbox(backend).await;
        for (script, expected) in [("cat", prompt.as_str()), ("true", "")] {
            let command = Command { stdin: prompt.clone().into(), ..world.shell(script) };
            let run = finish(sandbox.spawn(command, world.access(), LIMITS).await.unwrap()).await;
            assert!(run.text() == expected, "{backend:?}: {script}");
        }
    }
}

#[tokio::test]
async fn any_bytes_arrive_as_bounded_lines() {
    let world = World::new();
    let sandbox = world.sandbox(Backend::None).await;
    let run = world.run(&sandbox, r"printf 'a\r\n\nb\377\nlast'; echo other >&2").await;
    assert_eq!(run.stdout, ["a", "", "b\u{fffd}", "last"]);
    assert_eq!(run.stderr, ["other"]);

    let run = world.run(&sandbox, "head -c 9000000 /dev/zero").await;
    assert_eq!((run.stdout.len(), run.stdout.concat().len()), (2, 9_000_000));

    let mut run = world.start(&sandbox, "true").await;
    for _ in 0..2 {
        assert_eq!(run.next().await, Output::Ended(Ending::Exited(0)));
    }
}
