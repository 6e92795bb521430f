//! The tool list as it is sent, kept from one step to the next.

use std::sync::{Arc, Mutex, PoisonError};

use super::{ToolDescription, schema};

#[derive(Default)]
pub struct ToolCache(Mutex<Arc<Tools>>);

#[derive(Default)]
pub struct Tools {
    originals: Vec<ToolDescription>,
    pub descriptions: Vec<ToolDescription>,
    pub bytes: usize,
}

impl Tools {
    pub fn verbatim(descriptions: Vec<ToolDescription>) -> Self {
        let bytes = serde_json::to_vec(&descriptions).map_or(0, |json| json.len());
        Self { originals: Vec::new(), descriptions, bytes }
    }
}

impl ToolCache {
    pub fn simplified(&self, tools: &[ToolDescription]) -> Arc<Tools> {
        let mut cached = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if cached.originals != tools {
            let simplify = |tool: &ToolDescription| ToolDescription {
                name: tool.name.clone(),
                description: tool.description.clone(),
                parameters: schema::simplify(&tool.parameters),
            };
            let simple = Tools::verbatim(tools.iter().map(simplify).collect());
            *cached = Arc::new(Tools { originals: tools.to_vec(), ..simple });
        }
        Arc::clone(&cached)
    }
}
