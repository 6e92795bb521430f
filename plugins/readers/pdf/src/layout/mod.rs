//! Groups glyphs into words, phrases, lines and zones. Text runs along x, and y grows downwards.
//! A threshold without a stated unit is in ems.

mod interval;
mod leaders;
mod lexical;
mod lines;
mod phrases;
mod prose;
mod rules;
mod words;
mod zones;

pub use interval::Interval;
pub use leaders::remove_leaders;
pub use lexical::*;
pub use lines::{Line, format_lines, group_lines};
pub use phrases::{Phrase, build_phrases};
pub use prose::mark_prose;
pub use rules::{Rule, Rules};
pub use words::{WORD_GAP, Word, build_words};
pub use zones::split_zones;

/// Returns the lower median.
pub fn find_median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.into_iter().collect();
    sort_by_position(&mut values, |&value| value);
    values.get(values.len().checked_sub(1)? / 2).copied()
}

/// Sorts `items` stably by a coordinate. All item types share one instance of the sort, which keeps the code
/// small.
pub fn sort_by_position<T>(items: &mut Vec<T>, get_position: impl Fn(&T) -> f64) {
    let order = get_sort_order(items.iter().map(get_position).collect());
    let mut slots: Vec<Option<T>> = items.drain(..).map(Some).collect();
    items.extend(order.into_iter().filter_map(|index| slots[index].take()));
}

fn get_sort_order(positions: Vec<f64>) -> Vec<usize> {
    let mut order: Vec<usize> = (0..positions.len()).collect();
    order.sort_by(|&a, &b| positions[a].total_cmp(&positions[b]));
    order
}

/// Sorts `items` and splits them wherever `is_same_cluster(first_of_cluster, item)` is false.
pub fn cluster_by_position<T>(
    mut items: Vec<T>,
    get_position: impl Fn(&T) -> f64,
    is_same_cluster: impl Fn(&T, &T) -> bool,
) -> Vec<Vec<T>> {
    sort_by_position(&mut items, get_position);
    let mut clusters: Vec<Vec<T>> = Vec::new();
    for item in items {
        match clusters.last_mut() {
            Some(cluster) if is_same_cluster(&cluster[0], &item) => cluster.push(item),
            _ => clusters.push(vec![item]),
        }
    }
    clusters
}
