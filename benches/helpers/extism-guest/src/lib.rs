//! The small call that Extism is timed on: JSON in, JSON out.

use extism_pdk::{FnResult, Json, plugin_fn};
use serde::{Deserialize, Serialize};

#[derive(Deserialize, Serialize)]
pub struct Message {
    text: String,
}

#[plugin_fn]
pub fn echo(Json(message): Json<Message>) -> FnResult<Json<Message>> {
    Ok(Json(message))
}
