use std::fs::File;

use anyhow::{Result, ensure};

use super::App;
use crate::plugin::{Draft, Registered};
use crate::record::{Proposal, ProposalState, Request, SecretGrant};
use crate::store::Store;

/// The user's yes to one proposal, exactly as it was shown. It buys one coding pass. Neither
/// runtime can make one, since neither can import this module.
#[derive(Debug)]
pub struct Approval(pub(super) Box<Proposal>);

impl Approval {
    /// For an interface, once the user has seen `shown` and agreed.
    pub fn given_to(shown: &Proposal) -> Self {
        Self(Box::new(shown.clone()))
    }
}

#[derive(Debug)]
pub enum Verdict {
    Approve(Approval),
    Amend(Box<Amendment>),
    Decline,
    Later,
}

/// The user's changes to a proposal.
#[derive(Debug, Default)]
pub struct Amendment {
    pub add: Draft,
    /// Origins, documentation URLs, methods and key names to take out.
    pub remove: Vec<String>,
}

impl App {
    /// A proposal in the user's own words.
    pub fn request(&self, draft: Draft) -> Result<Proposal> {
        let (request, baseline) = draft.into_request(&self.registry.catalogue()?)?;
        self.store()?.propose(request, baseline, None)
    }

    pub fn amend(&self, proposal: &Proposal, Amendment { add, remove }: Amendment) -> Result<Proposal> {
        let store = self.store()?;
        let _lock = hold(&store, proposal)?;
        let mut request = proposal.request.clone();
        for item in &remove {
            let before = request.clone();
            let is_item =
                |text: &str| text.trim_end_matches('/').eq_ignore_ascii_case(item.trim_end_matches('/'));
            request.docs_urls.retain(|url| !is_item(url.as_str()));
            request.grants.origins.retain(|grant| !is_item(grant.url.url().as_str()));
            request
                .grants
                .origins
                .iter_mut()
                .for_each(|grant| grant.methods.retain(|method| !is_item(method.as_str())));
            request.grants.secrets.retain(|key| !is_item(&key.name) && !is_item(key.origin.url().as_str()));
            ensure!(
                request != before,
                "the proposal has no origin, documentation URL, method or key {item:?}"
            );
        }
        let request = add.widen(request)?;
        let amended = store
            .change_proposal(proposal, |it| (it.request, it.state) = (request, ProposalState::Pending))?;
        self.forget_unwanted_keys(&store, &proposal.request)?;
        Ok(amended)
    }

    pub fn decline(&self, proposal: &Proposal) -> Result<Proposal> {
        let store = self.store()?;
        let _lock = hold(&store, proposal)?;
        let declined = store.change_proposal(proposal, |it| it.state = ProposalState::Declined)?;
        store.discard_finished_work()?;
        self.forget_unwanted_keys(&store, &proposal.request)?;
        Ok(declined)
    }

    /// Its proposals go with it, as if they were declined.
    pub fn delete_conversation(&self, id: &str) -> Result<()> {
        let store = self.store()?;
        let mut open = store.delete(id)?.into_iter().filter(|it| it.state.is_open());
        open.try_for_each(|it| self.forget_unwanted_keys(&store, &it.request))
    }

    /// Forgets the keys of a request that was given up, unless the plugin or an open proposal takes them.
    fn forget_unwanted_keys(&self, store: &Store, Request { plugin, grants, .. }: &Request) -> Result<()> {
        let mut wanted = match self.registry.catalogue()?.find(plugin).map(Registered::open) {
            Some(Ok(installed)) => installed.manifest.grants.secrets,
            // What a damaged plugin takes is unknown.
            Some(Err(_)) => return Ok(()),
            None => Vec::new(),
        };
        let open = store.open_proposals_for(plugin)?;
        wanted.extend(open.into_iter().flat_map(|it| it.request.grants.secrets));
        let is_unwanted = |key: &&SecretGrant| {
            !wanted.iter().any(|it| it.name == key.name && it.origin.same_host(&key.origin))
        };
        grants.secrets.iter().filter(is_unwanted).try_for_each(|key| self.secrets.forget(plugin, key))
    }
}

pub fn check_is_open(Proposal { id, state, .. }: &Proposal) -> Result<()> {
    ensure!(state.is_open(), "proposal {id} was {state} already; make a new one with `alala plugin request`");
    Ok(())
}

pub(super) fn hold(store: &Store, proposal: &Proposal) -> Result<File> {
    check_is_open(proposal)?;
    store.lock_proposal(proposal)
}
