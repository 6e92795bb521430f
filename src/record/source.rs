use std::path::PathBuf;

use alala_types::Output;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::{ColumnAnalysis, Digest, Method, Query, StoredTable};

/// A result that an answer can cite. All but `output` and the tables' cells is the host's own record.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Source {
    /// From 1, once per conversation.
    pub number: u32,
    pub tool: String,
    pub arguments: Value,
    /// The digest of the plugin that ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plugin: Option<Digest>,
    pub output: Output,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tables: Vec<StoredTable>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exchanges: Vec<Exchange>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<FileRead>,
    /// For a result of `query_tables`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub query: Option<Query>,
}

impl Source {
    pub fn title(&self) -> &str {
        self.output.title.as_deref().unwrap_or(&self.tool)
    }

    /// Returns the name that a query gave its result, by which later queries can read it.
    pub fn get_table_alias(&self) -> Option<&str> {
        self.query.as_ref().and(self.arguments["name"].as_str())
    }

    /// Returns the analysis of the result column at `column_index`, if this is an analysed query.
    pub fn get_analysis(&self, column_index: usize) -> Option<&ColumnAnalysis> {
        self.query.as_ref()?.analysis.as_ref()?.get(column_index)
    }

    /// The exchange that stands for the source: the first that succeeded.
    pub fn main_exchange(&self) -> Option<&Exchange> {
        self.exchanges
            .iter()
            .find(|exchange| (200..300).contains(&exchange.status))
            .or(self.exchanges.first())
    }

    /// The address that was really read, if any was.
    pub fn url(&self) -> Option<String> {
        let file = || Some(Url::from_file_path(&self.files.first()?.path).ok()?.into());
        self.main_exchange().map(|exchange| exchange.url.clone()).or_else(file)
    }
}

/// One request and its reply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exchange {
    pub method: Method,
    /// The address really fetched, after mirrors and redirects, without any secret.
    pub url: String,
    pub status: u16,
    /// When the server answered, which for a cached reply is before this call.
    pub fetched_at: Timestamp,
    #[serde(default)]
    pub cached: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub content_type: Option<String>,
    /// Of the body as the plugin got it, which is stored under this name.
    pub sha256: Digest,
    pub size: u64,
}

/// One attached file that a plugin read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileRead {
    pub path: PathBuf,
    pub read_at: Timestamp,
    pub sha256: Digest,
    pub size: u64,
}
