//! The ways out: the proxy, the model relay and forwarded ports.

use std::os::unix::net::SocketAddr;

use bellows_sandbox::{Access, ModelAccess, Process, SERVICE_PORT, Sandbox};

use crate::server::{self, read_until, reply};
use crate::world::{ALL, Backend, CONFINED, LIMITS, World, assert_passes, finish};

const KEY: &str = "real-key";
/// Loopback is otherwise the run's own, and not sent to the proxy.
const PROXIED: &str = "curl -s --noproxy ''";

#[tokio::test]
async fn the_hosts_loopback_is_refused_however_it_is_spelled_and_the_log_says_so() {
    let world = World::new();
    let port = server::saying("reached");
    let script = format!(
        "for host in 127.0.0.1 localhost 2130706433 '[::ffff:127.0.0.1]'; do
           {PROXIED} -g -o /dev/null -w '%{{http_code}} ' http://$host:{port}/
           {PROXIED} -g -p -w '%{{http_connect}} ' http://$host:{port}/
         done; true"
    );
    for backend in ALL {
        let run = world.run(&world.sandbox(backend).await, &script).await;
        assert_eq!(run.text(), "403 ".repeat(8));
        let refusal =
            format!("the gateway refused 127.0.0.1:{port}: 127.0.0.1 is not a public address");
        assert_eq!(
            run.notices.iter().filter(|text| text.starts_with(&refusal)).count(),
            1,
            "{run:#?}"
        );
    }
}

#[tokio::test]
async fn a_named_private_host_is_reached_directly_and_through_the_proxy() {
    let mut world = World::new();
    let (named, other) = (server::saying("named "), server::saying("other "));
    world.grants.private_hosts = vec![format!("localhost:{named}").parse().unwrap()];
    world.grants.allow_hosts = Some(Vec::new());
    let script = format!(
        "for port in {named} {other}; do
           curl -s localhost:$port; {PROXIED} -f localhost:$port; {PROXIED} -p localhost:$port
         done; true"
    );
    for backend in CONFINED {
        let run = world.run(&world.sandbox(backend).await, &script).await;
        assert_eq!(run.text(), "named ".repeat(3), "{backend:?}");
        assert_eq!(
            run.notices,
            [format!("the gateway refused localhost:{other}: it is not in `access.allow_hosts`")]
        );
    }
}

#[tokio::test]
async fn the_operators_proxy_is_used_and_its_password_stays_outside() {
    let Some(mut world) = World::inherited() else {
        let proxy = server::on_loopback(|head, client| {
            if head.starts_with("CONNECT") {
                client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
                read_until(client, "\r\n\r\n");
            }
            let signed_in = head.contains("proxy-authorization: Basic bWU6aHVudGVyMg==");
            reply(client, &format!("{} {signed_in}\n", head.lines().next().unwrap()));
        });
        let proxy = format!("http://me:hunter2@127.0.0.1:{proxy}");
        return assert_passes(
            World::new().again().envs([("HTTP_PROXY", &proxy), ("HTTPS_PROXY", &proxy)]),
        );
    };
    let host = format!("127.0.0.1:{}", server::saying("direct"));
    world.grants.private_hosts = vec![host.parse().unwrap()];
    let script = format!("{PROXIED} {host}/a; {PROXIED} -p {host}/b; ! env | grep hunter2");
    let run = world.run(&world.sandbox(Backend::Bubblewrap).await, &script).await;
    assert_eq!(
        run.text(),
        format!("GET http://{host}/a HTTP/1.1 true\nCONNECT {host} HTTP/1.1 true")
    );
}

#[tokio::test]
async fn a_service_socket_appears_on_a_port_known_beforehand() {
    let world = World::new();
    let socket = world.path("data/postgres.sock");
    server::on_unix_socket(SocketAddr::from_pathname(&socket), "database");
    for backend in ALL {
        let mut access = Access { service: Some(socket.clone()), ..world.access() };
        access.env.insert("URL".into(), format!("127.0.0.1:{SERVICE_PORT}"));
        let sandbox = world.sandbox(backend).await;
        let run = sandbox.spawn(world.shell("curl -s $URL"), access, LIMITS).await.unwrap();
        assert_eq!(finish(run).await.text(), "database", "{backend:?}");
    }
}

/// Runs `script` with `$MODEL` and `$PLACEHOLDER`, and gives the latter too.
async fn with_model(
    world: &World,
    sandbox: &Sandbox,
    upstream: u16,
    script: &str,
) -> (Process, String) {
    let upstream = format!("http://127.0.0.1:{upstream}/v1/").parse().unwrap();
    let model = Some(ModelAccess { upstream, credential: Some(KEY.into()) });
    let mut prepared = sandbox.prepare(Access { model, ..world.access() }).await.unwrap();
    let placeholder = prepared.placeholder().to_owned();
    prepared.set_env("MODEL", prepared.model_url().unwrap().to_owned());
    prepared.set_env("PLACEHOLDER", &placeholder);
    (prepared.spawn(world.shell(script), LIMITS).await.unwrap(), placeholder)
}

#[tokio::test]
async fn the_real_key_goes_to_the_model_alone_and_for_this_run_alone() {
    let mut world = World::new();
    let (model, elsewhere) = (server::echoing(), server::echoing());
    world.grants.private_hosts = vec![format!("127.0.0.1:{elsewhere}").parse().unwrap()];
    for backend in ALL {
        let sandbox = world.sandbox(backend).await;
        let script = r#"curl -s -H "x-api-key: $PLACEHOLDER" "$MODEL/messages?beta=true"
                        curl -s -H "Authorization: Bearer $PLACEHOLDER" $MODEL/responses"#;
        let (run, earlier) = with_model(&world, &sandbox, model, script).await;
        let seen = finish(run).await.text();
        let host = format!("host: 127.0.0.1:{model}");
        for line in [
            "GET /v1/messages?beta=true ",
            "x-api-key: real-key",
            "authorization: Bearer real-key",
            &host,
        ] {
            assert!(seen.contains(line), "{line}: {seen}");
        }

        let script = format!(
            r#"env; curl -s -H "x-api-key: {earlier}" $MODEL/messages
               ask() {{ curl -s -H "x-api-key: $PLACEHOLDER" "$@"; }}
               ask --noproxy '' 127.0.0.1:{elsewhere}/v1/elsewhere
               ask --path-as-is $MODEL/../admin; ask --path-as-is $MODEL/%2e%2e/admin
               ask ${{MODEL}}beta; ask -X TRACE $MODEL/messages"#
        );
        let run = finish(with_model(&world, &sandbox, model, &script).await.0).await;
        assert!(run.text().contains("GET /v1/elsewhere") && !run.text().contains(KEY), "{run:#?}");
        assert_eq!(run.notices.len(), 4, "{run:#?}");
    }
}

#[tokio::test]
async fn a_redirect_is_not_followed_and_a_websocket_is_declined() {
    let world = World::new();
    let elsewhere = server::echoing();
    let model = server::on_loopback(move |_, client| {
        let location = format!("location: http://127.0.0.1:{elsewhere}/");
        write!(client, "HTTP/1.1 307 Moved\r\n{location}\r\nconnection: close\r\n\r\n").unwrap();
    });
    let script = "curl -s -w '%{http_code} ' $MODEL/responses
        curl -s -w '%{http_code}' -H 'Connection: Upgrade' -H 'Upgrade: websocket' $MODEL/responses";
    let sandbox = world.sandbox(Backend::Bubblewrap).await;
    assert_eq!(finish(with_model(&world, &sandbox, model, script).await.0).await.text(), "307 426");
}

#[tokio::test]
async fn model_traffic_streams_both_ways() {
    let world = World::new();
    // Each side waits for the other's first part, so any buffering would be a deadlock.
    let model = server::on_loopback(|_, client| {
        read_until(client, "ping\n");
        client.write_all(b"HTTP/1.1 200 OK\r\nconnection: close\r\n\r\npong\n").unwrap();
        read_until(client, "0\r\n\r\n");
        client.write_all(b"done\n").unwrap();
    });
    let script = r#"node -e "const request = require('http').request('$MODEL', { method: 'POST' }, reply => {
        reply.once('data', () => request.end()).pipe(process.stdout) }); request.write('ping\n')""#;
    let sandbox = world.sandbox(Backend::Bubblewrap).await;
    assert_eq!(
        finish(with_model(&world, &sandbox, model, script).await.0).await.text(),
        "pong\ndone"
    );
}
