//! `plugin from-openapi`.

use anyhow::Result;
use clap::Args;
use serde_json::json;

use crate::app::App;
use crate::cli::output::{self, Output};
use crate::plugin::openapi::{Choices, Conversion, LeftOut};
use crate::record::Origin;
use crate::render::describe_grants;

const MOST_NAMED: usize = 8;

#[derive(Args)]
pub struct Arguments {
    /// An OpenAPI 3 or Swagger 2.0 description, in JSON or YAML: a file or an https address
    spec: String,
    /// The plugin's name, and that of the folder to write
    #[arg(long)]
    name: String,
    /// Convert only this one: its id or path, where * stands for anything (can be repeated)
    #[arg(long, value_name = "ID")]
    operation: Vec<String>,
    /// Call this address instead of the one in the description, like https://api.example.org/v1
    #[arg(long, value_name = "URL")]
    server: Option<Origin>,
}

pub async fn run(
    app: &App,
    Arguments { spec, name, operation, server }: Arguments,
    out: Output,
) -> Result<()> {
    let choices = Choices { name, operations: operation, server };
    let Conversion { manifest, api, left_out } = app.convert_openapi(&spec, &choices).await?;
    let name = &manifest.name;
    let tools: Vec<_> = api.operations.iter().map(|it| format!("{name}_{}", it.tool.name)).collect();
    let folder = std::path::absolute(name)?.to_string_lossy().into_owned();
    let result = json!({"plugin": name, "folder": folder, "tools": tools, "grants": manifest.grants, "left_out": left_out});
    out.result(&result, || {
        let mut fields = vec![("Tools", some_of(&tools))];
        fields.extend(describe_grants(&manifest.grants));
        fields.extend(
            left_out
                .iter()
                .map(|LeftOut { reason, names }| ("Left out", format!("{}: {reason}", some_of(names)))),
        );
        output::line(output::fields(&fields))?;
        output::say(&format!("Wrote ./{name}. Install it with `alala plugin install {name}`."))
    })
}

fn some_of(names: &[String]) -> String {
    match names.split_at_checked(MOST_NAMED) {
        Some((first, rest @ [_, ..])) => {
            format!("{} and {} more (see README.md)", first.join(", "), rest.len())
        }
        _ => names.join(", "),
    }
}
