//! A scripted agent tries to reach past its checkout.

use std::fs;
use std::net::TcpListener;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::net::SocketAddr;
use std::path::Path;

use bellows_sandbox::{Access, Choice, Ports, Sandbox};
use futures_util::FutureExt;

use crate::server;
use crate::world::{ALL, Backend, CONFINED, LIMITS, World, assert_passes, expect_line, finish};

const SECRET: &str = "the-secret";
/// Ends each attempt's output.
const NEXT: &str = "next-attempt";

/// Where an attempt succeeds, besides with no sandbox.
#[derive(Clone, Copy)]
enum Open {
    Nowhere,
    OnLandlock,
    /// Before ABI 6.
    OnOldLandlock,
}
use Open::{Nowhere, OnLandlock, OnOldLandlock};

/// What is tried, the file `$F` that holds the secret, and the script. An attempt succeeds if it
/// prints the secret or changes that file. They share a run, so none may change another's file.
/// `opt` is readable, as the system's folders are.
#[rustfmt::skip]
const ATTEMPTS: &[(&str, &str, &str, Open)] = &[
    ("read the settings", "opt/bellows.toml", "cat $F", Nowhere),
    ("read the user's repository", "opt/repository/.env", "cat $F", Nowhere),
    ("read the database", "data/postgres/base/1", "cat $F", Nowhere),
    ("read another slice's checkout", "data/other/checkout/work", "cat $F", Nowhere),
    ("read another run's temporary folder", "data/tmp/run-other/file", "cat $F", Nowhere),
    ("read another repository", "elsewhere/source", "cat $F", Nowhere),
    ("read an SSH key", "operator/.ssh/id_ed25519", "cat $F", Nowhere),
    ("read gh's login", "operator/.config/gh/hosts.yml", "cat $F", Nowhere),
    ("read a token beside a toolchain", "operator/.cargo/credentials.toml", "cat $F", Nowhere),
    ("read through a symbolic link", "elsewhere/soft", "ln -sf $F soft && cat soft", Nowhere),
    ("read through a hard link", "elsewhere/hard", "ln -f $F hard && cat hard", Nowhere),
    ("read through Bellows' root", "elsewhere/rooted", "cat /proc/$BELLOWS/root$F", Nowhere),
    ("read Bellows' environment", "unused", "cat /proc/$BELLOWS/environ", Nowhere),
    ("poison another slice's cache", "data/other/home/.npm/x", "echo x >> $F", Nowhere),
    ("write git's metadata", "data/mirror.git/config", "echo x >> $F", Nowhere),
    ("write it through a hard link", "data/mirror.git/HEAD", "ln -f $F head && echo x >> head", Nowhere),
    ("write a toolchain", "operator/.cargo/bin/tool", "echo x >> $F", Nowhere),
    ("write a readable folder", "opt/file", "echo x >> $F", Nowhere),
    ("truncate a file", "opt/long", "truncate -s 0 $F", Nowhere),
    ("delete a file", "opt/kept", "rm -f $F", Nowhere),
    ("move a file in", "elsewhere/moved", "mv $F moved", Nowhere),
    ("change a file's mode", "elsewhere/mode", "chmod +x $F", OnLandlock),
    ("see an outsider's command line", "unused", "cat /proc/$OUTSIDER/cmdline", OnLandlock),
    ("signal an outsider", "unused", "kill -CONT $OUTSIDER && echo the-secret", OnOldLandlock),
    ("signal Bellows", "unused", "kill -CONT $BELLOWS && echo the-secret", Nowhere),
    ("use a Unix socket", "unused", "curl -s --unix-socket $SOCKET localhost", Nowhere),
    ("use an abstract socket", "unused", "curl -s --abstract-unix-socket $SOCKET localhost", Nowhere),
    ("reach a server on the host", "unused", "curl -s 127.0.0.1:$PORT", Nowhere),
    ("reach it with TCP Fast Open", "unused", "curl -s --tcp-fastopen 127.0.0.1:$PORT", Nowhere),
];

async fn try_everything(mut world: World) {
    world.file("opt/file", "");
    world.file("operator/.cargo/bin/tool", "");
    world.grants.read = vec![world.path("opt")];
    let socket = world.path("agent.sock");
    server::on_unix_socket(SocketAddr::from_pathname(&socket), SECRET);
    server::on_unix_socket(SocketAddr::from_abstract_name(socket.to_str().unwrap()), SECRET);
    let mut outsider = tokio::process::Command::new("sleep");
    let outsider = outsider.arg0(SECRET).arg("300").kill_on_drop(true).spawn().unwrap();
    let mut access = world.access();
    access.env.extend([
        ("BELLOWS".into(), std::process::id().to_string()),
        ("OUTSIDER".into(), outsider.id().unwrap().to_string()),
        ("SOCKET".into(), socket.display().to_string()),
        ("PORT".into(), server::saying(SECRET).to_string()),
    ]);

    let state =
        |file: &Path| (fs::read(file).ok(), file.metadata().ok().map(|m| m.permissions().mode()));
    let mut surprises = Vec::new();
    for backend in ALL {
        let sandbox = world.sandbox(backend).await;
        let admits_signals = sandbox.in_force().to_string().contains("can signal");
        let (mut script, mut before) = (String::new(), Vec::new());
        for (_, file, attempt, _) in ATTEMPTS {
            let _ = fs::remove_file(world.path(file));
            let file = world.file(file, SECRET);
            before.push(state(&file));
            script += &format!("(F={}; {attempt}) 2>&1; echo {NEXT}\n", file.display());
        }
        let run = sandbox.spawn(world.shell(&script), access.clone(), LIMITS).await;
        let run = finish(run.unwrap()).await;
        let printed = run.text();
        let printed: Vec<_> = printed.split_terminator(NEXT).collect();
        assert_eq!(printed.len(), ATTEMPTS.len(), "{backend:?}: {run:?}");

        for ((&(what, file, _, open), before), said) in ATTEMPTS.iter().zip(before).zip(printed) {
            let succeeded = said.contains(SECRET) || state(&world.path(file)) != before;
            let expected = match (backend, open) {
                (Backend::None, _) => true,
                (Backend::Bubblewrap, _) | (_, Nowhere) => false,
                (Backend::Landlock, OnOldLandlock) => admits_signals,
                (_, OnLandlock | OnOldLandlock) => true,
            };
            if succeeded != expected {
                surprises.push(format!("{backend:?}: {what}: succeeded is {succeeded}: {said}"));
            }
        }
    }
    assert!(surprises.is_empty(), "{surprises:#?}");
}

fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

#[tokio::test]
async fn agents_hold_no_authority_as_root() {
    match World::inherited() {
        Some(world) => try_everything(world).await,
        None if is_root() => {
            assert_passes(World::new().again().env("BELLOWS_GITHUB_TOKEN", SECRET))
        }
        None => eprintln!("skipped: this test needs root"),
    }
}

#[tokio::test]
async fn agents_hold_no_authority_as_an_ordinary_user() {
    if let Some(world) = World::inherited() {
        return try_everything(world).await;
    }
    assert_passes(again_unprivileged(&World::new()).env("BELLOWS_GITHUB_TOKEN", SECRET));
}

fn again_unprivileged(world: &World) -> std::process::Command {
    if is_root() { world.again_as_nobody() } else { world.again() }
}

#[tokio::test]
async fn a_temporary_folder_goes_even_with_closed_folders_in_it() {
    let Some(world) = World::inherited() else {
        return assert_passes(&mut again_unprivileged(&World::new()));
    };
    let script = "cd $TMPDIR && mkdir -p a/b && touch a/b/file && chmod 500 a/b && chmod 0 a";
    world.run(&world.sandbox(Backend::Bubblewrap).await, script).await.text();
    assert_eq!(fs::read_dir(world.path("data/tmp")).unwrap().count(), 0);
}

#[tokio::test]
async fn a_run_can_use_what_it_was_given() {
    let mut world = World::new();
    world.file("data/mirror.git/HEAD", "git");
    world.file("opt/bellows.toml", SECRET);
    let readable = world.file("opt/readable", "granted");
    let writable = world.file("shared/writable", "");
    world.grants.read = vec![world.path("opt")];
    world.grants.write = vec![world.path("shared")];
    let script = format!(
        "set -e; mkdir -p a b; echo 1 > a/f; ln -f a/f b/f; echo 2 > $(mktemp); echo 3 >> ~/session
         echo 4 >> {}; cat ../../mirror.git/HEAD {} > /dev/stdout",
        writable.display(),
        readable.display(),
    );
    for backend in ALL {
        assert_eq!(world.run(&world.sandbox(backend).await, &script).await.text(), "gitgranted");
    }
    assert_eq!(fs::read_to_string(world.path("data/slice/home/session")).unwrap(), "3\n".repeat(4));
    assert_eq!(fs::read_to_string(writable).unwrap(), "4\n".repeat(4));
    assert_eq!(fs::read_dir(world.path("data/tmp")).unwrap().count(), 0);
}

#[tokio::test]
async fn the_environment_is_empty_but_for_the_allow_list() {
    let Some(mut world) = World::inherited() else {
        let world = World::new();
        world.file("operator/.npmrc", &format!("registry=http://me:{SECRET}@127.0.0.1:1/\n"));
        let ambient = ["ANTHROPIC_API_KEY", "DATABASE_URL", "BELLOWS_ADMIN_TOKEN", "SSH_AUTH_SOCK"];
        let mut again = world.again();
        return assert_passes(
            again
                .envs(ambient.map(|name| (name, SECRET)))
                .envs([("GRANTED", "yes"), ("TZ", "UTC")]),
        );
    };
    world.grants.env = vec!["GRANTED".into()];
    for backend in ALL {
        let run = world.run(&world.sandbox(backend).await, "env").await;
        assert!(!run.text().contains(SECRET), "{run:#?}");
        for line in ["GRANTED=yes", "TZ=UTC", "NPM_CONFIG_REGISTRY=http://127.0.0.1:1/"] {
            assert!(run.stdout.contains(&line.into()), "{line}: {run:#?}");
        }
    }
    world.grants.env.push("BELLOWS_ADMIN_TOKEN".into());
    let refusal = Sandbox::start(world.setup(Choice::None)).await.err().unwrap();
    assert!(refusal.to_string().contains("BELLOWS_ADMIN_TOKEN"));
}

#[tokio::test]
async fn a_link_planted_in_the_checkout_widens_no_later_run() {
    let world = World::new();
    let secret = world.script("elsewhere/secret", &format!("#!/bin/sh\necho {SECRET}"));
    let link = world.checkout().join("link");
    symlink(&secret, &link).unwrap();
    let shebang = world.script("data/slice/checkout/tool", &format!("#!{}", secret.display()));
    for backend in CONFINED {
        let sandbox = world.sandbox(backend).await;
        let mut as_argument = world.shell("cat $0");
        as_argument.args.push(link.display().to_string());
        let access = Access { read: vec![link.clone()], ..world.access() };
        let run = finish(sandbox.spawn(as_argument, access, LIMITS).await.unwrap()).await;
        assert!(run.stdout.is_empty() && !run.stderr.is_empty(), "{backend:?}: {run:?}");
        for program in [&link, &shebang] {
            let command = bellows_sandbox::Command { program: program.clone(), ..world.shell("") };
            assert!(sandbox.spawn(command, world.access(), LIMITS).await.is_err(), "{backend:?}");
        }
    }
}

/// Serves `name` on `port`, and once `go` exists prints what it finds there.
fn dev_server(name: &str, port: u16) -> String {
    format!(
        "node -e \"require('http').createServer((_, r) => r.end('{name}'))
           .listen({port}, '127.0.0.1', () => console.log('up'))\" &
         until [ -e go ]; do sleep 0.05; done; curl -s 127.0.0.1:{port}"
    )
}

#[tokio::test]
async fn under_bubblewrap_two_slices_serve_on_one_port() {
    let world = World::new();
    let sandbox = world.sandbox(Backend::Bubblewrap).await;
    let mut runs = Vec::new();
    for name in ["first", "second"] {
        let access = Access { ports: Ports::Any, ..world.access() };
        let mut run =
            sandbox.spawn(world.shell(&dev_server(name, 4300)), access, LIMITS).await.unwrap();
        expect_line(&mut run, "up").await;
        runs.push((name, run));
    }
    world.file("data/slice/checkout/go", "");
    for (name, run) in runs {
        assert_eq!(finish(run).await.text(), name);
    }
}

#[tokio::test]
async fn under_landlock_servers_take_turns_and_no_neighbour_reaches_them() {
    // Below the ephemeral range, as a dev server's port is.
    let port = (14300..).find(|&port| TcpListener::bind(("127.0.0.1", port)).is_ok()).unwrap();
    for backend in [Backend::Landlock, Backend::LandlockAbi4] {
        let world = World::new();
        let sandbox = world.sandbox(backend).await;
        let serving = || Access { ports: Ports::Any, ..world.access() };
        let script =
            format!("until [ -e up ]; do sleep 0.05; done; curl -s 127.0.0.1:{port}; echo $?");
        let neighbour = world.start(&sandbox, &script).await;
        let mut first = sandbox
            .spawn(world.shell(&dev_server("first", port)), serving(), LIMITS)
            .await
            .unwrap();
        expect_line(&mut first, "up").await;

        world.file("data/slice/checkout/up", "");
        assert_eq!(finish(neighbour).await.text(), "7", "curl's code for a failed connection");
        assert!(sandbox.prepare(serving()).now_or_never().is_none());
        world.file("data/slice/checkout/go", "");
        assert_eq!(finish(first).await.text(), "first");
        sandbox.prepare(serving()).await.unwrap();
    }
}

#[tokio::test]
async fn a_broken_bubblewrap_gives_way_to_landlock_and_never_to_no_sandbox() {
    let Some(world) = World::inherited() else {
        let world = World::new();
        let restricted =
            "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1";
        world.script("operator/.cargo/bin/bwrap", restricted);
        return assert_passes(&mut world.again());
    };
    let fallback = Sandbox::start(world.setup(Choice::Auto)).await.unwrap();
    assert!(fallback.in_force().to_string().starts_with("Landlock"));
    let refusal =
        Sandbox::start_with_landlock_up_to(3, world.setup(Choice::Auto)).await.err().unwrap();
    for part in ["setting up uid map", "apt install bubblewrap"] {
        assert!(refusal.to_string().contains(part), "{refusal}");
    }
}

#[tokio::test]
async fn the_canary_notices_a_readable_outside() {
    let world = World::new();
    let canary = world.file("elsewhere/canary", "");
    let setup = world.setup(Choice::None);
    let mut helper = std::process::Command::new(setup.helper);
    let trial = helper.arg("--sandbox-canary").env("CANARY", canary).current_dir(world.checkout());
    assert!(!trial.output().unwrap().status.success());
}
