use alala_sdk::prelude::*;

/// The height of each high tide at a port.
#[derive(Deserialize, JsonSchema)]
struct Heights {
    port: String,
}

#[derive(Deserialize)]
struct Tide {
    day: String,
    height: f64,
}

impl Tool for Heights {
    const NAME: &str = "heights";

    fn run(self) -> Result<Output> {
        let tides: Vec<Tide> =
            http::get("https://tides.example/v1/tides").query("port", &self.port).json()?;
        let mut table = Table::new("tides", [Column::date("day"), Column::number("height").unit("m")])?;
        tides.iter().try_for_each(|tide| table.push(row![&tide.day, tide.height]))?;
        Ok(Output::new(format!("Tides at {}", self.port)))
    }
}

alala_sdk::plugin!(Heights);
