//! Choosing from a list by number.

use anyhow::{Result, ensure};

use crate::cli::output::{self, ACCENT, DIM, PLAIN, Styled, WARNING};
use crate::cli::prompt;
use crate::model::Available;
use crate::render::price_words;

/// `row` gives an item's name and a remark. None if the user chooses nothing.
pub async fn pick<'a, T>(
    noun: &str,
    items: &'a [T],
    row: impl Fn(&T) -> [String; 2],
) -> Result<Option<&'a T>> {
    let rows: Vec<_> = items.iter().map(row).collect();
    let room = output::size().1.saturating_sub(5);
    let widest_remark = rows.iter().map(|[_, remark]| remark.len()).max().unwrap_or(0);
    let name_room = room.saturating_sub(widest_remark + 2).max(room.min(40));
    let names: Vec<_> = rows.iter().map(|[name, _]| Styled::new(&PLAIN, name).clip(name_room)).collect();
    let column = names.iter().map(Styled::width).max().unwrap_or(0) + 2;
    for (number, (name, [_, remark])) in (1..).zip(names.into_iter().zip(&rows)) {
        let remark = format!("{:1$}{remark}", "", column - name.width());
        let line = name.and(&DIM, if column + widest_remark <= room { remark.trim_end() } else { "" });
        output::line(Styled::new(&ACCENT, &format!("{number:>2}  ")).then(line))?;
    }
    loop {
        let answer = prompt::ask(&format!("{noun} (a number, or Enter for none):")).await.unwrap_or_default();
        let chosen = answer.parse::<usize>().ok().and_then(|number| items.get(number.checked_sub(1)?));
        if chosen.is_some() || answer.is_empty() {
            return Ok(chosen);
        }
        output::line(Styled::new(&WARNING, &format!("Type a number from 1 to {}.", items.len())))?;
    }
}

pub async fn pick_model(available: &Available, current: Option<&str>) -> Result<Option<String>> {
    available.problems.iter().try_for_each(|it| output::line(output::fit(Styled::new(&WARNING, it))))?;
    ensure!(!available.models.is_empty(), "no model can be used now; `alala doctor` says why");
    let chosen = pick("Model", &available.models, |model| {
        let mark = if Some(model.name.as_str()) == current { " (in use)" } else { "" };
        let unit = if model.price.is_some_and(|it| !it.is_free()) { " a million tokens" } else { "" };
        [format!("{}{mark}", model.name), format!("price: {}{unit}", price_words(model))]
    });
    Ok(chosen.await?.map(|model| model.name.clone()))
}
