use alala_types::Chart;
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Cell, Digest, Figure, StoredTable};

/// How to get an answer's evidence again, and what it was the first time. It carries no authority.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    /// The version of this format.
    pub alala_recipe: u32,
    pub question: String,
    pub answer: String,
    pub model: String,
    pub steps: Vec<Step>,
    pub charts: Vec<Chart>,
    pub figures: Vec<Figure>,
}

/// The call or query that made one source.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub source: u32,
    pub tool: String,
    pub arguments: Value,
    /// The digest of the plugin that ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plugin: Option<Digest>,
    /// The sources that a query read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inputs: Vec<u32>,
    /// The digest of the result's text and data, if it had no table.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<Digest>,
    /// The SHA-256 of each file that it read, if it fetched nothing else.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<Digest>,
    pub tables: Vec<KeptTable>,
}

/// A table as it was.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeptTable {
    #[serde(flatten)]
    pub table: StoredTable,
    #[serde(flatten)]
    pub content: Content,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Content {
    Rows(Vec<Vec<Cell>>),
    /// Of the rows in any order, where there are too many to keep.
    Digest(Digest),
}

impl Recipe {
    pub const VERSION: u32 = 1;

    pub fn parse(json: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Head {
            alala_recipe: u32,
        }
        let Head { alala_recipe: version } = serde_json::from_str(json)
            .context("it is not a recipe; make one with `alala export ID --output recipe.json`")?;
        ensure!(
            version == Self::VERSION,
            "it is a version {version} recipe and this Alala reads version {}; update Alala",
            Self::VERSION
        );
        let recipe: Self = serde_json::from_str(json).context("the recipe is damaged")?;
        recipe.check().context("the recipe is damaged")?;
        Ok(recipe)
    }

    fn check(&self) -> Result<()> {
        ensure!(!self.steps.is_empty(), "it has no steps");
        let mut last = 0;
        for Step { source, tables, .. } in &self.steps {
            ensure!(*source > last, "its steps' source numbers do not rise from 1");
            last = *source;
            for KeptTable { table, content } in tables {
                let Content::Rows(rows) = content else { continue };
                ensure!(
                    rows.iter().all(|row| row.len() == table.columns.len()),
                    "a row of {} does not fit its columns",
                    table.name
                );
            }
        }
        Ok(())
    }
}
