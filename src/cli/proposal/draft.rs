use clap::Args;
use url::Url;

use crate::plugin::{Draft, DraftSecret};
use crate::record::{Method, Origin};

#[derive(Args)]
pub struct DraftArguments {
    /// Where it may fetch, like https://api.example.org (can be repeated)
    #[arg(long)]
    origin: Vec<Origin>,
    /// A page of the API's documentation (can be repeated)
    #[arg(long, value_name = "URL")]
    docs: Vec<Url>,
    /// A method that it needs beside GET (can be repeated)
    #[arg(long)]
    method: Vec<Method>,
    /// A name for a key that the API needs, like api_key; its value is asked for later
    #[arg(long, value_name = "NAME")]
    secret: Vec<String>,
}

impl DraftArguments {
    /// For a plugin that the user asks for in their own words.
    pub fn asked_for(self, plugin: String, capability: String) -> Draft {
        Draft { plugin, capability, reason: "The user asked for it.".to_owned(), ..self.into() }
    }
}

impl From<DraftArguments> for Draft {
    fn from(DraftArguments { origin, docs, method, secret }: DraftArguments) -> Self {
        let secrets = secret.into_iter().map(|name| DraftSecret { name, ..DraftSecret::default() }).collect();
        Self { origins: origin, docs_urls: docs, methods: method, secrets, ..Self::default() }
    }
}
