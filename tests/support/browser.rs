//! Headless Chromium, driven through WebDriver. It needs the packages that `scripts/test` installs.

use std::process::Stdio;
use std::sync::LazyLock;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout, Command};

use super::{PATIENCE, Shop, in_sources, scratch_folder};

/// WebDriver's name for a reference to an element.
const ELEMENT: &str = "element-6066-11e4-a52e-4f735466cecf";

static AXE: LazyLock<String> = LazyLock::new(|| {
    let installed =
        std::process::Command::new(in_sources("scripts/install-browser-tools")).status();
    assert!(installed.unwrap().success());
    std::fs::read_to_string(in_sources(".tools/browser/node_modules/axe-core/axe.min.js")).unwrap()
});

pub struct Browser {
    http: reqwest::Client,
    session: String,
    driver: Child,
    _output: Lines<BufReader<ChildStdout>>,
    _profile: tempfile::TempDir,
}

impl Browser {
    pub async fn start(shop: &Shop) -> Self {
        let profile = scratch_folder();
        let mut driver = Command::new("chromedriver");
        driver.arg("--port=0").env("TZ", "Asia/Tokyo").env("HOME", profile.path());
        driver.process_group(0).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut driver = driver.spawn().expect("install chromium and chromium-driver");
        let mut output = BufReader::new(driver.stdout.take().unwrap()).lines();
        let port = loop {
            let line = output.next_line().await.unwrap().expect("chromedriver did not start");
            if let Some((_, port)) = line.split_once("started successfully on port ") {
                break port.trim_end_matches('.').to_owned();
            }
        };
        let session = format!("http://127.0.0.1:{port}/session");
        let user_data = format!("--user-data-dir={}", profile.path().join("profile").display());
        let mut args = vec![
            "--disable-gpu",
            "--disable-dev-shm-usage",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            "--window-size=1280,900",
            &user_data,
        ];
        // Chromium's own sandbox does not start as root.
        args.extend(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        let binary = which::which("chromium-headless-shell").expect("install its Debian package");
        let mut browser =
            Self { http: shop.http(), session, driver, _output: output, _profile: profile };
        let wanted = json!({ "alwaysMatch": {
            "browserName": "chrome-headless-shell",
            "goog:chromeOptions": { "binary": binary, "args": args },
        } });
        let started = browser.call("", json!({ "capabilities": wanted })).await.unwrap();
        browser.session += &format!("/{}", started["sessionId"].as_str().unwrap());
        browser
    }

    async fn call(&self, path: &str, body: Value) -> Result<Value, Value> {
        let request = self.http.post(format!("{}{path}", self.session)).json(&body);
        let reply = request.send().await.unwrap();
        let is_done = reply.status().is_success();
        let value = reply.json::<Value>().await.unwrap()["value"].take();
        if is_done { Ok(value) } else { Err(value) }
    }

    async fn try_run(&self, script: &str) -> Result<Value, Value> {
        self.call("/execute/sync", json!({ "script": script, "args": [] })).await
    }

    pub async fn run(&self, script: &str) -> Value {
        self.try_run(script).await.unwrap()
    }

    pub async fn visit(&self, url: &str) {
        self.call("/url", json!({ "url": url })).await.unwrap();
    }

    pub async fn devtools(&self, command: &str, params: Value) {
        self.call("/goog/cdp/execute", json!({ "cmd": command, "params": params })).await.unwrap();
    }

    /// Asks again and again, since a page may be replaced while a script waits in it.
    async fn until(&self, expression: &str) -> Value {
        let script = format!("return {expression}");
        let found = async {
            let mut rounds = tokio::time::interval(Duration::from_millis(50));
            loop {
                rounds.tick().await;
                match self.try_run(&script).await {
                    Ok(Value::Null | Value::Bool(false)) | Err(_) => {}
                    Ok(value) => return value,
                }
            }
        };
        match tokio::time::timeout(PATIENCE, found).await {
            Ok(value) => value,
            Err(_) => panic!(
                "never true: {expression}\n{}",
                self.run("return document.body.innerText").await
            ),
        }
    }

    /// The first of these elements that holds the words, once there is one.
    pub async fn see(&self, selector: &str, words: &str) -> String {
        let (selector, words) = (json!(selector), json!(words));
        let find = format!(
            "[...document.querySelectorAll({selector})].find((it) => it.textContent.includes({words}))"
        );
        self.until(&find).await[ELEMENT].as_str().unwrap().to_owned()
    }

    pub async fn click(&self, selector: &str, words: &str) {
        let element = self.see(selector, words).await;
        self.call(&format!("/element/{element}/click"), json!({})).await.unwrap();
    }

    pub async fn type_into(&self, selector: &str, text: &str) {
        let element = self.see(selector, "").await;
        self.call(&format!("/element/{element}/value"), json!({ "text": text })).await.unwrap();
    }

    /// axe-core finds nothing serious in light or dark, and a phone need not scroll sideways.
    pub async fn assert_usable(&self) {
        let audit = "return axe.run({ resultTypes: ['violations'] }).then((found) => found.violations
            .filter((it) => ['serious', 'critical'].includes(it.impact))
            .flatMap((it) => it.nodes.map((node) => `${it.id}: ${node.html} ${node.failureSummary}`)))";
        let page = self.run("return location.pathname").await;
        self.run(&AXE).await;
        for (scheme, width) in [("dark", 360), ("light", 1280)] {
            let scheme = json!([{ "name": "prefers-color-scheme", "value": scheme }]);
            self.devtools("Emulation.setEmulatedMedia", json!({ "features": scheme })).await;
            let screen =
                json!({ "width": width, "height": 900, "deviceScaleFactor": 1, "mobile": false });
            self.devtools("Emulation.setDeviceMetricsOverride", screen).await;
            assert_eq!(self.run(audit).await, json!([]), "{page} at {width} px");
            let fits = self.run("return document.documentElement.scrollWidth <= innerWidth").await;
            assert_eq!(fits, true, "{page} is wider than {width} px");
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        if let Some(group) = self.driver.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)) {
            let _ = kill_process_group(group, Signal::KILL);
        }
    }
}
