//! A program starts from wherever it was installed, with no setting.

use std::assert_matches;
use std::fs;
use std::os::fd::AsRawFd;
use std::os::unix::fs::symlink;

use bellows_sandbox::{Command, SpawnError};

use crate::world::{ALL, CONFINED, LIMITS, World, assert_passes, finish};

#[tokio::test]
async fn a_program_that_cannot_start_is_an_error_that_names_it() {
    let world = World::new();
    let broken = world.script("tools/broken", "#!/no/such/interpreter");
    for backend in ALL {
        let sandbox = world.sandbox(backend).await;
        let start = async |program| {
            let command = Command { program, ..world.shell("") };
            sandbox.spawn(command, world.access(), LIMITS).await.err().unwrap()
        };
        let missing = start("no-such-agent".into()).await;
        assert_matches!(&missing, SpawnError::NotFound(name) if name.ends_with("no-such-agent"));
        let error = start(broken.clone()).await.to_string();
        assert!(error.contains("tools/broken") && error.contains("No such file"), "{error}");
    }
}

#[tokio::test]
async fn an_npm_package_and_a_script_among_the_arguments_are_readable_and_no_more() {
    let world = World::new();
    world.file("opt/repository/.env", "secret");
    let script = world.file("opt/repository/agent.sh", "echo script; cat ${0%/*}/.env; true");
    world.file("opt/repository/node_modules/native/index.js", "console.log('package')");
    let cli = "#!/usr/bin/env node\nrequire('native')";
    world.script("opt/repository/node_modules/@vendor/cli/bin/cli.js", cli);
    let link = world.path("opt/repository/node_modules/.bin/cli");
    fs::create_dir(link.parent().unwrap()).unwrap();
    symlink("../@vendor/cli/bin/cli.js", &link).unwrap();

    for backend in CONFINED {
        let sandbox = world.sandbox(backend).await;
        let by_link = Command { program: link.clone(), ..world.shell("") };
        let by_argument = Command { args: vec![script.display().to_string()], ..world.shell("") };
        for (command, expected) in [(by_link, "package"), (by_argument, "script")] {
            let run = finish(sandbox.spawn(command, world.access(), LIMITS).await.unwrap()).await;
            assert_eq!(run.text(), expected, "{backend:?}");
        }
    }
}

#[tokio::test]
async fn toolchains_in_the_operators_home_work() {
    let Some(world) = World::inherited() else {
        let world = World::new();
        world.script("operator/.cargo/bin/proxy", "#!/bin/sh\ncat $RUSTUP_HOME/toolchain");
        world.file("operator/.rustup/toolchain", "managed\n");
        let venv = "operator/.local/share/pipx/venvs/tool";
        world.file(&format!("{venv}/lib/module"), "linked\n");
        let tool = "#!/bin/sh\ncat $(dirname $(readlink -f $0))/../lib/module";
        let tool = world.script(&format!("{venv}/bin/tool"), tool);
        symlink(tool, world.path("operator/.cargo/bin/tool")).unwrap();
        return assert_passes(&mut world.again());
    };
    for backend in CONFINED {
        let run = world.run(&world.sandbox(backend).await, "proxy && tool").await;
        assert_eq!(run.text(), "managed\nlinked", "{backend:?}");
    }
}

#[tokio::test]
async fn an_argument_that_names_a_descriptor_does_not_open_bellows_own() {
    let world = World::new();
    let path = world.file("elsewhere/log", "secret");
    let log = fs::File::open(&path).unwrap();
    for backend in CONFINED {
        let mut command = world.shell(&format!("! cat {}", path.display()));
        command.args.push(format!("/dev/fd/{}", log.as_raw_fd()));
        let run = world.sandbox(backend).await.spawn(command, world.access(), LIMITS).await;
        assert_eq!(finish(run.unwrap()).await.text(), "", "{backend:?}");
    }
}
