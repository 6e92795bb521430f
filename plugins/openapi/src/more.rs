//! The signs by which a reply shows that it is one page of several. OpenAPI has no way to declare them.

use alala_sdk::http::Response;
use alala_sdk::prelude::*;

const NEXT: [&str; 18] = [
    "continuationtoken",
    "exceededtransferlimit",
    "hasmore",
    "hasnext",
    "hasnextpage",
    "incompleteresults",
    "istruncated",
    "more",
    "next",
    "nextcursor",
    "nextlink",
    "nextoffset",
    "nextpage",
    "nextpagetoken",
    "nexttoken",
    "nexturl",
    "odatanextlink",
    "truncated",
];
const PAGES: [&str; 3] = ["lastpage", "nbpages", "totalpages"];
/// A book has these too, so they count only inside or beside one of `PAGING`.
const PAGES_OF_ANYTHING: [&str; 2] = ["pagecount", "pages"];
const PAGING: [&str; 10] = [
    "currentpage",
    "limit",
    "meta",
    "offset",
    "page",
    "pageinfo",
    "pagesize",
    "pagination",
    "paging",
    "perpage",
];
const TOTAL: [&str; 18] = [
    "count",
    "found",
    "hits",
    "nbhits",
    "numbermatched",
    "numfound",
    "odatacount",
    "total",
    "totalcount",
    "totalelements",
    "totalentries",
    "totalfeatures",
    "totalhits",
    "totalitems",
    "totalrecords",
    "totalresults",
    "totalrows",
    "xtotalcount",
];

/// `fields` is what lies outside the lists, and `rows` the length of the first.
pub fn sign(response: &Response, fields: Option<&Value>, rows: usize) -> Option<String> {
    let mut links =
        response.headers.iter().filter(|(name, _)| name == "link").flat_map(|(_, it)| it.split('<'));
    if let Some(link) = links.find(|link| link.replace('"', "").contains("rel=next")) {
        return Some(format!("its next page is {:.200}", link.split('>').next()?));
    }
    let counted = response
        .header("x-total-count")
        .and_then(|count| in_field("x-total-count", &count.into(), rows, false));
    counted.or_else(|| in_field("", fields?, rows, false))
}

fn in_field(name: &str, value: &Value, rows: usize, is_about_paging: bool) -> Option<String> {
    let plain = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let word = plain(name);
    let number = value.as_u64().or_else(|| value.as_str()?.parse().ok());
    let shows_more = match value {
        Value::Null | Value::Bool(false) => false,
        _ if NEXT.contains(&&*word) => value != "" && value != "false" && number != Some(0),
        // Search engines give `{"value": 500, "relation": "eq"}`. With other keys it may be an amount.
        Value::Object(fields)
            if TOTAL.contains(&&*word) && fields.keys().all(|key| key == "value" || key == "relation") =>
        {
            let lower_bound =
                || (value["relation"] == "gte").then(|| format!("its `{name}` is a lower bound"));
            return in_field(name, &value["value"], rows, false).or_else(lower_bound);
        }
        Value::Object(fields) => {
            let is_about_paging =
                fields.keys().map(|name| plain(name)).chain([word]).any(|it| PAGING.contains(&&*it));
            return fields.iter().find_map(|(name, field)| in_field(name, field, rows, is_about_paging));
        }
        _ if PAGES.contains(&&*word) || is_about_paging && PAGES_OF_ANYTHING.contains(&&*word) => {
            number > Some(1)
        }
        _ if TOTAL.contains(&&*word) => {
            let total = number.filter(|&total| total > rows as u64)?;
            return Some(format!("its `{name}` is {total}, and it has {rows}"));
        }
        _ => false,
    };
    shows_more.then(|| format!("its `{name}` is {:.200}", value.to_string()))
}
