//! What an interface offers the user to go on with.

use anyhow::Result;

use super::App;
use crate::record::Proposal;
use crate::store::Summary;

impl App {
    /// Questions that the enabled plugins can answer with nothing attached, from each plugin in turn.
    pub fn example_questions(&self) -> Result<Vec<String>> {
        let catalogue = self.registry.catalogue()?;
        let manifests = catalogue.plugins.iter().filter(|it| it.enabled).flat_map(|it| it.open());
        let mut numbered: Vec<_> = manifests
            .filter(|plugin| !plugin.manifest.grants.stands_alone())
            .filter(|plugin| plugin.manifest.grants.needed_keys().next().is_none())
            .flat_map(|plugin| plugin.manifest.examples.into_iter().enumerate())
            .collect();
        numbered.sort_by_key(|(place, _)| *place);
        Ok(numbered.into_iter().map(|(_, question)| question).collect())
    }

    /// The conversation with this ID, else those that have these words. With no words, the latest.
    pub fn find_conversations(&self, wanted: &str, limit: u32) -> Result<Vec<Summary>> {
        let store = self.store()?;
        if wanted.is_empty() {
            return store.conversations(limit);
        }
        match store.conversation_id(wanted) {
            Ok(id) => Ok(vec![store.summary(&id)?]),
            Err(_) => Ok(store.search(wanted, limit)?.into_iter().map(|hit| hit.conversation).collect()),
        }
    }

    /// The newest open proposal that came from this conversation, or from none.
    pub fn waiting_proposal(&self, conversation: Option<&str>) -> Result<Option<Proposal>> {
        let belongs = |it: &Proposal| it.conversation.is_none() || it.conversation.as_deref() == conversation;
        Ok(self.store()?.proposals()?.into_iter().find(|it| it.state.is_open() && belongs(it)))
    }
}
