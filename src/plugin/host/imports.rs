//! The world's imports. A refusal goes back to the plugin as an error; a limit ends the call.

use anyhow::{Context, anyhow, ensure};
use jiff::Timestamp;
use wasmtime::Result;

use super::Limit;
use super::bindings::{files, http, runtime, tables};
use super::state::State;
use crate::net::{NetError, Request};
use crate::plugin::Attachments;
use crate::plugin::one_url::web_address;
use crate::record::Cell;
use crate::store::Batch;

const MOST_LOG_BYTES: usize = 256 << 10;
const LARGEST_SCHEMA: usize = 512 << 10;

type Answer<T> = Result<Result<T, String>>;

fn answer<T>(result: anyhow::Result<T>) -> Answer<T> {
    Ok(result.map_err(|error| format!("{error:#}")))
}

impl State {
    fn count_request(&mut self) -> Result<(), Limit> {
        self.requests += 1;
        let most = self.limits.call_requests;
        if self.requests > most.get() { Err(Limit::Requests(most)) } else { Ok(()) }
    }

    async fn exchange(&mut self, request: http::Request) -> anyhow::Result<http::Response> {
        let http::Request { method, url, headers, body } = request;
        let request =
            Request { method: method.parse().map_err(anyhow::Error::msg)?, url, headers, body: body.into() };
        let is_allowed = self.only_url.is_none() || self.only_url == web_address(&request.url);
        ensure!(is_allowed, "only the address in the call's `url` argument is granted");
        let transport = self.call.transport.as_ref().context("no request can be made now")?;
        let (response, exchange) = transport.send(&self.call.access, request).await.inspect_err(|error| {
            self.unreachable |= error.downcast_ref().is_some_and(NetError::is_unreachable);
            if let Some(NetError::MissingKey { name, .. }) = error.downcast_ref() {
                self.missing_key = Some(name.clone());
            }
        })?;
        self.exchanges.push(exchange);
        Ok(http::Response { status: response.status, headers: response.headers, body: response.body.into() })
    }

    fn attachments(&self) -> anyhow::Result<&Attachments> {
        ensure!(self.call.access.grants.files, "this plugin does not hold the `files` grant");
        Ok(&self.call.attachments)
    }

    fn table_answer<T>(&mut self, result: anyhow::Result<T>) -> Answer<T> {
        if let Err(error) = &result {
            self.lost_rows.get_or_insert_with(|| format!("{error:#}"));
        }
        answer(result)
    }
}

impl http::Host for State {
    async fn send(&mut self, request: http::Request) -> Answer<http::Response> {
        self.count_request()?;
        answer(self.exchange(request).await)
    }

    fn origins(&mut self) -> Result<Vec<String>> {
        Ok(self.call.access.grants.origins.iter().map(|grant| grant.url.to_string()).collect())
    }
}

impl files::Host for State {
    fn entries(&mut self) -> Answer<Vec<files::Entry>> {
        self.count_request()?;
        let listed = self.attachments().and_then(Attachments::list);
        answer(listed.map(|all| all.into_iter().map(|(path, size)| files::Entry { path, size }).collect()))
    }

    fn read(&mut self, path: String) -> Answer<Vec<u8>> {
        self.count_request()?;
        let read = self.attachments().and_then(|attached| attached.read(&path, self.limits.file_mb.get()));
        answer(read.map(|(bytes, record)| {
            self.files.push(record);
            bytes
        }))
    }
}

impl tables::Host for State {
    fn create(&mut self, schema: String) -> Answer<u32> {
        if schema.len() > LARGEST_SCHEMA {
            return Err(Limit::Result.into());
        }
        let schema = serde_json::from_str(&schema).map_err(|error| anyhow!("not a table schema: {error}"));
        let table = schema.and_then(|schema| self.call.tables.create(schema));
        self.table_answer(table.map(|table| table as u32))
    }

    async fn append(&mut self, table: u32, cells: Vec<tables::Cell>) -> Answer<()> {
        let cells = cells.into_iter().map(|cell| match cell {
            tables::Cell::Missing => Cell::Missing,
            tables::Cell::Integer(integer) => Cell::Integer(integer),
            tables::Cell::Number(number) => Cell::Number(number),
            tables::Cell::Text(text) => Cell::Text(text),
        });
        let appended = self.call.tables.append(Batch { table: table as usize, cells: cells.collect() }).await;
        let most = self.limits.call_tables_mib;
        if self.call.tables.received_bytes() > most.bytes() {
            return Err(Limit::Tables(most.0).into());
        }
        self.table_answer(appended)
    }

    fn mark_incomplete(&mut self, table: u32, reason: String) -> Answer<()> {
        let marked = self.call.tables.mark_incomplete(table as usize, format!("{reason:.300}"));
        self.table_answer(marked)
    }
}

impl runtime::Host for State {
    fn now(&mut self) -> Result<i64> {
        Ok(self.call.now.unwrap_or_else(Timestamp::now).as_millisecond())
    }

    fn log(&mut self, message: String) -> Result<()> {
        self.log_bytes += message.len() + size_of::<String>();
        if self.log_bytes > MOST_LOG_BYTES {
            return Err(Limit::Log.into());
        }
        self.log.push(message);
        Ok(())
    }
}
