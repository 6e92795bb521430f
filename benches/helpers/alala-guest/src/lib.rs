//! The small call that Alala is timed on: JSON in, JSON out.

use alala_sdk::prelude::*;

/// Says the text back.
#[derive(Deserialize, JsonSchema)]
struct Echo {
    text: String,
}

impl Tool for Echo {
    const NAME: &str = "echo";

    fn run(self) -> Result<Output> {
        Ok(Output::new(self.text))
    }
}

alala_sdk::plugin!(Echo);
