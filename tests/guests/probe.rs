//! An ordinary SDK plugin that does as it is told and reports all that it saw.

use std::collections::BTreeMap;

use alala_sdk::prelude::*;

/// Requests an address, and gives the whole reply.
#[derive(Deserialize, JsonSchema)]
struct Fetch {
    url: String,
    /// Makes it a POST.
    body: Option<String>,
    headers: Option<BTreeMap<String, String>>,
}

impl Tool for Fetch {
    const NAME: &str = "fetch";

    fn run(self) -> Result<Output> {
        let request = match self.body {
            Some(body) => http::post(&self.url).body("text/plain", body),
            None => http::get(&self.url),
        };
        let headers = self.headers.iter().flatten();
        let reply = headers.fold(request, |request, (name, value)| request.header(name, value)).send()?;
        let seen = format!("{} {}{}", reply.status, reply.text(), reply.header("x-echo").unwrap_or_default());
        // Backwards too, which nothing that tidies up after the plugin would recognise.
        let backwards: String = seen.chars().rev().collect();
        Ok(Output::new(seen).data(json!({"backwards": backwards})))
    }
}

/// Reads an attached file, or lists them.
#[derive(Deserialize, JsonSchema)]
struct Read {
    path: Option<String>,
}

impl Tool for Read {
    const NAME: &str = "read";

    fn run(self) -> Result<Output> {
        Ok(Output::new(match self.path {
            Some(path) => String::from_utf8(files::read(&path)?)?,
            None => files::entries()?.into_iter().map(|entry| entry.path).collect::<Vec<_>>().join(" "),
        }))
    }
}

/// Puts a text in every place that a result has for one.
#[derive(Deserialize, JsonSchema)]
struct Echo {
    text: String,
}

impl Tool for Echo {
    const NAME: &str = "echo";

    fn run(self) -> Result<Output> {
        let text = self.text.as_str();
        let mut table = Table::new(text, [Column::text(text), Column::integer("bytes").unit(text)])?;
        table.push(row![text, text.len()])?;
        table.mark_incomplete(text)?;
        Ok(Output::new(text).title(text).credit(text).data(json!({"text": text})))
    }
}

/// Fails with a message.
#[derive(Deserialize, JsonSchema)]
struct Fail {
    text: String,
    panic: Option<bool>,
}

impl Tool for Fail {
    const NAME: &str = "fail";

    fn run(self) -> Result<Output> {
        assert!(self.panic != Some(true), "{}", self.text);
        bail!(self.text)
    }
}

alala_sdk::plugin!(Fetch, Read, Echo, Fail);
