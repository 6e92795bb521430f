//! Scholarly works, their citations and counts of them, from OpenAlex.

use alala_sdk::prelude::*;

const WORKS: &str = "https://api.openalex.org/works";
const CREDIT: &str = "OpenAlex, CC0";
/// A whole work is about 15 KB.
const FIELDS: &str =
    "id,doi,title,publication_year,type,cited_by_count,primary_location,authorships,open_access,is_retracted";
const PAGE: usize = 100;
const MOST_GROUPS: usize = 200;

/// Find papers, with citation counts.
#[derive(Deserialize, JsonSchema)]
struct Works {
    search: Option<String>,
    /// Like publication_year:2020-2023,institutions.country_code:de
    filter: Option<String>,
    most_cited: Option<bool>,
    #[schemars(range(min = 1, max = 5000))]
    limit: Option<usize>,
}

impl Tool for Works {
    const NAME: &str = "works";

    fn run(self) -> Result<Output> {
        let (limit, mut total) = (self.limit.unwrap_or(25), None);
        let mut table = works_table()?;
        Paging::rows(limit).fill(&mut table, "*".to_owned(), |table, cursor| {
            let request = matching(&self.search, &self.filter)
                .query_opt("sort", (self.most_cited == Some(true)).then_some("cited_by_count:desc"))
                .query("select", FIELDS);
            let reply: Value = request.query("per_page", limit.min(PAGE)).query("cursor", cursor).json()?;
            let works = reply["results"].as_array().context("OpenAlex sent no list of works")?;
            works.iter().try_for_each(|work| push_work(table, work))?;
            total = total.or(reply["meta"]["count"].as_u64());
            // The last page has a cursor too.
            let has_more = !works.is_empty() && total.is_some_and(|total| total > table.len() as u64);
            Ok(reply["meta"]["next_cursor"].as_str().filter(|_| has_more).map(str::to_owned))
        })?;
        Table::new("matches", [Column::integer("matching_works")])?.push(row![total])?;
        let text =
            if table.is_empty() { "No work matches.".to_owned() } else { format!("{} works.", table.len()) };
        Ok(Output::new(text).title("OpenAlex works").credit(CREDIT))
    }
}

/// Count papers by a field.
#[derive(Deserialize, JsonSchema)]
struct Count {
    /// Like publication_year, type, institutions.country_code
    by: String,
    search: Option<String>,
    filter: Option<String>,
}

impl Tool for Count {
    const NAME: &str = "count";

    fn run(self) -> Result<Output> {
        let reply: Value = matching(&self.search, &self.filter).query("group_by", &self.by).json()?;
        let groups = reply["group_by"].as_array().context("OpenAlex sent no groups")?;
        let is_yearly = self.by == "publication_year";
        let label = if is_yearly { Column::date("period") } else { Column::text(&self.by) };
        let is_by_country = self.by.ends_with("country_code") || self.by.ends_with("countries");
        let code = Column::text(if is_by_country { "iso3" } else { "id" });
        let mut table = Table::new("groups", [label, code, Column::integer("works")])?;
        for group in groups {
            let key = group["key"].as_str().map(short_id);
            let iso3 = key.and_then(countries::find).map(|country| country.iso3);
            table.push(row![
                &group["key_display_name"],
                if is_by_country { iso3 } else { key },
                &group["count"]
            ])?;
        }
        if groups.len() >= MOST_GROUPS {
            table.mark_incomplete(format!("OpenAlex gives only the {MOST_GROUPS} largest groups"))?;
        }
        let text = if groups.is_empty() { "No work matches." } else { "A work can be in several groups." };
        Ok(Output::new(text).title(format!("OpenAlex works by {}", self.by)).credit(CREDIT))
    }
}

/// One paper, with its abstract.
#[derive(Deserialize, JsonSchema)]
struct Work {
    /// A DOI or OpenAlex id.
    id: String,
}

impl Tool for Work {
    const NAME: &str = "work";

    fn run(self) -> Result<Output> {
        let id = self.id.trim();
        let request = match id.find("10.") {
            Some(start) => http::get(format!("{WORKS}/https://doi.org")).segment(&id[start..]),
            None => http::get(WORKS).segment(short_id(id)),
        };
        let reply = request.query("select", format!("{FIELDS},abstract_inverted_index")).send()?;
        ensure!(reply.status != 404, "OpenAlex has no work {id}; search for its title");
        let work: Value = reply.success()?.json()?;
        push_work(&mut works_table()?, &work)?;

        let summary = abstract_of(&work["abstract_inverted_index"]);
        let mut passages = Table::new("abstract", [Column::passage("passage")])?;
        prose::split(&summary).iter().try_for_each(|passage| passages.push(row![passage.text]))?;
        let text = if summary.is_empty() { "OpenAlex has no abstract for it." } else { "" };
        Ok(Output::new(text).title(work["title"].as_str().unwrap_or(id)).credit(CREDIT))
    }
}

fn matching(search: &Option<String>, filter: &Option<String>) -> http::Request {
    let [search, filter] =
        [search, filter].map(|text| text.as_deref().filter(|text| !text.trim().is_empty()));
    http::get(WORKS).query_opt("search", search).query_opt("filter", filter)
}

fn works_table() -> Result<Table> {
    let [title, authors, venue, kind, access, doi, id] =
        ["title", "authors", "venue", "type", "open_access", "doi", "id"].map(Column::text);
    let (year, citations, status) =
        (Column::date("period"), Column::integer("citations"), Column::new("status", Kind::Flag));
    Table::new("works", [title, year, citations, authors, venue, kind, access, doi, id, status])
}

fn push_work(table: &mut Table, work: &Value) -> Result<()> {
    let authors = work["authorships"].as_array().into_iter().flatten();
    table.push(row![
        &work["title"],
        &work["publication_year"],
        &work["cited_by_count"],
        prose::byline(authors.filter_map(|it| it["author"]["display_name"].as_str())),
        &work["primary_location"]["source"]["display_name"],
        &work["type"],
        &work["open_access"]["oa_status"],
        work["doi"].as_str().map(|doi| doi.trim_start_matches("https://doi.org/")),
        work["id"].as_str().map(short_id),
        (work["is_retracted"] == true).then_some("retracted"),
    ])
}

fn short_id(id: &str) -> &str {
    id.rsplit('/').next().unwrap_or(id)
}

/// OpenAlex gives each word with the places where it stands.
fn abstract_of(index: &Value) -> String {
    let mut words = Vec::new();
    for (word, places) in index.as_object().into_iter().flatten() {
        words.extend(places.as_array().into_iter().flatten().map(|place| (place.as_u64(), word.as_str())));
    }
    words.sort_unstable();
    words.into_iter().map(|(_, word)| word).collect::<Vec<_>>().join(" ")
}

alala_sdk::plugin!(Works, Count, Work);
