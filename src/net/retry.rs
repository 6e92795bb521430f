//! Whether and when to ask again.

use std::time::{Duration, SystemTime};

use super::error::origin_of;
use super::transport::Outgoing;
use super::{NetError, Response};
use crate::record::Method;

const RETRIES: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

/// The pause before the next try, or `None` if this outcome is final. A server that asks for more
/// patience than is `left`, or than a person has, is an error.
pub fn pause(
    outgoing: &Outgoing,
    outcome: &Result<Response, NetError>,
    retries: u32,
    left: Duration,
) -> Result<Option<Duration>, NetError> {
    // Repeating anything else could repeat its effect.
    if !matches!(outgoing.method, Method::Get | Method::Head) {
        return Ok(None);
    }
    let asked = match outcome {
        Ok(response @ Response { status: status @ (408 | 429 | 500 | 502..=504), .. }) => {
            let asked = response.header("retry-after").and_then(retry_after).unwrap_or_default();
            if asked > LONGEST_PAUSE.min(left) {
                let origin = origin_of(&outgoing.url);
                return Err(NetError::Busy { origin, status: *status, seconds: asked.as_secs() });
            }
            asked
        }
        Err(NetError::Broken { .. }) => Duration::ZERO,
        _ => return Ok(None),
    };
    let backoff = FIRST_PAUSE.mul_f64(f64::from(1 << retries) * (1.0 + fastrand::f64() / 2.0));
    Ok(Some(asked.max(backoff)).filter(|&pause| retries < RETRIES && pause < left))
}

/// Reads a number of seconds or a date.
fn retry_after(value: &str) -> Option<Duration> {
    match value.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => httpdate::parse_http_date(value).ok()?.duration_since(SystemTime::now()).ok(),
    }
}
