//! Dropped files, between their arrival and the message that they come with.

use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use axum::Json;
use axum::body::Body;
use axum::extract::{Query, State};
use futures_util::TryStreamExt;
use serde::Deserialize;

use super::reply::Refusal;
use super::site::Shared;
use crate::store::{check_file_name, new_id};

const MOST_WAITING: usize = 100;

#[derive(Default)]
pub struct Uploads(Mutex<HashMap<String, Upload>>);

pub struct Upload {
    pub name: String,
    /// It has no path, so it is gone with this value or this process.
    file: File,
}

impl Upload {
    pub fn open(&self) -> Result<impl Read> {
        (&self.file).rewind()?;
        Ok(&self.file)
    }
}

impl Uploads {
    pub fn claim(&self, id: &str) -> Result<Upload> {
        self.0.lock().expect("no holder panics").remove(id).context("a file was lost; attach it again")
    }

    async fn receive(&self, name: String, body: Body, mut file: File, most_mb: u32) -> Result<String> {
        check_file_name(&name)?;
        let (mut chunks, mut size) = (body.into_data_stream(), 0);
        while let Some(chunk) = chunks.try_next().await? {
            size += chunk.len() as u64;
            ensure!(
                size <= u64::from(most_mb) * 1_000_000,
                "{name} is over the limit of {most_mb} MB (limits.file_mb)"
            );
            file.write_all(&chunk)?;
        }
        let (id, mut waiting) = (new_id(), self.0.lock().expect("no holder panics"));
        if waiting.len() == MOST_WAITING {
            waiting.clear();
            anyhow::bail!("a message can have at most {MOST_WAITING} files");
        }
        waiting.insert(id.clone(), Upload { name, file });
        Ok(id)
    }
}

#[derive(Deserialize)]
pub struct Named {
    name: String,
}

pub async fn receive(
    State(site): Shared,
    Query(Named { name }): Query<Named>,
    body: Body,
) -> Result<Json<String>, Refusal> {
    let app = site.app()?;
    let file = tempfile::tempfile_in(&app.folders.home)?;
    Ok(Json(site.uploads.receive(name, body, file, app.config.limits.file_mb.get()).await?))
}
