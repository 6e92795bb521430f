use alala_types::{Description, ToolDescription};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;

use crate::{Context, Output, Result, schema, table};

/// A struct of arguments that can be run. Its doc comment describes the tool to the model, and those of its
/// fields describe the arguments.
pub trait Tool: DeserializeOwned + JsonSchema {
    /// The model sees it as `<plugin>_<NAME>`.
    const NAME: &str;

    /// The model reads an error, so it should say what to try instead.
    fn run(self) -> Result<Output>;
}

/// Tools that are data and not types. Register them with `plugin!(toolbox = VALUE)`.
pub trait Toolbox {
    fn tools(&self) -> Vec<ToolDescription>;

    /// `arguments` is JSON that fits the tool's schema. None if there is no such tool.
    fn run(&self, tool: &str, arguments: &str) -> Option<Result<Output>>;
}

/// Registers a plugin's tools: `alala_sdk::plugin!(Search, Read);`
#[macro_export]
macro_rules! plugin {
    (toolbox = $toolbox:expr) => {
        #[doc(hidden)]
        #[cfg_attr(target_family = "wasm", unsafe(no_mangle))]
        pub fn alala_plugin_needs_the_plugin_macro() -> &'static dyn $crate::Toolbox {
            const { &$toolbox }
        }
    };
    ($($tool:ty),+ $(,)?) => {
        $crate::plugin!(toolbox = [$($crate::private::Entry::of::<$tool>()),+]);
    };
}

/// A tool with its type erased, so that the rest is compiled once, in the SDK.
pub struct Entry {
    name: &'static str,
    schema: fn(&mut SchemaGenerator) -> Schema,
    run: fn(&str) -> Result<Output>,
}

impl Entry {
    pub const fn of<T: Tool>() -> Self {
        Self { name: T::NAME, schema: T::json_schema, run: run::<T> }
    }

    fn describe(&self) -> ToolDescription {
        let (description, parameters) = schema::describe(self.schema);
        ToolDescription { name: self.name.into(), description, parameters }
    }
}

fn run<T: Tool>(arguments: &str) -> Result<Output> {
    // A unit struct is called with `{}`, and serde reads one only from `null`.
    serde_json::from_str::<T>(arguments)
        .or_else(|error| serde_json::from_str("null").map_err(|_| error))
        .context("the arguments do not fit the tool")?
        .run()
}

impl<const N: usize> Toolbox for [Entry; N] {
    fn tools(&self) -> Vec<ToolDescription> {
        self.iter().map(Entry::describe).collect()
    }

    fn run(&self, tool: &str, arguments: &str) -> Option<Result<Output>> {
        self.iter().find(|entry| entry.name == tool).map(|entry| (entry.run)(arguments))
    }
}

pub fn describe(toolbox: &dyn Toolbox) -> String {
    serde_json::to_string(&Description { tools: toolbox.tools() }).expect("a description is plain JSON")
}

pub fn call(toolbox: &dyn Toolbox, name: &str, arguments: &str) -> Result<String, String> {
    let call = || -> Result<String> {
        let output =
            toolbox.run(name, arguments).with_context(|| format!("this plugin has no tool `{name}`"))??;
        table::check_dropped()?;
        Ok(serde_json::to_string(&output)?)
    };
    call().map_err(|error| format!("{error:#}"))
}

#[cfg(test)]
mod tests {
    use super::{call, describe};
    use crate::prelude::*;

    /// Says hello.
    #[derive(Deserialize, JsonSchema)]
    struct Greet {
        name: String,
    }

    impl Tool for Greet {
        const NAME: &str = "greet";

        fn run(self) -> Result<Output> {
            Ok(Output::new(format!("Hello, {}", self.name)))
        }
    }

    /// Has its table taken away before it is flushed.
    #[derive(Deserialize, JsonSchema)]
    struct Lose;

    impl Tool for Lose {
        const NAME: &str = "lose";

        fn run(self) -> Result<Output> {
            let mut table = Table::new("lost", [Column::integer("n")])?;
            table.push(row![1])?;
            crate::take_tables();
            Ok(Output::new("fine"))
        }
    }

    crate::plugin!(Greet, Lose);

    #[test]
    fn tools_are_described_and_called_by_name() {
        let tools = alala_plugin_needs_the_plugin_macro();
        let description: Value = serde_json::from_str(&describe(tools)).unwrap();
        assert_eq!(description["tools"][0]["description"], "Says hello.");
        assert_eq!(
            description["tools"][1]["parameters"],
            json!({"type": "object", "properties": {}, "additionalProperties": false})
        );
        assert_eq!(call(tools, "greet", r#"{"name":"Ada"}"#).unwrap(), r#"{"text":"Hello, Ada"}"#);
        assert!(call(tools, "greet", "{}").unwrap_err().contains("missing field `name`"));
        assert!(call(tools, "wave", "{}").unwrap_err().contains("no tool `wave`"));
    }

    #[test]
    fn a_failed_flush_on_drop_fails_the_call() {
        let error = call(alala_plugin_needs_the_plugin_macro(), "lose", "{}").unwrap_err();
        assert!(error.contains("table `lost`"), "{error}");
    }
}
