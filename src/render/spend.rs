//! Tokens and cost in words.

use super::numbers::grouped;
use crate::model::Listed;
use crate::record::{Spend, Tally};

/// Small amounts get more places, so that none passes for nothing.
pub fn dollars(amount: f64) -> String {
    match amount {
        0.0 => "$0".to_owned(),
        ..0.0001 => "under $0.0001".to_owned(),
        ..0.1 => format!("${amount:.4}"),
        _ => format!("${}", grouped(format!("{amount:.2}"))),
    }
}

fn cost(spend: &Spend) -> String {
    match spend.cost() {
        Some(0.0) => "free".to_owned(),
        Some(cost) => dollars(cost),
        None if spend.known_cost > 0.0 => format!("{} and an unknown cost", dollars(spend.known_cost)),
        None => "cost unknown".to_owned(),
    }
}

/// Like "1,200 tokens in (800 cached), 35 out · $0.0021".
pub fn spend_line(spend: &Spend) -> String {
    let cached =
        if spend.cache_read > 0 { format!(" ({} cached)", grouped(spend.cache_read)) } else { String::new() };
    let tokens = match (spend.input, spend.output) {
        (0, 0) => "tokens not reported".to_owned(),
        (input, output) => format!("{} tokens in{cached}, {} out", grouped(input), grouped(output)),
    };
    format!("{tokens} · {}", cost(spend))
}

/// The turn, the conversation's cost where there is more to it, and how full the window is.
pub fn tally_line(tally: &Tally, window: u32) -> String {
    let whole = Some(cost(&tally.conversation)).filter(|whole| *whole != cost(&tally.turn));
    let whole = whole.map(|whole| format!(" · conversation: {whole}"));
    let full = fullness(tally, window).map(|full| format!(" · {full}"));
    spend_line(&tally.turn) + &whole.unwrap_or_default() + &full.unwrap_or_default()
}

/// How full the window is and what the conversation has cost, once it has made a request.
pub fn standing(tally: &Tally, window: u32) -> Option<String> {
    let parts = fullness(tally, window).into_iter().chain([cost(&tally.conversation)]);
    (tally.conversation.requests > 0).then(|| parts.collect::<Vec<_>>().join(" · "))
}

fn fullness(tally: &Tally, window: u32) -> Option<String> {
    tally.context.map(|tokens| format!("window {:.0}% full", tokens as f64 * 100.0 / f64::from(window)))
}

/// Of a million tokens.
pub fn price_words(model: &Listed) -> String {
    match model.price {
        Some(price) if price.is_free() => "free".to_owned(),
        Some(price) => format!("${} in, ${} out", price.input.get(), price.output.get()),
        None if !model.members.is_empty() => format!("as {}", model.members.join(" or ")),
        None => "unknown".to_owned(),
    }
}
