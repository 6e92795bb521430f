use axum::http::StatusCode;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::Refusal;

/// A JSON object whose fields are taken one by one, so that a fault can be named.
pub struct Fields {
    /// What comes before a field's name in a refusal.
    prefix: String,
    pub left: Map<String, Value>,
}

impl Fields {
    pub fn parse(body: &[u8]) -> Result<Self, Refusal> {
        let left = serde_json::from_slice(body).map_err(|error| {
            let message = format!("the request is not a JSON object: {:.200}", error.to_string());
            Refusal::new(StatusCode::BAD_REQUEST, &message)
        })?;
        Ok(Self { prefix: String::new(), left })
    }

    pub fn of(path: &str, value: Value) -> Result<Self, Refusal> {
        let Value::Object(left) = value else { return Err(Refusal::invalid(path, "it must be an object")) };
        Ok(Self { prefix: format!("{path}."), left })
    }

    pub fn path(&self, name: &str) -> String {
        format!("{}{name}", self.prefix)
    }

    /// Null counts as absent.
    pub fn value(&mut self, name: &str) -> Option<Value> {
        self.left.remove(name).filter(|value| !value.is_null())
    }

    pub fn optional<T: DeserializeOwned>(&mut self, name: &str) -> Result<Option<T>, Refusal> {
        let value = self.value(name).map(serde_json::from_value).transpose();
        value.map_err(|error| Refusal::invalid(&self.path(name), error))
    }

    pub fn required<T: DeserializeOwned>(&mut self, name: &str) -> Result<T, Refusal> {
        self.optional(name)?.ok_or_else(|| Refusal::invalid(&self.path(name), "it is required"))
    }

    /// The objects of a list that may be absent.
    pub fn list(&mut self, name: &str) -> Result<Vec<Self>, Refusal> {
        let items = self.optional::<Vec<Value>>(name)?.unwrap_or_default().into_iter().enumerate();
        items.map(|(place, item)| Self::of(&format!("{}[{place}]", self.path(name)), item)).collect()
    }

    /// The `function` of a tool or a call.
    pub fn function(&mut self) -> Result<Self, Refusal> {
        match self.optional::<String>("type")?.as_deref() {
            None | Some("function") => Self::of(&self.path("function"), self.required("function")?),
            Some(_) => Err(Refusal::unsupported(&self.path("type"), "only function tools are supported")),
        }
    }

    pub fn number_up_to(&mut self, name: &str, most: f64) -> Result<Option<f64>, Refusal> {
        match self.optional(name)? {
            Some(number) if !(0.0..=most).contains(&number) => {
                Err(Refusal::invalid(name, format!("it must be from 0 to {most}")))
            }
            number => Ok(number),
        }
    }
}
