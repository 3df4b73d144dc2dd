//! Who gets in, and what they may then do.

use std::path::Path;

use bellows_sim::github::{CLIENT_ID, CLIENT_SECRET, Permission};
use reqwest::header::{CONTENT_SECURITY_POLICY, COOKIE, LOCATION, SET_COOKIE};
use reqwest::{Method, Response};

use crate::support::{ADMIN_TOKEN, BRIEF, Opening, Shop, assert_has, assert_lacks, in_sources};

const OPEN: [&str; 5] = ["/webhooks/", "/healthz", "/readyz", "/sign-in", "/assets/"];

struct Session<'a> {
    shop: &'a Shop,
    cookie: String,
}

impl<'a> Session<'a> {
    async fn start(shop: &'a Shop, link: &str) -> Self {
        Self::from(shop, &shop.http().get(link).send().await.unwrap())
    }

    fn from(shop: &'a Shop, reply: &Response) -> Self {
        let cookie = reply.headers()[SET_COOKIE].to_str().unwrap();
        assert_has(cookie, &["HttpOnly", "SameSite=Lax", "Max-Age="]);
        Self { shop, cookie: cookie.split(';').next().unwrap().to_owned() }
    }

    async fn get(&self, path: &str) -> Response {
        self.shop.http().get(self.shop.url(path)).header(COOKIE, &self.cookie).send().await.unwrap()
    }

    async fn text(&self, path: &str) -> String {
        self.get(path).await.text().await.unwrap()
    }

    async fn post(&self, path: &str, form: &[(&str, &str)]) -> Response {
        let request = self.shop.http().post(self.shop.url(path)).header(COOKIE, &self.cookie);
        request.form(form).send().await.unwrap()
    }

    async fn csrf(&self) -> String {
        let page = self.text("/").await;
        page.split("name=\"csrf\" value=\"").nth(1).unwrap()[..32].to_owned()
    }
}

/// Every path that the web crate's source gives a router, so that a new route is walked too.
fn routes_in(folder: &Path) -> Vec<String> {
    let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let routes = files.flat_map(|file| {
        if file.is_dir() {
            return routes_in(&file);
        }
        let source: String = std::fs::read_to_string(file).unwrap().split_whitespace().collect();
        let rests = [".route(\"", ".get(\"", ".post(\"", ".finish(\""]
            .into_iter()
            .flat_map(|call| source.split(call).skip(1));
        let literals = rests.filter_map(|rest| rest.split('"').next());
        literals.filter(|path| path.starts_with('/')).map(String::from).collect()
    });
    routes.collect()
}

#[tokio::test]
async fn every_route_is_closed_but_webhooks_health_checks_sign_in_and_assets() {
    let shop = Shop::open().await;
    let mut routes = routes_in(&in_sources("crates/bellows-web/src"));
    let document = shop.api("/api/openapi.json").await;
    for path in document["paths"].as_object().unwrap().keys() {
        assert!(routes.contains(path), "{path} was not found in the source");
    }
    routes.retain(|path| !OPEN.iter().any(|open| path.starts_with(open)));
    assert!(routes.len() > 30, "{routes:?}");
    routes.extend(["/nowhere", "/api/nowhere", "/assets/nowhere"].map(String::from));

    let (http, id) = (shop.http(), uuid::Uuid::nil().to_string());
    let cookie = Session::start(&shop, &shop.sign_in_link().await).await.cookie + "0";
    for route in routes {
        let url = shop.url(&route.replace("{id}", &id).replace("{name}", &id));
        for method in [Method::GET, Method::HEAD, Method::POST, Method::DELETE] {
            let request = || http.request(method.clone(), &url);
            for request in
                [request(), request().bearer_auth("no"), request().header(COOKIE, &cookie)]
            {
                assert_eq!(request.send().await.unwrap().status(), 401, "{method} {route}");
            }
        }
    }
    for open in ["/healthz", "/readyz", "/sign-in", "/assets/style.css"] {
        assert_eq!(http.get(shop.url(open)).send().await.unwrap().status(), 200, "{open}");
    }
    shop.close().await;
}

#[tokio::test]
async fn a_link_works_once_and_a_session_ends_by_signing_out_or_by_age() {
    let shop = Shop::open().await;
    let (http, once) = (shop.http(), shop.sign_in_link().await);
    http.head(&once).send().await.unwrap();
    let session = Session::start(&shop, &once).await;
    assert_eq!(http.get(&once).send().await.unwrap().status(), 401);
    assert_eq!(session.get("/sign-in?code=used").await.headers()[LOCATION], "/");
    let board = session.get("/").await;
    assert_eq!(board.status(), 200);
    let policy = board.headers()[CONTENT_SECURITY_POLICY].to_str().unwrap();
    assert_has(policy, &["default-src 'none'", "frame-ancestors 'none'"]);
    assert_lacks(policy, &["unsafe"]);

    session.post("/sign-out", &[("csrf", &session.csrf().await)]).await;
    assert_eq!(session.get("/").await.status(), 401);

    let (session, unused) =
        (Session::start(&shop, &shop.sign_in_link().await).await, shop.sign_in_link().await);
    shop.sql("update passes set expires = now()").await;
    assert_eq!(session.get("/").await.status(), 401);
    assert_eq!(http.get(&unused).send().await.unwrap().status(), 401);
    shop.close().await;
}

#[tokio::test]
async fn the_form_takes_only_the_admin_token_and_leads_only_to_this_site() {
    let shop = Shop::open().await;
    let submit = async |token, then| {
        let form = [("token", token), ("then", then)];
        shop.http().post(shop.url("/sign-in")).form(&form).send().await.unwrap()
    };
    for wrong in ["", "admin"] {
        assert_eq!(submit(wrong, "/").await.status(), 401);
    }
    let kept = submit(ADMIN_TOKEN, "/scorecard?days=7").await;
    assert_eq!(kept.headers()[LOCATION], "/scorecard?days=7");
    for elsewhere in ["https://x.test", "//x.test", "/\\x.test", "/\t/x.test", "/\n", ""] {
        assert_eq!(submit(ADMIN_TOKEN, elsewhere).await.headers()[LOCATION], "/", "{elsewhere:?}");
    }
    shop.close().await;
}

#[tokio::test]
async fn a_cookie_changes_nothing_without_its_own_pages_csrf_value() {
    let shop = Shop::open().await;
    let session = Session::start(&shop, &shop.sign_in_link().await).await;
    let others = Session::start(&shop, &shop.sign_in_link().await).await.csrf().await;
    for path in ["/pause", "/api/pause"] {
        assert_eq!(session.post(path, &[]).await.status(), 403);
        assert_eq!(session.post(path, &[("csrf", &others)]).await.status(), 403);
    }
    assert!(shop.api("/api/overview").await["paused"].is_null());

    let own = session.csrf().await;
    assert_eq!(session.post("/api/sign-in-links", &[("csrf", &own)]).await.status(), 403);
    assert_eq!(session.post("/pause", &[("csrf", &own)]).await.status(), 303);
    assert_eq!(shop.api("/api/overview").await["paused"]["by"], "admin");
    shop.close().await;
}

/// A browser that has been to GitHub as this person, and the path to which GitHub sent it back.
async fn back_from_github<'a>(shop: &'a Shop, login: &str) -> (Session<'a>, String) {
    shop.github.sign_in_as(login);
    let get = async |url: &str| shop.http().get(url).send().await.unwrap();
    let leaving = get(&shop.url("/sign-in/github?then=%2Fscorecard")).await;
    let returning = get(leaving.headers()[LOCATION].to_str().unwrap()).await;
    let back = returning.headers()[LOCATION].to_str().unwrap().strip_prefix(&shop.url(""));
    (Session::from(shop, &leaving), back.unwrap().to_owned())
}

async fn with_github<'a>(shop: &'a Shop, login: &str) -> Session<'a> {
    let (browser, back) = back_from_github(shop, login).await;
    let reply = browser.get(&back).await;
    assert_eq!(reply.headers()[LOCATION], "/scorecard");
    Session::from(shop, &reply)
}

fn with_github_sign_in() -> Opening {
    (Shop::with().github_app())
        .env("BELLOWS_GITHUB_CLIENT_ID", CLIENT_ID)
        .env("BELLOWS_GITHUB_CLIENT_SECRET", CLIENT_SECRET)
}

#[tokio::test]
async fn github_admits_only_a_reader_in_the_browser_that_set_out_and_only_while_they_can_read() {
    let shop = with_github_sign_in().open().await;
    let door = shop.http().get(shop.url("/scorecard")).send().await.unwrap().text().await.unwrap();
    assert_has(&door, &["Sign in with GitHub", "/sign-in/github?then=%2Fscorecard"]);
    let assert_refused = async |reply: Response, why| {
        assert_eq!((reply.status().as_u16(), reply.headers().get(SET_COOKIE)), (401, None));
        assert_has(&reply.text().await.unwrap(), &[why]);
    };
    let (strangers, back) = back_from_github(&shop, "stranger").await;
    assert_refused(strangers.get(&back).await, "can read none").await;

    shop.repo.set_permission("rita", Permission::Read);
    let (ritas, back) = back_from_github(&shop, "rita").await;
    let no_cookie = Session { shop: &shop, cookie: String::new() };
    for other in [&strangers, &no_cookie] {
        assert_refused(other.get(&back).await, "did not start in this browser").await;
    }
    assert_refused(ritas.get(&back.replace("code=", "error=")).await, "cancelled").await;
    let rita = Session::from(&shop, &ritas.get(&back).await);
    assert_refused(ritas.get(&back).await, "incorrect or expired").await;
    assert_eq!(shop.api("/api/actions").await[0]["by"], "rita");

    let csrf = rita.csrf().await;
    shop.repo.set_permission("rita", Permission::None);
    assert_eq!(rita.post("/pause", &[("csrf", &csrf)]).await.status(), 401);
    shop.repo.set_permission("rita", Permission::Read);
    assert_eq!(rita.get("/").await.status(), 401);
    shop.close().await;
}

#[tokio::test]
async fn someone_from_github_sees_only_what_they_can_read_and_commands_as_in_a_comment() {
    let opening = with_github_sign_in().setting("approvers = [\"wanda\", \"olive\"]");
    let mut shop =
        opening.setting_in("repos", "[[repos]]\nname = \"alderline/site\"").furnish().await;
    let site = shop.github.create_repo("alderline/site", &[("README.md", "# Site\n")]).unwrap();
    for writer in ["wes", "wanda", "olive"] {
        shop.repo.set_permission(writer, Permission::Write);
    }
    site.set_permission("olive", Permission::Write);
    site.set_permission("sam", Permission::Read);
    shop.start_daemon().await;
    let ticket = shop.detail(BRIEF);
    shop.expect_state(&ticket, "Ready to Deploy").await;
    let (page, slice) = (shop.slice_page(&ticket).await, shop.api("/api/slices/ALD-1").await);
    let (id, run) = (slice["id"].as_str().unwrap(), slice["runs"][0]["id"].as_str().unwrap());

    let sam = with_github(&shop, "sam").await;
    let of_run = ["", "/raw", "/prompt"].map(|part| format!("/runs/{run}{part}"));
    for hidden in of_run.into_iter().chain([
        page.clone(),
        format!("{page}/diff"),
        "/api/slices/ALD-1".into(),
        format!("/api/slices/{id}"),
        format!("/api/runs/{run}/log"),
        format!("/events?slice={id}"),
        format!("/events?run={run}"),
    ]) {
        assert_eq!(sam.get(&hidden).await.status(), 404, "{hidden}");
    }
    for list in ["/", "/?repo=alderline/crm", "/api/slices", "/api/scores"] {
        assert_lacks(&sam.text(list).await, &["ALD-1"]);
    }
    assert_has(&sam.text("/scorecard").await, &["Nothing to score yet"]);
    assert_has(&sam.text("/metrics").await, &["slices_started_total 0", "needing_a_person 0"]);

    let approve = async |session: &Session<'_>| {
        let (csrf, gate) = (session.csrf().await, slice["question"]["gate"].as_str().unwrap());
        let form = [("csrf", csrf.as_str()), ("command", "approve"), ("gate", gate)];
        let reply = session.post(&format!("{page}/commands"), &form).await;
        session.text(reply.headers()[LOCATION].to_str().unwrap()).await
    };
    // Wes is no approver, and Wanda loses her permission after she has signed in.
    let (wes, wanda) = (with_github(&shop, "wes").await, with_github(&shop, "wanda").await);
    shop.repo.set_permission("wanda", Permission::Read);
    for refused in [&wes, &wanda] {
        assert_has(&approve(refused).await, &["you do not have permission", "You may look"]);
    }
    assert_eq!(shop.merged_heads(), [""; 0]);
    shop.repo.set_permission("wanda", Permission::Write);
    approve(&wanda).await;
    shop.expect_state(&ticket, "Deployed").await;

    let olive = with_github(&shop, "olive").await;
    for (session, status) in [(&wanda, 403), (&olive, 200)] {
        let csrf = session.csrf().await;
        for change in ["/api/pause", "/api/resume"] {
            assert_eq!(session.post(change, &[("csrf", &csrf)]).await.status(), status, "{change}");
        }
        for list in ["/deliveries", "/api/deliveries", "/activity", "/api/actions"] {
            assert_eq!(session.get(list).await.status(), status, "{list}");
        }
    }
    let replay = wanda.post("/deliveries/any/replay", &[("csrf", &wanda.csrf().await)]).await;
    assert_eq!(replay.status(), 403);
    shop.close().await;
}
