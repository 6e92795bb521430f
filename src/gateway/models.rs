//! The models in use, kept between requests so that their connections are too.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::time::{Duration, Instant};

use super::Refusal;
use crate::agent::Event;
use crate::app::{App, Unattended};
use crate::model::Model;

/// After this a model is looked up again, which finds a new key or a group's member that has come up.
const KEPT_FOR: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Models(Mutex<HashMap<String, Kept>>);

struct Kept {
    model: Arc<Model>,
    /// Whose config it was made from.
    app: Weak<App>,
    since: Instant,
}

impl Models {
    pub async fn get(&self, app: &Arc<App>, name: &str) -> Result<Arc<Model>, Refusal> {
        if let Some(kept) = self.current(app).get(name) {
            return Ok(kept.model.clone());
        }
        let model = app
            .model(Some(name), &Unattended(&|_: Event| {}))
            .await
            .map_err(|error| Refusal::no_model(&error))?;
        let kept = Kept { model: model.into(), app: Arc::downgrade(app), since: Instant::now() };
        Ok(self.current(app).entry(name.into()).or_insert(kept).model.clone())
    }

    fn current(&self, app: &Arc<App>) -> MutexGuard<'_, HashMap<String, Kept>> {
        let mut all = self.0.lock().expect("no holder panics");
        all.retain(|_, kept| kept.app.as_ptr() == Arc::as_ptr(app) && kept.since.elapsed() < KEPT_FOR);
        all
    }
}
