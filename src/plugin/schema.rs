use anyhow::{Result, anyhow, bail};
use jsonschema::{PatternOptions, Validator};
use serde_json::{Value, json};

const MOST_PROBLEMS: usize = 5;

/// A tool's schema, ready to check arguments.
pub struct Schema {
    source: Value,
    validator: Validator,
}

impl Schema {
    /// Fetches no `$ref`, and takes only patterns that match in linear time.
    pub fn compile(schema: &Value) -> Result<Self> {
        let options = jsonschema::options().offline().with_pattern_options(PatternOptions::regex());
        let validator =
            options.build(schema).map_err(|error| anyhow!("its schema is not usable: {error}"))?;
        Ok(Self { source: schema.clone(), validator })
    }

    /// The first schema in a process costs a millisecond, for the schema that schemas are checked against.
    pub fn warm_up() {
        Self::compile(&json!({"type": "object"})).ok();
    }

    /// Arguments that fit, or an error that shows what would.
    pub fn check(&self, mut arguments: Value) -> Result<Value> {
        if !self.validator.is_valid(&arguments) {
            self.undo_habits(&self.source, &mut arguments);
            let problem = |error: jsonschema::ValidationError| match error.instance_path().as_str() {
                "" => format!("{:.300}", error.to_string()),
                path => format!("{}: {:.300}", &path[1..], error.to_string()),
            };
            let problems: Vec<_> =
                self.validator.iter_errors(&arguments).take(MOST_PROBLEMS).map(problem).collect();
            if !problems.is_empty() {
                bail!("invalid arguments: {}. The tool takes {}", problems.join("; "), self.outline());
            }
        }
        Ok(arguments)
    }

    /// Models send numbers and lists as strings, a year as a number, one string for a list of one, and
    /// `null` for what they leave out. These are undone only where the schema forbids what was sent.
    fn undo_habits(&self, schema: &Value, value: &mut Value) {
        let schema = self.resolve(schema);
        if let Value::String(text) = value
            && forbids(schema, "string")
        {
            let is_one_item = schema["type"] == "array" && !text.trim_start().starts_with('[');
            match serde_json::from_str(text) {
                Ok(Value::Null) => *value = Value::Null,
                _ if is_one_item => *value = Value::Array(vec![value.take()]),
                Ok(parsed) => *value = parsed,
                Err(_) => {}
            }
        }
        match value {
            Value::Number(number) if number.is_u64() && schema["type"] == "string" => {
                *value = number.to_string().into();
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.undo_habits(&schema["items"], item)),
            Value::Object(fields) => fields.retain(|name, field| {
                let schema = self.resolve(&schema["properties"][name]);
                self.undo_habits(schema, field);
                !(field.is_null() && forbids(schema, "null"))
            }),
            _ => {}
        }
    }

    /// Follows a `$ref`, or an `anyOf` with one branch.
    fn resolve<'a>(&'a self, schema: &'a Value) -> &'a Value {
        let schema = match get_branches(schema) {
            [only] if schema["type"].is_null() => only,
            _ => schema,
        };
        let pointer = schema["$ref"].as_str().and_then(|reference| reference.strip_prefix('#'));
        pointer.and_then(|pointer| self.source.pointer(pointer)).unwrap_or(schema)
    }

    /// Such as `{path: string, limit?: integer}`.
    pub fn outline(&self) -> String {
        let required =
            |name: &str| self.source["required"].as_array().is_some_and(|all| all.contains(&name.into()));
        let properties = self.source["properties"].as_object().into_iter().flatten();
        let fields = properties.map(|(name, schema)| {
            let kind = describe_type(self.resolve(schema));
            format!("{name}{}: {kind:.200}", if required(name) { "" } else { "?" })
        });
        format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
    }
}

fn forbids(schema: &Value, kind: &str) -> bool {
    match &schema["type"] {
        Value::String(only) => only != kind,
        Value::Array(kinds) => !kinds.iter().any(|allowed| allowed == kind),
        _ => {
            let branches = get_branches(schema);
            !branches.is_empty() && branches.iter().all(|branch| forbids(branch, kind))
        }
    }
}

fn describe_type(schema: &Value) -> String {
    let alternatives: Vec<_> = match (&schema["enum"], &schema["type"]) {
        (Value::Array(choices), _) => choices.iter().map(Value::to_string).collect(),
        (_, Value::String(kind)) => vec![kind.clone()],
        (_, Value::Array(kinds)) => kinds.iter().filter_map(Value::as_str).map(str::to_owned).collect(),
        _ => get_branches(schema).iter().map(describe_type).collect(),
    };
    if alternatives.is_empty() { "any".to_owned() } else { alternatives.join(" | ") }
}

fn get_branches(schema: &Value) -> &[Value] {
    schema["anyOf"].as_array().map_or(&[], Vec::as_slice)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn schema() -> Schema {
        let properties = json!({
            "code": {"type": "string"},
            "n": {"type": "integer"},
            "tags": {"type": "array", "items": {"$ref": "#/$defs/tag"}},
            "sort": {"type": "string", "enum": ["up", "down"]},
        });
        let defs = json!({"tag": {"type": "number"}});
        Schema::compile(
            &json!({"type": "object", "properties": properties, "required": ["code"], "$defs": defs}),
        )
        .unwrap()
    }

    #[test]
    fn f15_values_sent_as_strings_are_converted_only_where_a_string_is_forbidden() {
        let sent = json!({"code": "007", "n": "5", "tags": "[\"1.5\"]", "sort": null});
        assert_eq!(schema().check(sent).unwrap(), json!({"code": "007", "n": 5, "tags": [1.5]}));
    }

    #[test]
    fn a_whole_number_is_taken_for_a_string_since_its_digits_are_certain() {
        assert_eq!(schema().check(json!({"code": 2020})).unwrap(), json!({"code": "2020"}));
        assert!(schema().check(json!({"code": 2020.10})).is_err());
    }

    #[test]
    fn null_is_omitted_only_if_every_branch_forbids_it() {
        let any_of = |second: &str| json!({"anyOf": [{"type": "integer"}, {"type": second}]});
        let schema =
            Schema::compile(&json!({"properties": {"a": any_of("boolean"), "b": any_of("null")}})).unwrap();
        assert_eq!(schema.check(json!({"a": null, "b": null})).unwrap(), json!({"b": null}));
        assert_eq!(schema.outline(), "{a?: integer | boolean, b?: integer | null}");
    }

    #[test]
    fn an_error_names_the_argument_and_shows_valid_ones() {
        let error = schema().check(json!({"code": "a", "n": "5.5"})).unwrap_err().to_string();
        assert!(error.contains("n: 5.5 is not of type"), "{error}");
        assert!(
            error.ends_with(r#"{code: string, n?: integer, tags?: array, sort?: "up" | "down"}"#),
            "{error}"
        );
    }
}
