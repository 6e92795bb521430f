//! Name look-ups whose answers are checked. The client connects to what the check let through, so
//! a name cannot change its address in between.

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use futures_util::future::BoxFuture;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use url::Url;

use super::error::origin_of;
use super::reach::of_address;
use super::{NetError, Reach};

pub type Lookup = Arc<dyn Fn(String) -> BoxFuture<'static, io::Result<Vec<IpAddr>>> + Send + Sync>;

pub fn system_lookup() -> Lookup {
    Arc::new(|name| {
        Box::pin(async { Ok(tokio::net::lookup_host((name, 0)).await?.map(|found| found.ip()).collect()) })
    })
}

/// Resolves names for the client of one origin.
#[derive(Clone)]
pub struct Resolver {
    pub lookup: Lookup,
    pub origin: Url,
    /// Whether the user approved the origin knowing that it may be local.
    pub may_be_local: bool,
}

impl Resolver {
    /// One bad address spoils the whole answer.
    pub fn check(&self, addresses: &[IpAddr]) -> Result<(), NetError> {
        let origin = || origin_of(&self.origin);
        addresses.iter().try_for_each(|&address| match of_address(address) {
            Reach::Forbidden => Err(NetError::Forbidden { origin: origin() }),
            Reach::ThisMachine | Reach::LocalNetwork if !self.may_be_local => {
                Err(NetError::PrivateAddress { origin: origin(), address })
            }
            _ => Ok(()),
        })
    }
}

impl Resolve for Resolver {
    fn resolve(&self, name: Name) -> Resolving {
        let resolver = self.clone();
        Box::pin(async move {
            let addresses = (resolver.lookup)(name.as_str().to_owned()).await?;
            // The only other name is that of the user's proxy.
            if resolver.origin.host_str() == Some(name.as_str()) {
                resolver.check(&addresses)?;
            }
            Ok(Box::new(addresses.into_iter().map(|address| SocketAddr::new(address, 0))) as Addrs)
        })
    }
}
