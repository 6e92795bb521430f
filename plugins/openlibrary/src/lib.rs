//! Books and authors from Open Library.

use alala_sdk::prelude::*;

const CREDIT: &str = "Open Library, by the Internet Archive, which claims no copyright in it";
const FIELDS: &str =
    "key,title,author_name,author_key,first_publish_year,edition_count,number_of_pages_median";
const PAGE: usize = 100;

/// Find books, with first year, editions and pages.
#[derive(Deserialize, JsonSchema)]
struct Search {
    query: Option<String>,
    title: Option<String>,
    author: Option<String>,
    #[schemars(range(min = 1, max = 1000))]
    limit: Option<usize>,
}

impl Tool for Search {
    const NAME: &str = "search";

    fn run(self) -> Result<Output> {
        let terms = [("q", &self.query), ("title", &self.title), ("author", &self.author)];
        let terms =
            terms.map(|(name, text)| (name, text.as_deref().map(str::trim).filter(|text| !text.is_empty())));
        ensure!(terms.iter().any(|(_, text)| text.is_some()), "give a query, title or author");
        let (limit, mut total) = (self.limit.unwrap_or(20), 0);

        let [title, authors, author_id, id] = ["title", "authors", "author_id", "id"].map(Column::text);
        let [first, editions, pages] = ["first_published", "editions", "median_pages"].map(Column::integer);
        let mut table = Table::new("books", [title, authors, first, editions, pages, author_id, id])?;
        Paging::rows(limit).fill(&mut table, 1, |table, &page| {
            let request = http::get("https://openlibrary.org/search.json");
            let request = terms.iter().fold(request, |request, (name, text)| request.query_opt(name, *text));
            let reply: Value =
                request.query("fields", FIELDS).query("limit", limit.min(PAGE)).query("page", page).json()?;
            let books = reply["docs"].as_array().context("Open Library sent no list of books")?;
            for book in books {
                let authors = book["author_name"].as_array().into_iter().flatten().filter_map(Value::as_str);
                table.push(row![
                    &book["title"],
                    prose::byline(authors),
                    &book["first_publish_year"],
                    &book["edition_count"],
                    &book["number_of_pages_median"],
                    &book["author_key"][0],
                    book["key"].as_str().map(|key| key.trim_start_matches("/works/")),
                ])?;
            }
            total = reply["numFound"].as_u64().context("Open Library sent no count of books")?;
            Ok((!books.is_empty() && total > table.len() as u64).then_some(page + 1))
        })?;
        Table::new("matches", [Column::integer("matching_books")])?.push(row![total])?;
        let text = if table.is_empty() {
            "No book matches."
        } else {
            "Anyone can edit the catalogue, and it has duplicates."
        };
        Ok(Output::new(text).title("Open Library search").credit(CREDIT))
    }
}

/// An author's dates and biography.
#[derive(Deserialize, JsonSchema)]
struct Author {
    /// An author_id from a search.
    id: String,
}

impl Tool for Author {
    const NAME: &str = "author";

    fn run(self) -> Result<Output> {
        let id = self.id.trim().trim_start_matches("/authors/");
        let reply = http::get("https://openlibrary.org/authors").segment(format!("{id}.json")).send()?;
        ensure!(reply.status != 404, "Open Library has no author {id}; take an author_id from a search");
        let author: Value = reply.success()?.json()?;
        let name = author["name"]
            .as_str()
            .with_context(|| format!("that record was deleted or merged into {}", author["location"]))?;
        // A biography is text, or an object that holds it.
        let biography = author["bio"].as_str().or(author["bio"]["value"].as_str());
        let [author_name, born, died] = ["name", "born", "died"].map(Column::text);
        let mut table = Table::new("author", [author_name, born, died, Column::passage("biography")])?;
        table.push(row![name, &author["birth_date"], &author["death_date"], biography])?;
        Ok(Output::new("").title(format!("Open Library: {name}")).credit(CREDIT))
    }
}

alala_sdk::plugin!(Search, Author);
