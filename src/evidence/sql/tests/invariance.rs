use fastrand::Rng;

use super::create_record;

/// In these, `@` precedes a column, and `{` and `}` enclose an expression that needs no brackets.
const VALUES: [&str; 12] = [
    "{@exports}",
    "{{@exports} + {5}}",
    "{@exports - {@imports_eur_millions}}",
    "{{100 * (@exports - @imports_eur_millions)} / {@imports_eur_millions}}",
    "{sum({@exports})} / {1000}",
    "{{max(@exports) / min({@exports})} - 1}",
    "avg({{@exports} > 450})",
    "sum(CASE WHEN {@year = {2020}} THEN {@exports} ELSE {0} END)",
    "{count(*)}",
    "{@exports} / sum({@exports}) OVER (PARTITION BY {@year})",
    "rank() OVER (ORDER BY {@exports} DESC)",
    "round({{@exports} * 1.08}, 1)",
];
const SOURCES: [&str; 2] = ["t5", "t5, t6"];
const CONDITIONS: [&str; 4] = [
    "",
    "WHERE {{@year} = 2020}",
    "WHERE {{@country LIKE 'F%'} AND {{@exports} > 450}}",
    "WHERE {@year IN (2015) OR {@exports < 600}}",
];
const GROUPINGS: [&str; 2] = ["", "GROUP BY {@country}"];
const ORDERS: [&str; 3] = ["", "ORDER BY {x} DESC LIMIT 2", "ORDER BY {@country}"];

/// Qualifies each column and brackets each expression of `template` with this `probability`.
fn render_template(template: &str, probability: f64, random: &mut Rng) -> String {
    let (mut sql, mut closers) = (String::new(), Vec::new());
    for character in template.chars() {
        let is_chosen = random.f64() < probability;
        match character {
            '@' => sql += if is_chosen { "t5." } else { "" },
            '{' => {
                sql += if is_chosen { "(" } else { "" };
                closers.push(if is_chosen { ")" } else { "" });
            }
            '}' => sql += closers.pop().unwrap(),
            _ => sql.push(character),
        }
    }
    sql
}

#[tokio::test]
async fn qualifiers_brackets_and_wrapping_never_change_the_analysis() {
    let mut random = Rng::with_seed(13);
    for _ in 0..15 {
        let mut record = create_record().await;
        for _ in 0..10 {
            let [value, source, condition, grouping, order] =
                [&VALUES[..], &SOURCES, &CONDITIONS, &GROUPINGS, &ORDERS]
                    .map(|options| options[random.usize(..options.len())]);
            let template = format!(
                "SELECT {{@country}} AS country, {value} AS x FROM {source} {condition} {grouping} {order}"
            );
            let [plain, varied] =
                [0.0, 0.5].map(|probability| render_template(&template, probability, &mut random));
            let mut expected = None;
            for sql in [
                plain,
                format!("WITH c AS ({varied}) SELECT * FROM c"),
                format!("SELECT s.country, (x) FROM ({varied}) s"),
                varied,
            ] {
                let source = record.query(&sql).await.unwrap_or_else(|error| panic!("{sql}: {error}"));
                let actual =
                    (source.query.unwrap().analysis.expect(&sql), source.tables[0].columns[1].unit.clone());
                assert_eq!(&actual, expected.get_or_insert_with(|| actual.clone()), "{sql}");
            }
        }
    }
}
