//! One observation, whichever format it came in.

use std::collections::HashMap;

use alala_sdk::prelude::*;
use alala_sdk::stats::{Code, Observations, Series, Unit, parse_value};

use super::structure::Structure;

pub const PERIOD: &str = "TIME_PERIOD";
pub const VALUE: &str = "OBS_VALUE";
/// The attributes that flag a value, each with its code for nothing to report.
const STATUSES: [(&str, &str); 4] =
    [("OBS_STATUS", "A"), ("STATUS", "A"), ("CONF_STATUS", "F"), ("OBS_CONF", "F")];
const NOT_APPLICABLE: &str = "_Z";
const NATIONAL_CURRENCY: &str = "XDC";

/// An observation's dimensions, attributes and value, by id.
pub type Fields<'a> = HashMap<&'a str, &'a str>;

pub struct Reading<'a> {
    pub structure: &'a Structure,
    pub fields: &'a Fields<'a>,
}

impl Reading<'_> {
    pub fn add_to(&self, observations: &mut Observations) -> Result<()> {
        let field = |id: &str| self.fields.get(id).with_context(|| format!("the reply has no {id}"));
        let code = |id: &String| {
            field(id).map(|code| Code::new(*code, self.structure.name(id, code).unwrap_or(code)))
        };
        let codes = self.structure.dimensions.iter().map(code).collect::<Result<_>>()?;
        let area = self.structure.area().and_then(|id| self.get(id));
        let iso3 = area.and_then(countries::find).map(|country| country.iso3);
        let (period, value) = (field(PERIOD)?, parse_value(field(VALUE)?)?);
        let flag = self
            .flag()
            .or_else(|| (value.is_some() && is_unfinished_year(period)).then(|| "projection".into()));
        observations.add(&Series { codes, iso3, unit: self.unit(area)? }, period, value, flag)
    }

    fn get(&self, id: &str) -> Option<&str> {
        self.fields.get(id).copied().filter(|code| !code.is_empty() && *code != NOT_APPLICABLE)
    }

    fn unit(&self, area: Option<&str>) -> Result<Unit> {
        let unit = ["UNIT_MEASURE", "UNIT"].into_iter().find_map(|id| Some((id, self.get(id)?)));
        let name = unit.map(|(id, code)| match (code, self.get("CURRENCY"), area) {
            // One reply can mix currencies under this one code.
            (NATIONAL_CURRENCY, Some(currency), _) => currency.to_owned(),
            (NATIONAL_CURRENCY, None, Some(area)) => format!("currency of {area}"),
            _ => self.structure.name(id, code).unwrap_or(code).to_owned(),
        });
        let base = self.get("BASE_PER").or_else(|| self.get("REF_YEAR_PRICE"));
        // The IMF's SCALE is no multiplier: it says how to show values that are already in whole units.
        let power =
            self.get("UNIT_MULT").map_or(Ok(0), str::parse).context("the reply's UNIT_MULT is no number")?;
        Ok(Unit {
            name: name.map(|name| base.iter().fold(name, |name, base| format!("{name}, base {base}"))),
            power,
        })
    }

    fn flag(&self) -> Option<String> {
        let words = STATUSES.iter().filter_map(|&(id, normal)| {
            let code = self.get(id).filter(|code| *code != normal)?;
            Some(self.structure.name(id, code).map_or_else(|| format!("status {code}"), str::to_lowercase))
        });
        words.reduce(|all, next| format!("{all}, {next}"))
    }
}

/// Outlooks do not flag their forecasts, but a year that has not ended can have nothing else.
fn is_unfinished_year(period: &str) -> bool {
    period.len() == 4 && iso_time(now() / 1000).is_ok_and(|today| period >= &today[..4])
}
