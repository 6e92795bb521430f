//! What holds for any answer and any query.

use super::MarkerFilter;
use super::fixtures::Record;
use super::reading::{Style, read, sentences};
use crate::config::Limits;
use crate::fuzz;
use crate::record::{Segment, Status};

const ANSWERS: [&str; 5] = [
    "Germany had 83.1 million [1:1:people] in 2019, up from about −3.2% [1:1:growth], [t2:1,2:value; 3:1] `a[1]` [1, 2].",
    "# In millions\n\n| # | Country | 2019 (%) |\n|-|-|-|\n| 1 | France | **4.2** [1:1:share] |\n\n1. Kenya: 52,573 [4:1:2019]",
    "Am 5. März lag der Wert bei 1.234,5 Mio. € [2:2:value], 3 473,3 milliards [2] oder 12 bp [1_1:2:growth [x]].",
    "From 3.1–3.9% [1:1:growth][1:2:growth] to -US$1.25e6 [3:1], three percent of .5k on 2020-03-31 at 10:30 (top 5).",
    "```sql\nSELECT 42\n```\nSee https://example.org/7, No. 3, per 1,000, COVID-19, 2019–20 and 8,30,92,962 [1:9:no",
];

fn runtime() -> tokio::runtime::Runtime {
    tokio::runtime::Builder::new_current_thread().build().unwrap()
}

#[test]
fn fuzz_markers() {
    fuzz::run(&ANSWERS, |input| {
        let text = fuzz::text(input);
        let (plain, markers) = MarkerFilter::strip(&text);
        assert!(markers.iter().all(|marker| plain[marker.span.clone()] == format!("[{}]", marker.source)));
        let mut filter = MarkerFilter::default();
        let streamed: String =
            text.split_inclusive([':', ' ']).map(|piece| filter.push(piece).to_owned()).collect();
        assert_eq!(streamed + filter.finish(), plain);
        true
    });
}

#[test]
fn fuzz_figure_reader() {
    fuzz::run(&ANSWERS, |input| {
        let text = fuzz::text(input);
        let numbers = read(&text, Style::of(&text));
        assert!(numbers.is_sorted_by(|first, second| first.span.end <= second.span.start), "{numbers:?}");
        for number in numbers {
            let (low, high) = number.bounds();
            assert!(text.get(number.span.clone()).is_some_and(|written| !written.is_empty()), "{number:?}");
            assert!(number.value.is_nan() || (low..=high).contains(&number.value), "{number:?}");
        }
        assert!(
            sentences(&text)
                .iter()
                .all(|it| text.get(it.span.clone()).is_some() && it.span.end <= it.block_end)
        );
        true
    });
}

#[test]
fn fuzz_figure_check() {
    let mut record = runtime().block_on(Record::new());
    fuzz::run(&ANSWERS, |input| {
        let answer = record.assess(&fuzz::text(input));
        let length = answer.segments().into_iter().map(|segment| match segment {
            Segment::Text(text) => text.len(),
            Segment::Figure(_, figure) => figure.span.len(),
            Segment::Citation(citation) => citation.span.len(),
        });
        assert_eq!(length.sum::<usize>(), answer.text.len());
        for figure in answer.figures.iter().filter(|figure| figure.status == Status::Matched) {
            assert!(super::still_holds(figure, &figure.cell.as_ref().unwrap().value), "{figure:?}");
        }
        let stored = serde_json::to_string(&answer).unwrap();
        assert_eq!(serde_json::from_str::<crate::record::Answer>(&stored).unwrap(), answer);
        true
    });
}

#[test]
fn fuzz_sql() {
    let seeds = [
        "SELECT country, round(avg(growth), 1) AS \"mean\", 100.0 * sum(people) / count(*) [x] FROM t1 GROUP BY 1 -- a/b",
        "WITH c(v) AS (SELECT number(mixed) / 2 FROM t2) SELECT coalesce(v, 6 * 7), '1/2' || 'it''s' FROM c /* / */ LIMIT 2",
        "SELECT t1.year % 10, median(share) OVER (ORDER BY year ROWS 1 PRECEDING) FROM t1 JOIN t4 ON _2019 > 1e3",
        "SELECT value, unit FROM t2 UNION ALL SELECT CASE WHEN .5 THEN cast('4' AS real) END, `name` FROM t4 ORDER BY 1 DESC",
    ];
    let (runtime, limits) =
        (runtime(), toml::from_str::<Limits>("sql_seconds = 1\nsql_memory_mib = 8").unwrap());
    let mut record = runtime.block_on(Record::new());
    fuzz::run(&seeds, |input| {
        if record.transcript.next_source_number() > 30 {
            record = runtime.block_on(Record::new());
        }
        let sql = fuzz::text(input);
        let Ok(source) = runtime.block_on(record.query_within(&sql, &limits)) else { return false };
        super::view(&source, &mut record.tables, 2000).unwrap();
        for column in source.tables[0].columns.iter().take(3) {
            record.assess(&format!("It is 4.2% [{}:1:{}].", source.number, column.sql_name));
        }
        true
    });
}
