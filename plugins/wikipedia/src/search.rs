use alala_sdk::prelude::*;

use super::wiki::{Wiki, is_wikipedia, short_name};

/// Search Wikipedia for page titles.
#[derive(Deserialize, JsonSchema)]
pub struct Search {
    query: String,
    #[schemars(range(min = 1, max = 50))]
    limit: Option<u8>,
    /// Language code, or another wiki's host. Default: en.
    wiki: Option<String>,
}

#[derive(Deserialize)]
pub struct Reply {
    query: Results,
    #[serde(rename = "continue")]
    more: Option<Value>,
}

#[derive(Deserialize)]
struct Results {
    search: Vec<Hit>,
    #[serde(default)]
    searchinfo: Value,
}

#[derive(Deserialize)]
struct Hit {
    title: String,
    snippet: Option<String>,
}

impl Tool for Search {
    const NAME: &str = "search";

    fn run(self) -> Result<Output> {
        ensure!(!self.query.trim().is_empty(), "`query` is empty; give some words to search for");
        let grants = http::origins();
        let wiki = Wiki::find(self.wiki.as_deref(), &grants)?;
        let reply = wiki.query(&[
            ("list", "search"),
            ("srsearch", &self.query),
            ("srlimit", &self.limit.unwrap_or(5).to_string()),
            // Without this, a wiki with the built-in engine searches titles only.
            ("srwhat", "text"),
            ("srprop", "snippet"),
            ("srinfo", "suggestion"),
        ])?;
        let mut text = write(reply)?;
        // Nothing else tells the model that the user has a wiki of their own.
        let others: Vec<_> = grants.iter().filter(|it| !is_wikipedia(it)).map(|it| short_name(it)).collect();
        if self.wiki.is_none() && !others.is_empty() {
            text += &format!(" `wiki` can also be {}.", others.join(" or "));
        }
        Ok(wiki.output(&format!("search for {:?}", self.query), text))
    }
}

pub fn write(Reply { query: Results { search: hits, searchinfo }, more }: Reply) -> Result<String> {
    let mut table = Table::new("results", [Column::text("title"), Column::passage("snippet")])?;
    for hit in &hits {
        table.push(row![&hit.title, hit.snippet.as_deref().map(prose::without_tags)])?;
    }
    if more.is_some() {
        table.mark_incomplete("more pages match; these are the best")?;
    }
    let found = if hits.is_empty() {
        "No page matches. Try fewer or other words."
    } else {
        "Best matches first. Read a page for its facts."
    };
    Ok(searchinfo["suggestion"]
        .as_str()
        .map_or(found.into(), |words| format!("{found} Did you mean {words:?}?")))
}

/// Pages with the words of a title that is missing, or else titles that begin with its first word.
/// A failure here must not hide that the page is missing.
pub fn closest_titles(wiki: &Wiki, title: &str) -> Option<String> {
    let titles = |list: &str, parameters: &[(&str, &str)]| {
        let reply: Value = wiki.query(&[&[("list", list)], parameters].concat()).ok()?;
        let titles: Vec<_> =
            reply["query"][list].as_array()?.iter().map(|hit| hit["title"].to_string()).collect();
        (!titles.is_empty()).then(|| titles.join(", "))
    };
    let words = title.replace('_', " ");
    let first_word = words.split_whitespace().next()?;
    titles("search", &[("srsearch", &words), ("srlimit", "5"), ("srwhat", "text"), ("srprop", "")])
        .or_else(|| titles("prefixsearch", &[("pssearch", first_word), ("pslimit", "5")]))
}
