//! What each back end adds to a run of `true`, from the call to the run's end.

use std::assert_matches;
use std::time::Duration;

use bellows_sandbox::{
    Access, Choice, Command, Ending, Grants, Limits, Output, Ports, Sandbox, Setup,
};

use crate::support::{binary, scratch_folder};
use crate::times::Times;

const RUNS: usize = 40;
const LIMITS: Limits = Limits { wall: Duration::from_secs(10), idle: None, output_bytes: 1024 };

pub async fn overhead() {
    let bare = async || assert!(std::process::Command::new("true").status().unwrap().success());
    let bare = Times::of(RUNS, bare).await;
    println!("  bare process: {bare}");
    for (choice, ports) in [
        (Choice::None, Ports::Any),
        (Choice::Bubblewrap, Ports::Any),
        (Choice::Landlock, Ports::Ephemeral),
        (Choice::Landlock, Ports::Any),
    ] {
        match measure(choice, ports).await {
            Ok(times) => {
                let added = times.median().saturating_sub(bare.median());
                println!("  {choice:?}, {ports:?} ports: adds {added:.1?}");
            }
            Err(why) => println!("  {choice:?}: {why}"),
        }
    }
}

async fn measure(choice: Choice, ports: Ports) -> Result<Times, String> {
    let data = scratch_folder();
    let checkout = data.path().join("checkout");
    std::fs::create_dir(&checkout).unwrap();
    let setup = Setup {
        choice,
        grants: Grants::default(),
        helper: binary(),
        scratch: data.path().join("tmp"),
        hidden: vec![data.path().into()],
    };
    let sandbox = Sandbox::start(setup).await.map_err(|why| why.to_string())?;
    let command = Command { program: "true".into(), cwd: checkout.clone(), ..Command::default() };
    let home = data.path().join("home");
    let access = Access { write: vec![checkout], home, ports, ..Access::default() };
    let run = async || {
        let mut run = sandbox.spawn(command.clone(), access.clone(), LIMITS).await.unwrap();
        let output = run.next().await;
        assert_matches!(output, Output::Ended(Ending::Exited(0)));
    };
    Ok(Times::of(RUNS, run).await)
}
