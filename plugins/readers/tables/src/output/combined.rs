//! Reads many files as one table. Each file is read twice: first for its columns, and then for its rows.

use std::collections::HashMap;

use alala_sdk::TableSchema;
use alala_sdk::prelude::*;

use super::{format_count, format_list};

const MAX_GROUP_COUNT: usize = 100;
const MAX_REMARK_COUNT: usize = 10;

/// The tables of several files, grouped by their columns.
#[derive(Default)]
pub struct Combination {
    /// The file that is being read.
    pub path: String,
    groups: Vec<Group>,
    /// The group of each table, in the order in which the tables are read.
    members: Vec<Member>,
    /// In the second pass, the index of the next member.
    next_member: Option<usize>,
}

#[derive(Default)]
struct Group {
    schema: TableSchema,
    /// The index of each column by its key: its name, unit and how many like it precede it.
    indexes: HashMap<(String, Option<String>, usize), usize>,
    /// Whether each column has had a value.
    has_values: Vec<bool>,
    has_several_names: bool,
    has_several_captions: bool,
    row_count: usize,
    member_count: usize,
    table: Option<Table>,
}

struct Member {
    group_index: usize,
    column_indexes: Vec<usize>,
}

impl Combination {
    /// Ends the first pass, and creates a table for each group.
    pub fn start_writing(&mut self) -> Result<()> {
        self.next_member = Some(0);
        for group in &mut self.groups {
            let mut schema = group.schema.clone();
            let labels =
                [(true, "file"), (group.has_several_names, "table"), (group.has_several_captions, "caption")];
            schema.columns.splice(
                0..0,
                labels.into_iter().filter(|(is_needed, _)| *is_needed).map(|(_, name)| Column::text(name)),
            );
            schema.caption = schema.caption.filter(|_| !group.has_several_captions);
            group.table = Some(Table::from_schema(schema)?);
        }
        Ok(())
    }

    pub fn summarize(&self) -> String {
        let summarize = |group: &Group| {
            format!(
                "{}: {} from {}",
                group.schema.name,
                format_count(group.row_count, "row"),
                format_count(group.member_count, "table")
            )
        };
        format_list(self.groups.iter().map(summarize), 20)
    }

    pub(super) fn add_table(&mut self, schema: TableSchema) -> Result<CombinedWriter<'_>> {
        let member_index = match &mut self.next_member {
            Some(next) => std::mem::replace(next, *next + 1),
            None => self.add_member(&schema)?,
        };
        let member =
            self.members.get(member_index).context("a file changed while it was read; read it again")?;
        let group = &mut self.groups[member.group_index];
        let labels = [
            (true, Some(self.path.clone())),
            (group.has_several_names, Some(schema.name)),
            (group.has_several_captions, schema.caption),
        ];
        let labels = labels.into_iter().filter(|(is_needed, _)| *is_needed).map(|(_, label)| label).collect();
        let kinds = schema.columns.iter().map(|column| column.kind).collect();
        Ok(CombinedWriter { group, column_indexes: &member.column_indexes, kinds, labels })
    }

    /// A table joins the first group with which it shares more than half of its column names.
    fn add_member(&mut self, schema: &TableSchema) -> Result<usize> {
        let mut repeat_counts = HashMap::new();
        let make_key = |column: &Column| {
            let name = column.name.to_lowercase();
            let repeat_count =
                *repeat_counts.entry(name.clone()).and_modify(|count| *count += 1).or_insert(0);
            (name, column.unit.clone(), repeat_count)
        };
        let keys: Vec<_> = schema.columns.iter().map(make_key).collect();
        let is_alike = |group: &Group| {
            let shared_count = keys.iter().filter(|key| group.indexes.contains_key(key)).count();
            shared_count * 2 > keys.len().min(group.indexes.len())
        };
        let group_index = self.groups.iter().position(is_alike).unwrap_or(self.groups.len());
        if group_index == self.groups.len() {
            ensure!(
                group_index < MAX_GROUP_COUNT,
                "the files have over {MAX_GROUP_COUNT} different sets of columns; use a narrower pattern"
            );
            let schema = TableSchema {
                name: schema.name.clone(),
                caption: schema.caption.clone(),
                ..TableSchema::default()
            };
            self.groups.push(Group { schema, ..Group::default() });
        }
        let column_indexes = self.groups[group_index].add_schema(schema, keys, &self.path);
        self.members.push(Member { group_index, column_indexes });
        Ok(self.members.len() - 1)
    }
}

impl Group {
    fn add_schema(
        &mut self,
        schema: &TableSchema,
        keys: Vec<(String, Option<String>, usize)>,
        path: &str,
    ) -> Vec<usize> {
        let known_count = self.schema.columns.len();
        let add_column = |(key, column): (_, &Column)| {
            *self.indexes.entry(key).or_insert_with(|| {
                self.schema.columns.push(Column { source_column: None, ..column.clone() });
                self.has_values.push(false);
                self.schema.columns.len() - 1
            })
        };
        let column_indexes: Vec<_> = keys.into_iter().zip(&schema.columns).map(add_column).collect();
        let differs = self.member_count > 0
            && (column_indexes.len() != known_count || self.schema.columns.len() != known_count);
        let warnings =
            schema.warnings.iter().map(String::as_str).chain(
                differs.then_some("Its columns differ from the first file's, so some cells are missing."),
            );
        warnings.for_each(|warning| add_remark(&mut self.schema.warnings, path, warning));
        schema.notes.iter().for_each(|note| add_remark(&mut self.schema.notes, path, note));
        self.has_several_names |= self.schema.name != schema.name;
        self.has_several_captions |= self.schema.caption != schema.caption;
        self.member_count += 1;
        column_indexes
    }

    /// Widens the kind of the column at `index` to hold a value of `kind`.
    fn observe_kind(&mut self, index: usize, kind: Kind, path: &str) {
        let column = &mut self.schema.columns[index];
        if !std::mem::replace(&mut self.has_values[index], true) {
            column.kind = kind;
        } else if column.kind.is_numeric() && kind.is_numeric() {
            column.kind = if kind == Kind::Number { kind } else { column.kind };
        } else if column.kind != kind && column.kind != Kind::Text {
            column.kind = Kind::Text;
            let warning =
                format!("Column {:?} is text, since its kind differs from the first file's.", column.name);
            self.schema.warnings.insert(0, format!("{path}: {warning}"));
        }
    }
}

fn add_remark(remarks: &mut Vec<String>, path: &str, remark: &str) {
    if remarks.len() < MAX_REMARK_COUNT && !remarks.iter().any(|known| known.ends_with(remark)) {
        remarks.push(format!("{path}: {remark}"));
    }
}

/// Receives the rows of one member.
pub(super) struct CombinedWriter<'c> {
    group: &'c mut Group,
    column_indexes: &'c [usize],
    kinds: Vec<Kind>,
    /// The file's path, and any other cells that precede each row.
    labels: Vec<Option<String>>,
}

impl CombinedWriter<'_> {
    pub fn push(&mut self, row: &[Cell]) -> Result<()> {
        let cells = row
            .iter()
            .zip(self.column_indexes)
            .zip(&self.kinds)
            .filter(|((cell, _), _)| **cell != Cell::Missing);
        let Some(table) = &mut self.group.table else {
            let path = self.labels[0].as_deref().unwrap_or_default();
            cells.for_each(|((_, &index), &kind)| self.group.observe_kind(index, kind, path));
            return Ok(());
        };
        let columns = &self.group.schema.columns;
        let mut combined: Vec<Cell> = self.labels.iter().map(|label| label.as_deref().into()).collect();
        combined.resize(self.labels.len() + columns.len(), Cell::Missing);
        for ((cell, &index), _) in cells {
            combined[self.labels.len() + index] = match cell {
                Cell::Number(number) if !columns[index].kind.is_numeric() => number.to_string().into(),
                cell => cell.clone(),
            };
        }
        self.group.row_count += 1;
        table.push(&combined)
    }

    pub fn mark_incomplete(&mut self, reason: &str) -> Result<()> {
        let path = self.labels[0].as_deref().unwrap_or_default();
        self.group
            .table
            .as_mut()
            .map_or(Ok(()), |table| table.mark_incomplete(format!("in {path}, {reason}")))
    }
}
