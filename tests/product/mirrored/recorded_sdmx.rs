//! What the OECD, the IMF and the ECB once sent. No recording has a dataset's structure together with all that
//! it refers to, so those replies are put together here.

use serde_json::{Value, json};

use super::{Mirrored, assert_row, recording, rows_of};
use crate::support::{Reply, assert_has};

/// A structure with the dimensions in a recorded table's header.
fn structure_of(table: &str) -> String {
    let table = recording(table);
    let (header, rows) = table.split_once('\n').unwrap();
    let [agency, id, version] = rows.split([':', '(', ')']).take(3).collect::<Vec<_>>()[..] else { panic!() };
    let dimensions = header.split(',').skip(1).take_while(|id| *id != "TIME_PERIOD");
    let dimensions: String = dimensions.map(|id| format!("<Dimension id='{id}'/>")).collect();
    let names = format!("id='{id}' agencyID='{agency}' version='{version}'");
    format!(
        "<Message><Dataflow {names}><Structure><Ref {names}/></Structure></Dataflow>\
         <DataStructure {names}>{dimensions}</DataStructure></Message>"
    )
}

#[test]
#[ignore = "needs the shared recordings"]
fn oecd() {
    let oecd = Mirrored::new(|target| {
        let table = if target.contains("EAR") {
            "oecd/data_hourly_earnings.csv"
        } else {
            "oecd/data_gdp_jpn_usa.csv"
        };
        Reply::text(match target {
            _ if target.contains("/data/") => recording(table),
            _ if target.contains("OECD.SDD") => structure_of(table),
            _ => recording("oecd/structure_dataflow_and_dsd.xml"),
        })
    });
    let found = oecd.rows("sdmx_search", json!({"provider": "oecd", "query": "truth"}));
    assert_row(&found[0], json!({"title": "Truth Quest - Survey data"}));
    let codes = oecd.home.call("sdmx_search", json!({"provider": "oecd", "dataset": found[0]["dataset"]}));
    assert_has(
        codes.text(),
        "MEASURE (0), REF_AREA (0), BREAKDOWN (0), SCOPE (0), POPULATION (0), UNIT_MEASURE (0).",
    );

    let data = |dataset: &str, filters: &str, from: &str, to: &str| {
        let arguments =
            json!({"provider": "oecd", "dataset": dataset, "filters": filters, "from": from, "to": to});
        oecd.rows("sdmx_data", arguments)
    };
    let filters = "REF_AREA=JPN,USA FREQ=A SECTOR=S1 COUNTERPART_SECTOR=S1 TRANSACTION=B1GQ INSTR_ASSET=_Z \
                   ACTIVITY=_Z EXPENDITURE=_Z UNIT_MEASURE=XDC,USD_EXC PRICE_BASE=V TRANSFORMATION=N \
                   TABLE_IDENTIFIER=T0102";
    let rows = data("OECD.SDD.NAD:DSD_NAMAIN10@DF_TABLE1_EXPENDITURE", filters, "2020", "2024");
    assert_eq!(rows.len(), 20);
    assert_row(&rows[0], json!({"iso3": "JPN", "period": "2020", "value": 5189197.544e6, "unit": "USD_EXC"}));
    assert_row(
        &rows[6],
        json!({"iso3": "JPN", "period": "2021", "value": 573568800e6, "unit": "JPY", "flag": null}),
    );
    oecd.assert_asked_as("oecd/data_gdp_jpn_usa.csv", &[]);

    let filters = "REF_AREA=JPN MEASURE=EAR UNIT_MEASURE=IX ADJUSTMENT=N ACTIVITY=C SECTOR=S1 FREQ=M";
    let rows = data("OECD.SDD.TPS:DSD_EAR@DF_HOU_EAR", filters, "2018-01", "2018-12");
    assert_row(&rows[0], json!({"period": "2018-01", "value": 81.56017, "unit": "IX, base 2015"}));
    assert_row(&rows[11], json!({"period": "2018-12", "value": 204.3485}));
    oecd.assert_asked_as("oecd/data_hourly_earnings.csv", &[]);
}

#[test]
#[ignore = "needs the shared recordings"]
fn ecb() {
    let ecb = Mirrored::new(|target| {
        let flows = recording("ecb/list_dataflows.xml");
        let without_prolog = |xml: &str| xml.split_once("?>").map_or(xml, |it| it.1).to_owned();
        Reply::text(match target {
            "/service/dataflow/ECB" => flows,
            _ if target.contains("/data/") => recording("ecb/data_exr.csv"),
            _ => format!(
                "<Both>{}{}</Both>",
                without_prolog(&flows),
                without_prolog(&recording("ecb/structure_exr.xml"))
            ),
        })
    });
    assert_eq!(
        ecb.rows("sdmx_search", json!({"provider": "ecb", "query": "exchange rates"}))[0]["dataset"],
        "ECB:EXR"
    );
    ecb.assert_asked_as("ecb/list_dataflows.xml", &[]);

    let filters = "FREQ=D; CURRENCY=CAD,GBP,JPY,USD; CURRENCY_DENOM=EUR; EXR_TYPE=SP00; EXR_SUFFIX=A";
    let rows = ecb.rows(
        "sdmx_data",
        json!({"provider": "ecb", "dataset": "EXR", "filters": filters, "from": "2024-10-01"}),
    );
    assert_eq!(rows.len(), 16);
    assert_row(
        &rows[9],
        json!({"currency": "JPY", "period": "2024-10-02", "value": 160.26, "unit": "JPY", "flag": null}),
    );
    // The recording has no URL, so this is the form in the API's guide.
    let url = "https://data-api.ecb.europa.eu/service/data/EXR/D.CAD+GBP+JPY+USD.EUR.SP00.A";
    ecb.assert_asked(&format!("{url}?format=csvdata&startPeriod=2024-10-01"), &[]);
}

fn imf_part(name: &str, list: &str) -> Value {
    serde_json::from_str::<Value>(&recording(&format!("imf/{name}.json"))).unwrap()["data"][list].take()
}

fn imf_structures() -> Value {
    let finance = imf_part("data_gfs_null_values", "structures")[0]["dimensions"]["series"].take();
    let indicator = json!({"id": "INDICATOR", "coreRepresentation": {"enumeration": "urn=IMF.WHD:CL_WHDREO_INDICATOR(5.0.0)"}});
    json!({"data": {
        "dataflows": imf_part("list_dataflows", "dataflows"),
        "codelists": imf_part("structure_codelist_whdreo_indicator", "codelists"),
        "conceptSchemes": [{"agencyID": "IMF.WHD", "id": "CS_WHDREO", "concepts": [indicator]}],
        "dataStructures": [
            imf_part("structure_dsd_whdreo", "dataStructures")[0],
            {"agencyID": "IMF.STA", "id": "DSD_GFS", "dataStructureComponents": {"dimensionList": {"dimensions": finance}}},
        ],
    }})
}

#[test]
#[ignore = "needs the shared recordings"]
fn imf() {
    let imf = Mirrored::new(|target| match target {
        _ if target.contains("not_a_real") => Reply::text("").status(204),
        _ if target.contains("references") => Reply::json(imf_structures()),
        _ if target.contains("structure") => Reply::text(recording("imf/list_dataflows.json")),
        _ if target.contains("GFS") => Reply::text(recording("imf/data_gfs_null_values.json")),
        _ if target.contains("GX1213") => Reply::text(recording("imf/data_whdreo.json")),
        _ => Reply::text(recording("imf/empty_data.json")),
    });
    let found = imf.rows("sdmx_search", json!({"provider": "imf", "query": "world economic outlook"}));
    assert_eq!(found[0]["dataset"], "IMF.RES:WEO");
    let codes = imf.rows("sdmx_search", json!({"provider": "imf", "dataset": "WHDREO"}));
    assert_row(&codes[0], json!({"dimension": "INDICATOR", "code": "BCA_GDP_BP6"}));

    let data = |dataset: &str, filters: &str, from: &str, to: &str| {
        let arguments =
            json!({"provider": "imf", "dataset": dataset, "filters": filters, "from": from, "to": to});
        imf.home.call("sdmx_data", arguments)
    };
    let rows = rows_of(data("WHDREO", "COUNTRY=GX1213; INDICATOR=BCA_GDP_BP6; FREQUENCY=A", "", ""));
    assert_eq!(rows.len(), 55);
    assert_row(
        &rows[10],
        json!({"iso3": null, "period": "1986", "value": -2.735, "unit": "PT", "flag": null}),
    );
    let filters =
        "COUNTRY=ABW SECTOR=S13 GFS_GRP=G2M INDICATOR=G23_T TYPE_OF_TRANSFORMATION=POGDP_PT FREQUENCY=A";
    let rows = rows_of(data("IMF.STA:GFS_SOO", filters, "1972", "1976"));
    assert_row(&rows[4], json!({"iso3": "ABW", "period": "1976", "value": null, "unit": "PT"}));
    assert_has(data("WHDREO", "FREQUENCY=M", "", "").text(), "No data matches");
    data("not_a_real_database", "FREQUENCY=A", "", "").fails_with("the IMF has no dataset");
    for name in ["list_dataflows", "data_whdreo", "data_gfs_null_values", "empty_data"] {
        imf.assert_asked_as(&format!("imf/{name}.json"), &[]);
    }
    imf.assert_asked_as("imf/error_unknown_dataflow_204.txt", &["references"]);
}
