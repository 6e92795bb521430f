use alala_sdk::prelude::*;

/// A country's population by year.
#[derive(Deserialize, JsonSchema)]
struct Population {
    /// ISO code, such as DEU.
    country: String,
}

#[derive(Deserialize)]
struct Year {
    year: u16,
    people: Option<u64>,
}

impl Tool for Population {
    const NAME: &str = "population";

    fn run(self) -> Result<Output> {
        let years: Vec<Year> =
            http::get("https://api.example.org/v1/people").segment(&self.country).json()?;
        let mut table = Table::new("years", [Column::date("year"), Column::integer("people")])?;
        years.iter().try_for_each(|it| table.push(row![it.year, it.people]))?;
        let chart = Block::Chart(Chart::new(ChartKind::Line, "years", "year", "people"));
        Ok(Output::new(format!("{} years for {}.", table.len(), self.country)).card([chart]))
    }
}

alala_sdk::plugin!(Population);
