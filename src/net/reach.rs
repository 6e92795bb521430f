//! How far from this machine a host is.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use url::{Host, Url};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Public,
    ThisMachine,
    LocalNetwork,
    /// Link-local, cloud metadata, or not one host. No approval allows it.
    Forbidden,
}

const METADATA_NAMES: [&str; 6] = [
    "metadata",
    "metadata.goog",
    "metadata.google.internal",
    "metadata.tencentyun.com",
    "instance-data",
    "instance-data.ec2.internal",
];

/// Judges the host as it is written, with no look-up.
pub fn reach(url: &Url) -> Reach {
    match url.host() {
        Some(Host::Domain(name)) => of_name(name.trim_end_matches('.')),
        Some(Host::Ipv4(address)) => of_address(address.into()),
        Some(Host::Ipv6(address)) => of_address(address.into()),
        None => Reach::Forbidden,
    }
}

fn of_name(name: &str) -> Reach {
    let under =
        |zone: &str| name.strip_suffix(zone).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
    if METADATA_NAMES.contains(&name) {
        Reach::Forbidden
    } else if under("localhost") {
        Reach::ThisMachine
    } else if !name.contains('.') || ["local", "internal", "lan", "home.arpa"].into_iter().any(under) {
        Reach::LocalNetwork
    } else {
        Reach::Public
    }
}

pub(super) fn of_address(address: IpAddr) -> Reach {
    match address.to_canonical() {
        IpAddr::V4(address) => of_v4(address),
        IpAddr::V6(address) => of_v6(address),
    }
}

fn of_v4(address: Ipv4Addr) -> Reach {
    match address.octets() {
        // Unspecified, link-local, and multicast up to broadcast.
        [0, ..] | [169, 254, ..] | [224..=255, ..] => Reach::Forbidden,
        // The metadata services of Alibaba, Azure and Oracle.
        [100, 100, 100, 200] | [168, 63, 129, 16] | [192, 0, 0, 192] => Reach::Forbidden,
        [127, ..] => Reach::ThisMachine,
        [10, ..] | [172, 16..=31, ..] | [192, 168, ..] => Reach::LocalNetwork,
        // Carrier-grade NAT, protocol assignments and benchmarking.
        [100, 64..=127, ..] | [192, 0, 0, _] | [198, 18..=19, ..] => Reach::LocalNetwork,
        _ => Reach::Public,
    }
}

fn of_v6(address: Ipv6Addr) -> Reach {
    match address.segments() {
        [0, 0, 0, 0, 0, 0, 0, 1] => Reach::ThisMachine,
        // The metadata services of Amazon and Google.
        [0xfd00, 0xec2, ..] | [0xfd20, 0xce, 0, 0, 0, 0, 0, 0x254] => Reach::Forbidden,
        // NAT64 and 6to4 carry an IPv4 address.
        [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
            of_v4(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)))
        }
        // Unique local, site-local, and a network's own NAT64.
        [0xfc00..=0xfdff | 0xfec0..=0xfeff, ..] | [0x64, 0xff9b, 1, ..] => Reach::LocalNetwork,
        [0x2000..=0x3fff, ..] => Reach::Public,
        _ => Reach::Forbidden,
    }
}
