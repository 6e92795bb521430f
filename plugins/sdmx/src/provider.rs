//! Each provider's addresses. The OECD and the ECB speak SDMX 2.1, and the IMF 3.0.

use alala_sdk::prelude::*;
use alala_sdk::stats::{Day, Span, check_code};

use super::structure::{Flow, Structure};
use super::{json_structure, xml_structure};

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    Oecd,
    Imf,
    Ecb,
}

impl Provider {
    pub fn name(self) -> &'static str {
        match self {
            Self::Oecd => "OECD",
            Self::Imf => "IMF",
            Self::Ecb => "ECB",
        }
    }

    pub fn credit(self) -> &'static str {
        match self {
            Self::Oecd => "OECD, CC BY 4.0 unless the dataset states otherwise",
            Self::Imf => {
                "International Monetary Fund; free to reuse with attribution, under its terms for data"
            }
            Self::Ecb => "ECB statistics; free to reuse with the source quoted",
        }
    }

    pub fn flows(self) -> Result<Vec<Flow>> {
        let path = match self {
            Self::Oecd => "dataflow/all",
            Self::Imf => "structure/dataflow/all/*/+",
            Self::Ecb => "dataflow/ECB",
        };
        let response = self.structures(path)?.success()?;
        let flows = match self {
            Self::Imf => json_structure::flows(&response)?,
            Self::Oecd | Self::Ecb => response.xml(|xml| Ok(xml_structure::flows(xml)))?,
        };
        ensure!(!flows.is_empty(), response.error(&"the reply lists no datasets"));
        Ok(flows)
    }

    /// Of a dataset named `agency:id`, or by its id alone.
    pub fn structure(self, dataset: &str) -> Result<Structure> {
        let dataset = dataset.trim();
        let any_agency = if self == Self::Ecb { "ECB" } else { "all" };
        let (agency, id) = dataset.split_once([':', ',']).unwrap_or((any_agency, dataset));
        let (agency, id) = (check_code(agency)?, check_code(id)?);
        let path = match self {
            Self::Imf => format!("structure/dataflow/{agency}/{id}/+?references=descendants"),
            Self::Oecd | Self::Ecb => format!("dataflow/{agency}/{id}/latest?references=all"),
        };
        let response = self.structures(&path)?;
        let structure = match (response.status, self) {
            (204 | 404, _) => None,
            (_, Self::Imf) => json_structure::structure(&response.success()?, id)?,
            _ => response.success()?.xml(|xml| Ok(xml_structure::structure(xml, id)))?,
        };
        structure.with_context(|| format!("the {} has no dataset {dataset}; search for its id", self.name()))
    }

    /// `key` has the codes wanted in each dimension, in order; none means any.
    pub fn data(self, structure: &Structure, key: &[Vec<String>], span: &Span) -> Result<http::Response> {
        let Flow { agency, id, version, .. } = &structure.flow;
        let any = if self == Self::Imf { "*" } else { "" };
        let parts: Vec<_> =
            key.iter().map(|codes| if codes.is_empty() { any.into() } else { codes.join("+") }).collect();
        let path = parts.join(".");
        let csv = |flow: &str, format| {
            let request = self.get(&format!("data/{flow}/{path}")).query("format", format);
            request.query_opt("startPeriod", span.from.as_ref()).query_opt("endPeriod", span.to.as_ref())
        };
        self.send(match self {
            Self::Oecd => csv(&format!("{agency},{id},{version}"), "csv"),
            Self::Ecb => csv(id, "csvdata"),
            Self::Imf => {
                let frequency = structure.dimensions.iter().position(|id| id.starts_with("FREQ"));
                self.get(&format!("data/dataflow/{agency}/{id}/+/{path}"))
                    .header("accept", "application/json")
                    .query("dimensionAtObservation", "TIME_PERIOD")
                    .query("attributes", "dsd")
                    .query("measures", "all")
                    .query_opt("c[TIME_PERIOD]", frequency.and_then(|place| imf_times(&parts[place], span)))
            }
        })
    }

    fn get(self, path: &str) -> http::Request {
        let api = match self {
            Self::Oecd => "https://sdmx.oecd.org/public/rest",
            Self::Imf => "https://api.imf.org/external/sdmx/3.0",
            Self::Ecb => "https://data-api.ecb.europa.eu/service",
        };
        // The OECD fails on some other values.
        http::get(format!("{api}/{path}")).header("accept-language", "en")
    }

    fn structures(self, path: &str) -> Result<http::Response> {
        let format = match self {
            Self::Imf => "application/vnd.sdmx.structure+json;version=2.0.0",
            Self::Oecd | Self::Ecb => "application/vnd.sdmx.structure+xml;version=2.1",
        };
        self.send(self.get(path).header("accept", format))
    }

    fn send(self, request: http::Request) -> Result<http::Response> {
        let response = request.send()?;
        ensure!(response.status != 429, "the {}'s limit on requests is used up; try in an hour", self.name());
        Ok(response)
    }
}

/// The IMF heeds only bounds spelled in the data's own frequency. Without one, the rows are cut here.
fn imf_times(frequency: &str, span: &Span) -> Option<String> {
    let spell = |operator: &str, day: Day| match frequency {
        "A" => Some(format!("{operator}:{}-A1", day.year)),
        "Q" => Some(format!("{operator}:{}-Q{}", day.year, day.quarter())),
        "M" => Some(format!("{operator}:{}-M{:02}", day.year, day.month)),
        _ => None,
    };
    let from = span.from.as_ref().and_then(|from| spell("ge", from.first));
    let to = span.to.as_ref().and_then(|to| spell("le", to.last));
    from.into_iter().chain(to).reduce(|from, to| format!("{from}+{to}"))
}
