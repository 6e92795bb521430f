//! Hacker News, through Algolia's search of it.

use alala_sdk::prelude::*;

const API: &str = "https://hn.algolia.com/api/v1";
const CREDIT: &str = "Hacker News and its users, through Algolia";
/// The search reaches no further, even by paging.
const PAGE: usize = 1000;

/// Search Hacker News stories or comments.
#[derive(Deserialize, JsonSchema)]
struct Search {
    query: Option<String>,
    /// Default: story. Or comment, front_page, show_hn, author_NAME
    tags: Option<String>,
    /// Only the last so many days.
    days: Option<u16>,
    newest: Option<bool>,
    #[schemars(range(min = 1, max = 10000))]
    limit: Option<usize>,
}

impl Tool for Search {
    const NAME: &str = "search";

    fn run(self) -> Result<Output> {
        let (limit, by_date) = (self.limit.unwrap_or(20), self.newest == Some(true));
        // By the hour, so that the same search can come from the cache.
        let since = self
            .days
            .map(|days| format!("created_at_i>{}", now() / 3_600_000 * 3600 - i64::from(days) * 86_400));
        let (mut table, mut first, mut seen) =
            (posts_table()?, Value::Null, std::collections::HashSet::new());
        Paging::rows(if by_date { limit } else { limit.min(PAGE) }).fill(
            &mut table,
            None,
            |table, until: &Option<i64>| {
                // Posts share their second, so the next page repeats it and skips those already seen.
                let bounds: Vec<_> =
                    since.iter().cloned().chain(until.map(|time| format!("created_at_i<={time}"))).collect();
                let reply: Value = http::get(API)
                    .segment(if by_date { "search_by_date" } else { "search" })
                    .query_opt("query", self.query.as_ref())
                    .query("tags", self.tags.as_deref().filter(|tags| !tags.is_empty()).unwrap_or("story"))
                    .query_opt("numericFilters", (!bounds.is_empty()).then(|| bounds.join(",")))
                    .query("hitsPerPage", limit.min(PAGE))
                    .json()?;
                let hits = reply["hits"].as_array().context("the search sent no list of hits")?;
                for hit in hits.iter().filter(|hit| seen.insert(hit["objectID"].to_string())) {
                    let text = hit["comment_text"].as_str().or(hit["story_text"].as_str());
                    push_post(
                        table,
                        hit,
                        &hit["objectID"],
                        hit["title"].as_str().or(hit["story_title"].as_str()),
                        text,
                    )?;
                }
                let has_more = reply["nbHits"].as_u64().is_some_and(|total| total > hits.len() as u64);
                let next = hits.last().map(|hit| hit["created_at_i"].as_i64()).filter(|_| has_more);
                if first.is_null() {
                    first = json!({"count": reply["nbHits"], "exact": reply["exhaustiveNbHits"]});
                }
                Ok(next)
            },
        )?;
        let mut matches =
            Table::new("matches", [Column::integer("matching_posts"), Column::new("status", Kind::Flag)])?;
        matches.push(row![&first["count"], (first["exact"] == false).then_some("approximate")])?;
        let text = if table.is_empty() { "Nothing matches." } else { "Matches include near spellings." };
        Ok(Output::new(text).title("Hacker News search").credit(CREDIT))
    }
}

/// A story with all its comments.
#[derive(Deserialize, JsonSchema)]
struct Thread {
    id: u64,
}

impl Tool for Thread {
    const NAME: &str = "thread";

    fn run(self) -> Result<Output> {
        let story = find("items", self.id)?;
        let (mut table, mut waiting) = (posts_table()?, vec![&story]);
        while let Some(post) = waiting.pop() {
            push_post(&mut table, post, &post["id"], post["title"].as_str(), post["text"].as_str())?;
            waiting.extend(post["children"].as_array().into_iter().flatten().rev());
        }
        let title = format!("Hacker News: {}", story["title"].as_str().unwrap_or("a comment"));
        Ok(Output::new("Each post is followed by its replies.").title(title).credit(CREDIT))
    }
}

/// A user's karma and profile.
#[derive(Deserialize, JsonSchema)]
struct User {
    name: String,
}

impl Tool for User {
    const NAME: &str = "user";

    fn run(self) -> Result<Output> {
        let user = find("users", self.name.trim())?;
        let mut table =
            Table::new("user", [Column::text("name"), Column::integer("karma"), Column::passage("about")])?;
        table.push(row![
            &user["username"],
            &user["karma"],
            user["about"].as_str().map(prose::without_tags)
        ])?;
        Ok(Output::new("").title(format!("Hacker News user {}", self.name)).credit(CREDIT))
    }
}

fn find(kind: &str, id: impl std::fmt::Display) -> Result<Value> {
    let reply = http::get(API).segment(kind).segment(&id).send()?;
    ensure!(reply.status != 404, "Hacker News has no {id} among its {kind}");
    reply.success()?.json()
}

fn posts_table() -> Result<Table> {
    let [title, author, url, id, parent, story] =
        ["title", "author", "url", "id", "parent_id", "story_id"].map(Column::text);
    let [points, comments] = ["points", "comments"].map(Column::integer);
    Table::new(
        "posts",
        [
            title,
            Column::date("posted"),
            points,
            comments,
            author,
            url,
            id,
            parent,
            story,
            Column::passage("text"),
        ],
    )
}

fn push_post(
    table: &mut Table,
    post: &Value,
    id: &Value,
    title: Option<&str>,
    html: Option<&str>,
) -> Result<()> {
    let (posted, text) =
        (post["created_at_i"].as_i64().map(iso_time).transpose()?, html.map(prose::without_tags));
    table.push(row![
        title,
        posted,
        &post["points"],
        &post["num_comments"],
        &post["author"],
        &post["url"],
        id,
        &post["parent_id"],
        &post["story_id"],
        text
    ])
}

alala_sdk::plugin!(Search, Thread, User);
