//! Which of the bundled plugins a small model is shown.

use crate::support::{Home, say};

/// Model-labelled, with each plugin that could answer.
const QUESTIONS: &str = "
worldbank | What is the life expectancy in Nigeria?
worldbank | How has extreme poverty changed in India since 1990?
worldbank | Compare GDP per capita in Brazil and Mexico
worldbank | Which countries have the highest child mortality?
worldbank | What share of people in Kenya have access to electricity?
worldbank | Chart the population of Ethiopia
eurostat | What is youth unemployment in the EU member states?
eurostat | How many asylum applications did Europe get last year?
eurostat | Compare household electricity prices across the European Union
eurostat sdmx | What is the inflation rate in the euro area?
eurostat | What does Eurostat say about tourism nights in Spain?
sdmx | What is the euro to dollar exchange rate?
sdmx | Show the ECB deposit rate since 2020
sdmx | What growth does the IMF forecast for China?
sdmx | Average wages in OECD countries
fred | What is the US unemployment rate?
fred | Plot the 10-year Treasury yield
fred | How have American mortgage rates moved this year?
fred | When did the Fed last raise the funds rate?
openalex | Find highly cited studies on sleep and memory
openalex | How many articles about malaria appeared in 2021?
openalex | How often has doi 10.1038/nature14539 been cited?
openalex arxiv | Is there any research on crows using tools?
arxiv | Any new preprints about dark matter?
arxiv openalex | Latest machine learning papers on long context
arxiv | What does arXiv 2303.08774 claim?
openmeteo | What's the weather in Nairobi?
openmeteo | Do I need an umbrella in Glasgow on Friday?
openmeteo | What was the warmest day in Paris in July 2019?
openmeteo | How much snow fell in Sapporo last February?
hackernews | What is trending on Hacker News?
hackernews | What did HN commenters think of the Zig release?
hackernews | Top tech stories today
openlibrary | Who is the author of The Left Hand of Darkness?
openlibrary | List novels by Chinua Achebe
openlibrary | What year did the book Silent Spring come out?
wikipedia | Who was Ada Lovelace?
wikipedia | Explain what the Treaty of Westphalia was
wikipedia | What is the capital of Burkina Faso?
web | Summarise https://example.org/report.pdf";

#[test]
fn a_small_window_gets_a_short_request_that_nearly_always_has_the_right_plugin() {
    let home = Home::new();
    home.configure("context_window = 8000");
    let questions: Vec<_> = QUESTIONS.lines().filter_map(|line| line.split_once(" | ")).collect();
    let is_missed = |(plugins, question): &&(&str, &str)| {
        home.ask(&[question], [say("Well.")]).succeeds();
        let offered = home.model.offered();
        !plugins.split(' ').any(|plugin| offered.iter().any(|tool| tool.starts_with(&format!("{plugin}_"))))
    };
    let missed: Vec<_> = questions.iter().filter(is_missed).collect();
    let longest = home.model.server.seen().iter().map(|seen| seen.body.len()).max().unwrap();
    println!(
        "missed {} of {}: {missed:?}; the longest request has {longest} bytes",
        missed.len(),
        questions.len()
    );
    assert!(missed.len() * 10 <= questions.len());
    // 2,000 tokens, at 3.7 bytes each. SmolLM3 takes 4.4 in these requests.
    assert!(longest < 7400);
}
