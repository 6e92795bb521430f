//! Structures in SDMX-JSON 2.0, which refer to each other by URN.

use std::collections::HashMap;

use alala_sdk::prelude::*;

use super::structure::{Codelist, Flow, Structure};

pub fn flows(response: &http::Response) -> Result<Vec<Flow>> {
    Ok(list(&response.json::<Value>()?["data"]["dataflows"]).iter().filter_map(flow).collect())
}

pub fn structure(response: &http::Response, id: &str) -> Result<Option<Structure>> {
    Ok(read(&response.json::<Value>()?["data"], id))
}

fn read(data: &Value, id: &str) -> Option<Structure> {
    let dataflow = list(&data["dataflows"]).iter().find(|flow| flow["id"] == id)?;
    let components = &referred(&data["dataStructures"], &dataflow["structure"])?["dataStructureComponents"];
    let mut dimensions: Vec<_> = list(&components["dimensionList"]["dimensions"]).iter().collect();
    dimensions.sort_by_key(|dimension| dimension["position"].as_u64());
    let coded = dimensions.iter().copied().chain(list(&components["attributeList"]["attributes"]));
    Some(Structure {
        flow: flow(dataflow)?,
        dimensions: dimensions.iter().map(|dimension| text(&dimension["id"])).collect::<Option<_>>()?,
        codelists: coded.filter_map(|it| Some((text(&it["id"])?, codelist(data, it)?))).collect(),
        in_use: HashMap::new(),
    })
}

fn flow(flow: &Value) -> Option<Flow> {
    let [agency, id, version] = ["agencyID", "id", "version"].map(|key| text(&flow[key]));
    Some(Flow { agency: agency?, id: id?, version: version?, name: name(flow)? })
}

/// A component names its codelist, or leaves that to its concept.
fn codelist(data: &Value, component: &Value) -> Option<Codelist> {
    let own = referred(&data["codelists"], &component["localRepresentation"]["enumeration"]);
    let codelist = own.or_else(|| {
        let urn = &component["conceptIdentity"];
        let (scheme, id) = (referred(&data["conceptSchemes"], urn)?, urn.as_str()?.rsplit_once(").")?.1);
        let concept = list(&scheme["concepts"]).iter().find(|concept| concept["id"] == id)?;
        referred(&data["codelists"], &concept["coreRepresentation"]["enumeration"])
    })?;
    list(&codelist["codes"]).iter().map(|code| Some((text(&code["id"])?, name(code)?))).collect()
}

/// What a URN such as `urn:…=IMF:CL_FREQ(1.0+.0)` points to. Its version is a range, which the provider resolved.
fn referred<'a>(candidates: &'a Value, urn: &Value) -> Option<&'a Value> {
    let (agency, id) = urn.as_str()?.split_once('=')?.1.split_once('(')?.0.split_once(':')?;
    list(candidates).iter().find(|it| it["agencyID"] == agency && it["id"] == id)
}

fn name(item: &Value) -> Option<String> {
    text(&item["name"]).or_else(|| text(&item["id"]))
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> Option<String> {
    value.as_str().map(String::from)
}
