use std::collections::BTreeMap;

use alala_sdk::TableSchema;
use alala_sdk::prelude::*;
use tables::output::Report;

use super::article_tables::write_tables;
use super::markup;
use super::search::closest_titles;
use super::wiki::Wiki;

const BEST_PASSAGES: usize = 6;

/// Read a Wikipedia page: its prose, infobox and tables.
#[derive(Deserialize, JsonSchema)]
pub struct Read {
    title: String,
    /// Keep only passages and rows with these words.
    search: Option<String>,
    /// Language code, or another wiki's host. Default: en.
    wiki: Option<String>,
}

#[derive(Deserialize)]
pub struct Reply {
    #[serde(default)]
    query: Pages,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Pages {
    /// By page id.
    pages: BTreeMap<String, Page>,
    redirects: Vec<Value>,
}

#[derive(Deserialize)]
struct Page {
    title: String,
    extract: Option<String>,
    missing: Option<Value>,
    invalidreason: Option<String>,
}

impl Tool for Read {
    const NAME: &str = "read";

    fn run(self) -> Result<Output> {
        // The API would take `|` as a list of titles.
        ensure!(!self.title.trim().is_empty() && !self.title.contains('|'), "give the title of one page");
        let wiki = Wiki::find(self.wiki.as_deref(), &http::origins())?;
        let parameters =
            [("prop", "extracts"), ("explaintext", ""), ("redirects", ""), ("titles", &self.title)];
        self.write(&wiki, wiki.query(&parameters)?)
    }
}

impl Read {
    pub fn write(&self, wiki: &Wiki, Reply { query: Pages { pages, redirects } }: Reply) -> Result<Output> {
        let Some(page) = pages.into_values().find(|page| page.missing.is_none()) else {
            let remedy = match closest_titles(wiki, &self.title) {
                Some(titles) => format!("the closest titles are {titles}"),
                None => "search for the right title".into(),
            };
            bail!("{} has no page {:?}; {remedy}", wiki.name(), self.title);
        };
        if let Some(reason) = page.invalidreason {
            bail!("{:?} cannot be a title: {reason}", self.title);
        }
        let extract = page.extract.with_context(|| {
            format!("{} gave no text for {:?}; it needs the TextExtracts extension", wiki.name(), page.title)
        })?;
        let extract = markup::with_inline_formulas(&extract);
        let all = prose::split_sections(&extract, markup::heading);

        let search = self.search.as_deref().filter(|search| !search.trim().is_empty());
        let best = search.map(|search| prose::best(&all, search, BEST_PASSAGES)).unwrap_or_default();
        let kept = if best.is_empty() { &all } else { &best };
        let mut report = Report::default();
        let columns = vec![Column::text("section"), Column::passage("passage")];
        let mut table = report.create_table(TableSchema {
            name: "passages".into(),
            columns,
            ..TableSchema::default()
        })?;
        kept.iter().try_for_each(|passage| table.push(&row![passage.section, passage.text]))?;

        let summary = match search {
            _ if all.is_empty() => "no prose".into(),
            None => "the page's prose".into(),
            Some(search) if best.is_empty() => format!("no passage has {search:?}, so this is all its prose"),
            Some(search) => {
                format!("the {} of {} passages that best match {search:?}", best.len(), all.len())
            }
        };
        if kept.len() < all.len() {
            table.mark_incomplete(&format!("only {summary}"))?;
        }
        drop(table);

        let mut summaries = vec![summary];
        match write_tables(wiki, &page.title, search, &mut report) {
            Ok(table_summaries) => summaries.extend(table_summaries),
            Err(error) => report.add_note(format!("Its tables and infobox could not be read: {error:#}")),
        }
        ensure!(
            !all.is_empty() || summaries.len() > 1,
            "the page {:?} has no prose or tables{report}",
            page.title
        );
        let via =
            if redirects.is_empty() { String::new() } else { format!(" (redirected from {})", self.title) };
        Ok(wiki.output(&page.title, format!("{}{via}: {}.{report}", page.title, summaries.join("; "))))
    }
}
