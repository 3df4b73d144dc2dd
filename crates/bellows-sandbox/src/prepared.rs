//! A run between getting its turn and starting its program.

use std::fs;
use std::path::{self, Path, PathBuf};

use crate::backend::Confinement;
use crate::environment::{self, Environment};
use crate::gateway::Gateway;
use crate::layout::{Layout, Mode};
use crate::login::Loan;
use crate::process::Process;
use crate::protocol::{Plan, Restriction};
use crate::run::{Access, Command, Limits, Ports, SpawnError};
use crate::sandbox::Sandbox;
use crate::scratch::{Temp, Turn};
use crate::{toolchains, watch};

pub struct Prepared {
    sandbox: Sandbox,
    access: Access,
    gateway: Gateway,
    held: Held,
}

/// In a value of [`Access::env`], stands for the port that leads to [`Access::service`].
pub const SERVICE_PORT: &str = "{service_port}";

/// What a run keeps until its last process is gone.
pub(crate) struct Held {
    _login: Option<Loan>,
    _ports: Option<Turn>,
    temp: Temp,
}

impl Prepared {
    pub(crate) async fn new(sandbox: Sandbox, mut access: Access) -> Result<Self, SpawnError> {
        let (backend, shared) = (&sandbox.backend, &sandbox.shared);
        access.home = fs::create_dir_all(&access.home)
            .and_then(|()| path::absolute(&access.home))
            .map_err(SpawnError::during(format!("make the home {}", access.home.display())))?;

        // Always the login first and the ports second, so that no two runs wait for each other.
        let (mut login, mut ports) = (None, None);
        if let Some(wanted) = &access.login {
            let failed = SpawnError::during(format!("lend the login {}", wanted.file.display()));
            login = Some(Loan::begin(wanted, &access.home).await.map_err(failed)?);
        }
        if access.ports == Ports::Any && backend.takes_turns_at_ports() {
            let turn = Turn::wait_for(&shared.scratch).await;
            ports = Some(turn.map_err(SpawnError::during("wait for the ports"))?);
        }
        let temp =
            Temp::new(&shared.scratch).map_err(SpawnError::during("make a temporary folder"))?;
        let gateway = Gateway::open(shared.network.clone(), &access, backend.has_private_network())
            .map_err(SpawnError::during("open the gateway"))?;
        Ok(Self { sandbox, access, gateway, held: Held { _login: login, _ports: ports, temp } })
    }

    /// The base URL to give the CLI: the upstream's path on the run's loopback, with no trailing slash.
    pub fn model_url(&self) -> Option<&str> {
        self.gateway.model_url.as_deref()
    }

    /// What the CLI gets in place of [`crate::ModelAccess::credential`].
    pub fn placeholder(&self) -> &str {
        &self.gateway.placeholder
    }

    /// Adds a variable, such as one that depends on the values above.
    pub fn set_env(&mut self, name: impl Into<String>, value: impl Into<String>) {
        self.access.env.insert(name.into(), value.into());
    }

    pub async fn spawn(self, command: Command, limits: Limits) -> Result<Process, SpawnError> {
        let Command { program, args, cwd, stdin } = command;
        let cwd = fs::canonicalize(&cwd)
            .map_err(SpawnError::during(format!("work in {}", cwd.display())))?;
        let env = self.environment();
        let search_path = environment::search_path(&env);
        let program = which::which_in(&program, Some(search_path), &cwd)
            .map_err(|_| SpawnError::NotFound(program))?;

        let mut layout = self.layout();
        toolchains::reveal_program(&mut layout, &program, search_path);
        for file in args.iter().map(Path::new).filter(|path| path.is_absolute() && path.is_file()) {
            layout.reveal(file);
        }

        let failed = SpawnError::during(format!("start {}", program.display()));
        let mut plan = Plan { program, args, cwd, env, restriction: Restriction::None };
        let confinement = Confinement {
            layout: &layout,
            temp: self.held.temp.path(),
            ports: self.access.ports,
            gateway: self.gateway.ports(),
        };
        let helper =
            self.sandbox.backend.render(&self.sandbox.shared.helper, confinement, &mut plan);
        watch::start(helper, &plan, stdin, self.gateway, self.held, limits).await.map_err(failed)
    }

    fn environment(&self) -> Environment {
        let mut env = self.sandbox.shared.environment.clone();
        env.extend(environment::through_proxy(self.gateway.proxy_port));
        let temp = self.sandbox.backend.temp_inside(self.held.temp.path());
        env.insert("HOME".into(), self.access.home.display().to_string());
        env.insert("TMPDIR".into(), temp.display().to_string());
        let port = self.gateway.service_port.map(|port| port.to_string());
        env.extend(self.access.env.iter().map(|(name, value)| {
            let filled = port.as_ref().map(|port| value.replace(SERVICE_PORT, port));
            (name.clone(), filled.unwrap_or_else(|| value.clone()))
        }));
        env
    }

    fn layout(&self) -> Layout {
        let Access { write, read, home, .. } = &self.access;
        let shared = &self.sandbox.shared;
        let writable =
            || write.iter().chain([home]).map(PathBuf::as_path).chain([self.held.temp.path()]);

        let mut layout = shared.layout.clone();
        shared.hidden.iter().for_each(|path| layout.set(path, Mode::Hidden));
        // What is read-only for this run may have been written by another.
        writable().chain(read.iter().map(PathBuf::as_path)).for_each(|path| layout.distrust(path));
        read.iter().for_each(|path| layout.set(path, Mode::Read));
        writable().for_each(|path| layout.set(path, Mode::Write));
        layout.reveal(&shared.helper);
        layout
    }
}
