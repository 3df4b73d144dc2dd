//! Applies Landlock to the calling thread.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::{fs, io};

use landlock::{
    ABI, Access, AccessFs, AccessNet, BitFlags, CompatLevel, Compatible, NetPort, Ruleset,
    RulesetAttr, RulesetCreated, RulesetCreatedAttr, RulesetError, Scope, path_beneath_rules,
};

use crate::protocol::LandlockRules;
use crate::run::Ports;

const TCP: BitFlags<AccessNet> = landlock::make_bitflags!(AccessNet::{BindTcp | ConnectTcp});
/// Asks the system to pick a port.
const ANY_FREE_PORT: u16 = 0;

/// The newest ABI that this kernel has, of those that matter here; 0 if it has none of them.
pub fn abi() -> i32 {
    let is_supported = |&abi: &i32| ruleset(abi.into()).is_ok();
    [9, 6, 5, 4].into_iter().find(is_supported).unwrap_or(0)
}

fn ruleset(abi: ABI) -> Result<RulesetCreated, RulesetError> {
    let mut ruleset = Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(abi))?
        .handle_access(TCP)?;
    if abi >= ABI::V6 {
        ruleset = ruleset.scope(Scope::from_all(abi))?;
    }
    ruleset.create()
}

pub fn apply(rules: &LandlockRules) -> io::Result<()> {
    let ports = own_ports(rules.ports)?;
    let taken = listening_ports();
    let own = ports.filter(|port| !taken.contains(port)).chain([ANY_FREE_PORT]);
    let gateway = rules.gateway.iter().map(|&port| NetPort::new(port, AccessNet::ConnectTcp));
    let ports = own.map(|port| NetPort::new(port, TCP)).chain(gateway);
    restrict(rules, ports).map_err(io::Error::other)
}

fn restrict(
    rules: &LandlockRules,
    ports: impl Iterator<Item = NetPort>,
) -> Result<(), RulesetError> {
    let abi = rules.abi.into();
    ruleset(abi)?
        .add_rules(path_beneath_rules(&rules.read, AccessFs::from_read(abi)))?
        .add_rules(path_beneath_rules(&rules.write, AccessFs::from_all(abi)))?
        .add_rules(ports.map(Ok::<_, RulesetError>))?
        .restrict_self()?;
    Ok(())
}

/// Where the run's own servers may be. Landlock knows ports and not addresses, so leaving out the
/// low ones is what closes the direct way to the web, and to a cloud's metadata service.
fn own_ports(ports: Ports) -> io::Result<RangeInclusive<u16>> {
    if ports == Ports::Any {
        return Ok(1024..=u16::MAX);
    }
    let range = fs::read_to_string("/proc/sys/net/ipv4/ip_local_port_range")?;
    match range.split_whitespace().map(str::parse).collect::<Vec<_>>()[..] {
        [Ok(first), Ok(last)] => Ok(first..=last),
        _ => Err(io::Error::other("cannot read the range of ephemeral ports")),
    }
}

/// The ports of the host's services, and of other runs' servers and gateways.
fn listening_ports() -> BTreeSet<u16> {
    const LISTEN: &str = "0A";
    let listening = |line: &str| match line.split_whitespace().take(4).collect::<Vec<_>>()[..] {
        [_, local, _, LISTEN] => u16::from_str_radix(local.rsplit_once(':')?.1, 16).ok(),
        _ => None,
    };
    // The second table is missing where IPv6 is off.
    let tables: String =
        ["/proc/net/tcp", "/proc/net/tcp6"].iter().flat_map(fs::read_to_string).collect();
    tables.lines().filter_map(listening).collect()
}
