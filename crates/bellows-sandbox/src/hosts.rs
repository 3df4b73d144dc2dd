//! Which addresses a run may reach through the gateway. No I/O.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::str::FromStr;

use ipnet::IpNet;
use serde::{Deserialize, Serialize};
use url::Host;

/// `example.com`, `*.example.com`, `10.0.0.5` or `10.0.0.0/8`. All but a range may end in `:PORT`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub struct HostPattern {
    text: String,
    hosts: Hosts,
    port: Option<u16>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Hosts {
    Name(String),
    /// Names that end in this suffix, which starts with a dot.
    Below(String),
    Range(IpNet),
}

#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not a host: write a name, `*.name`, an address or a range, such as `db:5432`")]
pub struct BadHost(String);

impl FromStr for HostPattern {
    type Err = BadHost;

    fn from_str(text: &str) -> Result<Self, BadHost> {
        let (hosts, port) = parse(text).ok_or_else(|| BadHost(text.to_owned()))?;
        Ok(Self { text: text.to_owned(), hosts, port })
    }
}

fn parse(text: &str) -> Option<(Hosts, Option<u16>)> {
    if let Ok(range) = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from)) {
        return Some((Hosts::Range(range), None));
    }
    let (host, port) = match text.rsplit_once(':') {
        Some((host, port)) if !text.ends_with(']') => (host, Some(port.parse().ok()?)),
        _ => (text, None),
    };
    let parent = host.strip_prefix("*.");
    let hosts = match (Host::parse(parent.unwrap_or(host)).ok()?, parent) {
        (Host::Domain(name), _) if name.contains('*') => return None,
        (Host::Domain(name), Some(_)) => Hosts::Below(format!(".{}", unrooted(&name))),
        (Host::Domain(name), None) => Hosts::Name(unrooted(&name).to_owned()),
        (Host::Ipv4(address), None) => Hosts::Range(IpAddr::from(address).into()),
        (Host::Ipv6(address), None) => Hosts::Range(IpAddr::from(address).into()),
        _ => return None,
    };
    Some((hosts, port))
}

fn unrooted(name: &str) -> &str {
    name.trim_suffix('.')
}

impl TryFrom<String> for HostPattern {
    type Error = BadHost;

    fn try_from(text: String) -> Result<Self, BadHost> {
        text.parse()
    }
}

impl From<HostPattern> for String {
    fn from(pattern: HostPattern) -> Self {
        pattern.text
    }
}

impl HostPattern {
    fn matches(&self, target: &Target, address: Option<IpAddr>) -> bool {
        let host_matches = match (&self.hosts, &target.host) {
            (Hosts::Range(range), _) => address.is_some_and(|address| range.contains(&address)),
            (Hosts::Name(name), Host::Domain(asked)) => unrooted(asked) == name,
            (Hosts::Below(suffix), Host::Domain(asked)) => unrooted(asked).ends_with(suffix),
            _ => false,
        };
        host_matches && self.port.is_none_or(|port| port == target.port)
    }

    /// Where this names one port on the host's loopback, which runs get on their own.
    pub(crate) fn on_loopback(&self) -> Option<Target> {
        let host = match &self.hosts {
            Hosts::Name(name) if name == "localhost" => Host::Domain(name.clone()),
            Hosts::Range(range) if range.addr() == Ipv4Addr::LOCALHOST => {
                Host::Ipv4(Ipv4Addr::LOCALHOST)
            }
            _ => return None,
        };
        Some(Target { host, port: self.port? })
    }
}

/// What a run asked to reach.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Target {
    pub host: Host,
    pub port: u16,
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.host, self.port)
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Refusal {
    #[error("{0} is not a public address; name it in `access.private_hosts` to allow it")]
    Private(IpAddr),
    #[error("it is not in `access.allow_hosts`")]
    NotListed,
}

#[derive(Debug, Default)]
pub(crate) struct HostRules {
    pub allowed: Option<Vec<HostPattern>>,
    pub private: Vec<HostPattern>,
}

impl HostRules {
    /// Whether `target` may be reached at `address`, which is `None` where only the operator's
    /// proxy can resolve the name.
    pub fn judge(&self, target: &Target, address: Option<IpAddr>) -> Result<(), Refusal> {
        let address = address.map(|address| address.to_canonical());
        let among = |patterns: &[HostPattern]| patterns.iter().any(|p| p.matches(target, address));
        match address {
            _ if among(&self.private) => Ok(()),
            Some(address) if !is_public(address) => Err(Refusal::Private(address)),
            _ if self.allowed.as_deref().is_none_or(among) => Ok(()),
            _ => Err(Refusal::NotListed),
        }
    }

    /// Whether some address could make `target` acceptable. Where none can, the name is not even
    /// looked up, since a lookup carries data out.
    pub fn worth_resolving(&self, target: &Target) -> bool {
        let mut patterns = self.allowed.iter().flatten().chain(&self.private);
        self.judge(target, None).is_ok()
            || !matches!(target.host, Host::Domain(_))
            || patterns.any(|p| {
                matches!(p.hosts, Hosts::Range(_)) && p.port.is_none_or(|port| port == target.port)
            })
    }
}

fn is_public(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => is_public_v6(address),
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    let special = matches!(
        address.octets(),
        [0, ..] // "this network", which Linux routes to loopback
            | [100, 64..=127, ..] // carrier-grade NAT, and many VPNs
            | [192, 0, 0, _] // protocol assignments
            | [168, 63, 129, 16] // Azure's host agent
            | [224..=255, ..] // multicast, reserved and broadcast
    );
    !(special || address.is_loopback() || address.is_private() || address.is_link_local())
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    let embedded = |high: u16, low: u16| Ipv4Addr::from(u32::from(high) << 16 | u32::from(low));
    match address.segments() {
        // NAT64 and 6to4 lead to the IPv4 address that they carry.
        [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
            is_public_v4(embedded(high, low))
        }
        [0x2001, 0, ..] => false, // Teredo
        [first, ..] => (0x2000..0x4000).contains(&first),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn patterns(texts: &[&str]) -> Vec<HostPattern> {
        texts.iter().map(|text| text.parse().unwrap()).collect()
    }

    fn target(host: &str, port: u16) -> Target {
        Target { host: Host::parse(host).unwrap(), port }
    }

    fn allows(rules: &HostRules, host: &str, port: u16, address: &str) -> bool {
        rules.judge(&target(host, port), Some(address.parse().unwrap())).is_ok()
    }

    #[test]
    fn by_default_the_resolved_address_decides_whatever_the_name() {
        let rules = HostRules::default();
        let private = "127.0.0.1 127.9.9.9 0.0.0.0 10.1.2.3 172.16.0.1 172.31.255.255 192.168.1.1 \
            169.254.169.254 100.64.0.1 192.0.0.192 168.63.129.16 224.0.0.1 255.255.255.255 :: ::1 \
            fe80::1 fd00::1 ff02::1 ::ffff:127.0.0.1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 \
            2002:7f00:1:: 2001:0:1::";
        for address in private.split_whitespace() {
            assert!(!allows(&rules, "innocent.example", 443, address), "{address}");
        }
        let public =
            "192.0.2.1 172.32.0.1 100.128.0.1 2001:db8::1 ::ffff:192.0.2.1 64:ff9b::192.0.2.1";
        for address in public.split_whitespace() {
            assert!(allows(&rules, "innocent.example", 443, address), "{address}");
        }
    }

    #[test]
    fn a_private_host_is_open_only_as_named() {
        let private = patterns(&["DB.internal:5432", "10.1.0.0/16", "[::1]:8080"]);
        let rules = HostRules { allowed: Some(Vec::new()), private };
        assert!(allows(&rules, "db.internal.", 5432, "10.9.0.1"));
        assert!(!allows(&rules, "db.internal", 22, "10.9.0.1"));
        assert!(!allows(&rules, "other.internal", 5432, "10.9.0.1"));
        assert!(allows(&rules, "any.internal", 22, "10.1.2.3"));
        assert!(allows(&rules, "[::1]", 8080, "::1"));
        assert!(!allows(&rules, "[::1]", 8081, "::1"));
    }

    #[test]
    fn the_allow_list_narrows_public_hosts_and_opens_no_private_one() {
        let allowed = Some(patterns(&["one.example", "*.two.example"]));
        let rules = HostRules { allowed, private: Vec::new() };
        for host in ["one.example", "ONE.example.", "a.b.two.example"] {
            assert!(allows(&rules, host, 443, "192.0.2.1"), "{host}");
            assert!(!allows(&rules, host, 443, "127.0.0.1"), "{host}");
            assert!(rules.worth_resolving(&target(host, 443)), "{host}");
        }
        for host in ["a.one.example", "two.example", "nottwo.example", "one.example.evil.test"] {
            assert!(!allows(&rules, host, 443, "192.0.2.1"), "{host}");
            assert!(!rules.worth_resolving(&target(host, 443)), "{host}");
        }
    }

    #[test]
    fn a_malformed_host_is_an_error_that_quotes_it() {
        for text in
            ["", "*", "a.*.b", "https://a.example", "a:http", "a:99999", "10.0.0.0/33", "a b"]
        {
            let error = text.parse::<HostPattern>().unwrap_err();
            assert!(error.to_string().starts_with(&format!("`{text}` is not a host")));
        }
    }
}
