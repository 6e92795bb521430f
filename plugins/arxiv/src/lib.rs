//! Preprints from arXiv.

use alala_sdk::prelude::*;
use alala_sdk::roxmltree::Node;

const PAGE: usize = 500;

/// Find arXiv preprints, with abstracts.
#[derive(Deserialize, JsonSchema)]
struct Search {
    /// Words, or like au:hinton AND cat:cs.LG
    query: Option<String>,
    /// Like 1706.03762
    ids: Option<Vec<String>>,
    newest: Option<bool>,
    #[schemars(range(min = 1, max = 2000))]
    limit: Option<usize>,
}

impl Tool for Search {
    const NAME: &str = "search";

    fn run(self) -> Result<Output> {
        let query = all_words(self.query.as_deref().unwrap_or_default());
        let ids: Vec<_> = self.ids.iter().flatten().map(|id| bare_id(id)).collect();
        ensure!(!query.is_empty() || !ids.is_empty(), "give a query or ids");
        let (limit, mut total) = (self.limit.unwrap_or(ids.len().max(10)), 0);

        let [id, title, authors, category] = ["id", "title", "authors", "category"].map(Column::text);
        let mut table = Table::new(
            "papers",
            [id, title, Column::date("published"), authors, category, Column::passage("abstract")],
        )?;
        Paging::rows(limit).fill(&mut table, 0, |table, &start| {
            let reply = http::get("https://export.arxiv.org/api/query")
                .query("search_query", &query)
                .query("id_list", ids.join(","))
                .query("sortBy", if self.newest == Some(true) { "submittedDate" } else { "relevance" })
                .query("sortOrder", "descending")
                .query("start", start)
                .query("max_results", limit.min(PAGE))
                .send()?;
            // A refusal is a feed too, with its reason as the one entry.
            let reply = if reply.status == 400 { reply } else { reply.success()? };
            reply.xml(|document| {
                let feed = document.root_element();
                total = text(feed, "totalResults").parse().context("arXiv sent no count of results")?;
                let read = children(feed, "entry")
                    .try_fold(start, |read, entry| push_entry(table, entry).map(|()| read + 1))?;
                Ok((read < total).then_some(read))
            })
        })?;
        Table::new("matches", [Column::integer("matching_papers")])?.push(row![total])?;
        let text =
            if table.is_empty() { "No paper matches." } else { "Preprints, which may not be peer reviewed." };
        let is_short = query.is_empty() && (1..ids.len()).contains(&total);
        let text = if is_short { "arXiv does not have every one of those ids." } else { text };
        Ok(Output::new(text).title("arXiv").credit("arXiv, metadata under CC0"))
    }
}

/// Without operators, arXiv would take any one of the words.
fn all_words(query: &str) -> String {
    const FIELDS: [&str; 10] = ["ti", "au", "abs", "co", "jr", "cat", "rn", "id", "all", "submittedDate"];
    let is_syntax = |word: &str| {
        let field = word.trim_start_matches('(').split_once(':').filter(|(_, value)| !value.is_empty());
        matches!(word, "AND" | "OR" | "ANDNOT") || field.is_some_and(|(name, _)| FIELDS.contains(&name))
    };
    if query.split_whitespace().any(is_syntax) {
        return query.trim().to_owned();
    }
    let is_part = |c: char| c.is_alphanumeric() || matches!(c, '-' | '.');
    let terms = |(place, text): (usize, &str)| match place % 2 {
        1 => vec![format!("\"{text}\"")],
        _ => text.split(|c| !is_part(c)).filter(|word| !word.is_empty()).map(str::to_owned).collect(),
    };
    match &query.split('"').enumerate().flat_map(terms).collect::<Vec<_>>()[..] {
        [word] if !word.starts_with('"') => word.clone(),
        terms => terms.iter().map(|term| format!("all:{term}")).collect::<Vec<_>>().join(" AND "),
    }
}

fn bare_id(id: &str) -> &str {
    let id = id.trim().trim_start_matches("arXiv:").trim_start_matches("arxiv:").trim_end_matches(".pdf");
    id.split_once("/abs/").or(id.split_once("/pdf/")).map_or(id, |(_, id)| id)
}

fn push_entry(table: &mut Table, entry: Node) -> Result<()> {
    let id = text(entry, "id");
    ensure!(!id.contains("/api/errors"), "arXiv refused the search: {}", text(entry, "summary"));
    let authors: Vec<_> = children(entry, "author").map(|author| text(author, "name")).collect();
    table.push(row![
        bare_id(&id),
        text(entry, "title"),
        text(entry, "published").get(..10),
        prose::byline(authors.iter().map(String::as_str)),
        children(entry, "primary_category").find_map(|category| category.attribute("term")),
        text(entry, "summary"),
    ])
}

fn children<'a, 'b>(node: Node<'a, 'b>, name: &'static str) -> impl Iterator<Item = Node<'a, 'b>> {
    node.children().filter(move |child| child.tag_name().name() == name)
}

fn text(node: Node, name: &'static str) -> String {
    let raw = children(node, name).find_map(|child| child.text()).unwrap_or_default();
    raw.split_whitespace().collect::<Vec<_>>().join(" ")
}

alala_sdk::plugin!(Search);
