//! Names that every model protocol accepts.

use heck::ToSnakeCase;

pub const LONGEST_NAME: usize = 64;

/// In snake case, without the echo of a path like `/line/{line}`.
pub fn words(text: &str) -> String {
    let snake = text.to_snake_case();
    let mut words: Vec<_> = snake.split('_').collect();
    words.dedup();
    words.join("_")
}

/// Letters, digits and underscores, not starting with a digit, and not yet taken.
pub fn portable(wanted: &str, longest: usize, is_taken: impl Fn(&str) -> bool) -> String {
    let words = wanted.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|it| !it.is_empty());
    let mut name = words.collect::<Vec<_>>().join("_");
    if !name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
        name.insert(0, 'n');
    }
    let endings = (1..).map(|number| if number == 1 { String::new() } else { format!("_{number}") });
    let mut names = endings.map(|ending| format!("{name:.0$}{ending}", longest - ending.len()));
    names.find(|name| !is_taken(name)).expect("the numbers never end")
}

pub fn is_portable(name: &str) -> bool {
    name.len() <= LONGEST_NAME && portable(name, LONGEST_NAME, |_| false) == name
}
