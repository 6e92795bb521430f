//! What the World Bank, Eurostat and FRED once sent.

use serde_json::{Value, json};

use super::{Mirrored, assert_row, recording, rows_of};
use crate::support::{Reply, assert_has};

/// These change how a reply is laid out, and none of its values.
const LAYOUT: [&str; 4] = ["per_page", "page", "footnote", "cntrycode"];

#[test]
#[ignore = "needs the shared recordings"]
fn world_bank_values() {
    let bank = Mirrored::replaying(&[
        ("GEO;ALB", "worldbank/data_three_countries.json"),
        ("LCN", "worldbank/data_regions_population.json"),
        ("FRA", "worldbank/data_france_nulls_and_forecasts.json"),
        ("BRA", "worldbank/data_gdp_brazil_all_years.json"),
        ("page=1", "worldbank/data_page1.json"),
        ("page=2", "worldbank/data_page2.json"),
    ]);
    let data = |indicator: &str, countries: &str, from: &str, to: &str| {
        bank.rows(
            "worldbank_data",
            json!({"indicator": indicator, "countries": countries, "from": from, "to": to}),
        )
    };
    let rows = data("NY.GDP.MKTP.CD", "Brazil", "", "");
    assert_eq!(rows.len(), 65);
    assert_row(
        &rows[64],
        json!({"iso3": "BRA", "period": "2024", "value": 2179412080828.59, "unit": "current US$"}),
    );
    bank.assert_asked_as("worldbank/data_gdp_brazil_all_years.json", &LAYOUT);

    let rows = data("SP.POP.TOTL", "GEO,ALB,MNG", "2005", "2007");
    assert_eq!(rows.len(), 9);
    assert_row(&rows[0], json!({"area": "Albania", "period": "2005", "value": 3011487}));
    bank.assert_asked_as("worldbank/data_three_countries.json", &LAYOUT);

    let rows = data("SP.POP.TOTL", "LCN,SAS,SSF,ECS,MEA,EAS,NAC", "2010", "2014");
    assert!(rows.len() == 35 && rows.iter().all(|row| row["iso3"].is_null()));
    assert_row(&rows[4], json!({"area": "East Asia & Pacific", "period": "2014", "value": 2284385542_u32}));
    bank.assert_asked_as("worldbank/data_regions_population.json", &LAYOUT);

    let rows = data("NYGDPMKTPKDZ", "FR", "", "");
    assert_row(&rows[19], json!({"period": "2018", "value": 1.4, "flag": "forecast"}));
    assert_row(&rows[0], json!({"period": "1999", "value": null}));
    bank.assert_asked_as("worldbank/data_france_nulls_and_forecasts.json", &LAYOUT);

    let rows = data("NY.GDP.MKTP.CD,NY.GDP.MKTP.CN", "JPN,USA", "2020", "2024");
    assert_eq!(rows.len(), 20);
    assert_row(&rows[4], json!({"indicator": "GDP (current LCU)", "iso3": "JPN", "value": 634226e9}));
    assert_row(
        &rows[14],
        json!({"indicator": "GDP (current US$)", "iso3": "JPN", "value": 4190008188358.57}),
    );
    bank.assert_asked_as("worldbank/data_page1.json", &["per_page"]);
    bank.assert_asked_as("worldbank/data_page2.json", &["per_page"]);
}

#[test]
#[ignore = "needs the shared recordings"]
fn world_bank_lists_errors_and_empty_results() {
    let bank = Mirrored::replaying(&[
        ("sources", "worldbank/list_indicators_of_source.json"),
        ("2031", "worldbank/empty.json"),
        ("", "worldbank/error_invalid_value.json"),
    ]);
    assert_eq!(bank.rows("worldbank_search", json!({"query": "GDP growth"}))[0]["indicator"], "NYGDPMKTPKDZ");
    // The recording lists another database than the one that is searched.
    bank.assert_asked("https://api.worldbank.org/v2/sources/2/indicators?format=json", &LAYOUT);

    let data = |year: &str| {
        let arguments = json!({"indicator": "SP.POP.TOTL", "countries": "BRA", "from": year, "to": year});
        bank.home.call("worldbank_data", arguments)
    };
    assert_has(data("2031").text(), "No data matches");
    bank.assert_asked(
        "https://api.worldbank.org/v2/country/BRA/indicator/SP.POP.TOTL?format=json&date=2031:2031",
        &LAYOUT,
    );
    data("2020").fails_with("The provided parameter value is not valid");
    data("abcd").fails_with("is not a period");
}

/// These recordings have no URL, so the request is held against the API's guide.
#[test]
#[ignore = "needs the shared recordings"]
fn eurostat() {
    let eurostat = Mirrored::replaying(&[
        ("toc/txt", "eurostat/toc_excerpt.tsv"),
        ("geo=JP", "eurostat/empty_no_results.json"),
        ("nama_10_gdp", "eurostat/data_gdp_de_fr.json"),
        ("sts_inpr_m", "eurostat/data_confidential_no_values.json"),
        ("ds-999999", "eurostat/error_not_found.json"),
        ("ds-045409", "eurostat/error_too_big.json"),
    ]);
    let found = eurostat.rows("eurostat_search", json!({"query": "gross domestic product"}));
    assert_row(&found[0], json!({"dataset": "nama_10_gdp", "since": "1975", "until": "2025"}));
    assert_eq!(eurostat.rows("eurostat_search", json!({"query": "unemployment"}))[0]["dataset"], "ei_lmhr_m");
    let codes = eurostat.rows("eurostat_search", json!({"dataset": "nama_10_gdp"}));
    assert_row(&codes[1], json!({"dimension": "unit", "code": "CP_MEUR"}));

    let filters = "geo=DEU,FRA; unit=CP_MEUR; na_item=B1GQ";
    let rows =
        eurostat.rows("eurostat_data", json!({"dataset": "nama_10_gdp", "filters": filters, "from": "2024"}));
    assert_eq!(rows.len(), 4);
    assert_row(
        &rows[0],
        json!({"iso3": "FRA", "period": "2024", "value": 2935236.2e6, "flag": "provisional"}),
    );
    assert_row(
        &rows[3],
        json!({"iso3": "DEU", "period": "2025", "value": 4529710e6, "unit": "Current prices, euro"}),
    );
    eurostat.assert_asked(
        "https://ec.europa.eu/eurostat/api/dissemination/statistics/1.0/data/nama_10_gdp\
         ?format=JSON&lang=EN&geo=DE&geo=FR&unit=CP_MEUR&na_item=B1GQ&sinceTimePeriod=2024",
        &[],
    );

    let data = |dataset: &str, filters: &str| {
        eurostat.home.call("eurostat_data", json!({"dataset": dataset, "filters": filters}))
    };
    let hidden = rows_of(data("sts_inpr_m", "geo=IE"));
    assert_row(
        &hidden[5],
        json!({"iso3": "IRL", "period": "2023-06", "value": null, "flag": "confidential"}),
    );
    assert_has(data("nama_10_gdp", "geo=JP").text(), "No data matches");
    data("nama_10_gdp", "geo=DE").fails_with("ignored the filter on area: it sent FR");
    data("DS-999999", "").fails_with("is not available for dissemination");
    data("DS-045409", "").fails_with("estimated 10305182 rows");
}

#[test]
#[ignore = "needs the shared recordings"]
fn fred() {
    let fred = Mirrored::new(|target| {
        let about = recording("fred/series_gdp.json");
        Reply::text(match (target.contains("observations"), target.contains("=GDP")) {
            _ if target.contains("search") => recording("fred/search.json"),
            (true, true) => recording("fred/observations_gdp_with_missing.json"),
            (true, false) => recording("fred/observations_usd_eur.json"),
            (false, true) => about,
            // The daily series' own description was not recorded.
            (false, false) => {
                about.replace("GDP", "DEXUSEU").replace("\"Q\"", "\"D\"").replace("Billions of ", "")
            }
        })
    });
    fred.home.pipe("an-invented-key\n", &["secret", "set", "fred"]).succeeds();
    let found = fred.rows("fred_search", json!({"query": "leading index"}));
    assert_eq!((found.len(), &found[0]["series"]), (16, &json!("BBKMCLA")));
    let narrowing =
        ["exclude_tag_names", "tag_names", "order_by", "sort_order", "search_type", "offset", "api_key"];
    fred.assert_asked_as("fred/search.json", &narrowing);

    let rows = fred.rows("fred_data", json!({"series": "GDP"}));
    assert_eq!((rows.len(), &rows[3]["value"]), (315, &Value::Null));
    assert_row(&rows[4], json!({"period": "1947-Q1", "value": 243.164e9, "unit": "Dollars"}));
    let rows = fred.rows("fred_data", json!({"series": "DEXUSEU", "from": "2026-03"}));
    assert_row(&rows[1], json!({"period": "2026-03-03", "value": 1.1604}));
    for name in ["series_gdp", "observations_gdp_with_missing", "observations_usd_eur"] {
        fred.assert_asked_as(&format!("fred/{name}.json"), &["api_key"]);
    }
}
