//! Structures in SDMX-ML 2.1.

use std::collections::{BTreeSet, HashMap};

use alala_sdk::roxmltree::{Document, NS_XML_URI, Node};

use super::structure::{Codelist, Flow, Structure};

pub fn flows(xml: &Document) -> Vec<Flow> {
    all(xml.root(), "Dataflow").filter_map(flow).collect()
}

pub fn structure(xml: &Document, id: &str) -> Option<Structure> {
    let root = xml.root();
    let dataflow = all(root, "Dataflow").find(|node| node.attribute("id") == Some(id))?;
    let definition = referred(root, "DataStructure", all(dataflow, "Structure").next()?)?;
    // The same tags also refer to a component, and then have no id.
    let components =
        |tag| all(definition, tag).filter_map(|node| Some((node.attribute("id")?.to_owned(), node)));
    let mut dimensions: Vec<_> = components("Dimension").collect();
    dimensions.sort_by_key(|(_, node)| node.attribute("position").and_then(|it| it.parse::<u32>().ok()));
    let coded = components("Dimension").chain(components("Attribute"));
    Some(Structure {
        flow: flow(dataflow)?,
        dimensions: dimensions.into_iter().map(|(id, _)| id).collect(),
        codelists: coded.filter_map(|(id, node)| Some((id, codelist(root, node)?))).collect(),
        in_use: in_use(root),
    })
}

fn flow(node: Node) -> Option<Flow> {
    let text = |attribute| node.attribute(attribute).map(String::from);
    Some(Flow { agency: text("agencyID")?, id: text("id")?, version: text("version")?, name: name(node)? })
}

fn codelist(root: Node, component: Node) -> Option<Codelist> {
    let list = referred(root, "Codelist", all(component, "Enumeration").next()?)?;
    Some(all(list, "Code").filter_map(|code| Some((code.attribute("id")?.into(), name(code)?))).collect())
}

fn in_use(root: Node) -> HashMap<String, BTreeSet<String>> {
    let mut codes = HashMap::<_, BTreeSet<_>>::new();
    let regions = all(root, "CubeRegion").filter(|region| region.attribute("include") != Some("false"));
    for key in regions.flat_map(|region| all(region, "KeyValue")) {
        let values = all(key, "Value").filter_map(|value| value.text().map(String::from));
        codes.entry(key.attribute("id").unwrap_or_default().to_owned()).or_default().extend(values);
    }
    codes
}

/// What the `Ref` inside `holder` points to.
fn referred<'a, 'x>(root: Node<'a, 'x>, tag: &'static str, holder: Node) -> Option<Node<'a, 'x>> {
    let reference = all(holder, "Ref").next()?;
    let is_same = |node: &Node, key: &str| node.attribute(key) == reference.attribute(key);
    all(root, tag).find(|node| ["id", "agencyID", "version"].iter().all(|key| is_same(node, key)))
}

/// In English, or else in any language, or else the id.
fn name(node: Node) -> Option<String> {
    let names = node.children().filter(|child| child.has_tag_name("Name"));
    let best = names.min_by_key(|name| name.attribute((NS_XML_URI, "lang")) != Some("en"));
    best.and_then(|name| name.text()).or(node.attribute("id")).map(|name| name.trim().into())
}

fn all<'a, 'x>(node: Node<'a, 'x>, tag: &'static str) -> impl Iterator<Item = Node<'a, 'x>> {
    node.descendants().filter(move |node| node.has_tag_name(tag))
}
