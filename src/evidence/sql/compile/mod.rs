//! Compiles a query's syntax tree to the SQL that runs, so that what is analysed is what is executed.
//!
//! One pass resolves names, adds the conversions that SQLite lacks, and describes each expression as a
//! [`Value`]. Each relation also gets a *probe* form, which has the same rows and hidden marker columns.
//! The [`Check`]s that look for defects in the data run on that form.

mod addition;
mod aggregate;
mod arithmetic;
mod calls;
mod checks;
mod choice;
mod coercion;
mod comparison;
mod compound;
mod expression;
mod joins;
mod provenance;
mod relation;
mod scope;
mod select;
mod tables;
mod unpivot;
mod value;
mod windows;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use rusqlite::Connection;
use sqlparser::ast::Statement;
use sqlparser::dialect::SQLiteDialect;
use sqlparser::parser::Parser;

pub(super) use self::arithmetic::INEXACT_REMAINDER;
pub(super) use self::checks::Check;
use self::coercion::TextProfile;
pub(super) use self::provenance::{Condition, PeriodCount, Provenance};
pub(super) use self::relation::Relation;
use self::scope::Scope;
pub(super) use self::unpivot::UnpivotedColumn;
pub(super) use self::value::{DataType, Quotient, Value};
use super::catalog::Catalog;
use crate::record::ColumnRef;

/// Starts the name of every common table expression in the compiled SQL.
const DEFINITION_PREFIX: &str = "relation_";

#[derive(Debug, thiserror::Error)]
pub(super) enum CompileError {
    /// SQLite would give a wrong number. The message has the remedy.
    #[error("{0}")]
    Refused(String),
    /// A table or column is unknown or ambiguous.
    #[error("{0}")]
    Unresolved(String),
    /// The query may still be valid in SQLite.
    #[error("{0}")]
    Unsupported(String),
    #[error(transparent)]
    Database(#[from] rusqlite::Error),
}

type Result<T> = std::result::Result<T, CompileError>;

fn reject_unsupported<T>(construct: impl std::fmt::Display) -> Result<T> {
    Err(CompileError::Unsupported(format!("{:.60} is not supported", construct.to_string())))
}

/// What compiling a query produces beside its result relation.
#[derive(Default)]
pub(super) struct Program {
    /// Every common table expression, under a unique name.
    definitions: Vec<String>,
    pub checks: Vec<Check>,
    /// The stored tables that the query names.
    pub tables: BTreeSet<String>,
    pub constants: Vec<f64>,
    /// By the pseudo-column that stands for an `UNPIVOT`'s labels.
    pub unpivots: BTreeMap<ColumnRef, Vec<UnpivotedColumn>>,
    /// Whether the query uses `row`, `UNPIVOT` or a named table, which SQLite cannot prepare.
    pub uses_extensions: bool,
    /// Whether it reads the result of a query that has no analysis.
    pub reads_unanalysed: bool,
}

impl Program {
    /// Returns `select` preceded by the definitions that it may refer to.
    pub fn format_statement(&self, select: &str) -> String {
        match !select.contains(DEFINITION_PREFIX) || self.definitions.is_empty() {
            true => select.to_owned(),
            false => format!("WITH {} {select}", self.definitions.join(", ")),
        }
    }
}

struct Compiler<'a> {
    db: &'a Connection,
    catalog: Catalog<'a>,
    program: Program,
    /// The enclosing `SELECT`s, outermost first.
    scopes: Vec<Scope>,
    /// The visible common table expressions. `None` while one is being compiled.
    common_tables: Vec<(String, Option<Relation>)>,
    /// The lowest index in `scopes` that a name has resolved to in the current `SELECT`.
    outermost_reference: usize,
    depth: usize,
    next_id: usize,
    earlier_results: HashMap<String, Relation>,
    text_profiles: HashMap<ColumnRef, TextProfile>,
    uniform_units: HashMap<ColumnRef, Vec<String>>,
}

pub(super) fn compile(db: &Connection, catalog: Catalog<'_>, sql: &str) -> Result<(Relation, Program)> {
    let mut compiler = Compiler {
        db,
        catalog,
        program: Program::default(),
        scopes: Vec::new(),
        common_tables: Vec::new(),
        outermost_reference: usize::MAX,
        depth: 0,
        next_id: 0,
        earlier_results: HashMap::new(),
        text_profiles: HashMap::new(),
        uniform_units: HashMap::new(),
    };
    Ok((compiler.compile_statement(sql)?, compiler.program))
}

impl Compiler<'_> {
    fn compile_statement(&mut self, sql: &str) -> Result<Relation> {
        match Parser::parse_sql(&SQLiteDialect {}, sql).as_deref() {
            Ok([Statement::Query(query)]) => self.compile_query(query),
            Ok(_) => reject_unsupported("anything but one SELECT"),
            Err(error) => Err(CompileError::Unsupported(format!("{:.200}", error.to_string()))),
        }
    }

    fn allocate_id(&mut self) -> usize {
        self.next_id += 1;
        self.next_id
    }

    /// Runs `compile` one level deeper, which bounds the recursion.
    fn descend<T>(&mut self, compile: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        const MAX_DEPTH: usize = 400;
        if self.depth == MAX_DEPTH {
            return reject_unsupported(format_args!("nesting of over {MAX_DEPTH} levels"));
        }
        self.depth += 1;
        let result = compile(self);
        self.depth -= 1;
        result
    }

    /// Runs `compile` with no enclosing `SELECT` in scope.
    fn detach<T>(&mut self, compile: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = (std::mem::take(&mut self.scopes), self.outermost_reference);
        let result = compile(self);
        (self.scopes, self.outermost_reference) = outer;
        result
    }

    /// Runs `compile` for numbers that cannot reach the result, such as those of `LIMIT` and `round`.
    fn ignore_constants<T>(&mut self, compile: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let constant_count = self.program.constants.len();
        let result = compile(self);
        self.program.constants.truncate(constant_count);
        result
    }
}

fn join_sql<T: AsRef<str>>(parts: impl IntoIterator<Item = T>, separator: &str) -> String {
    parts.into_iter().map(|part| part.as_ref().to_owned()).collect::<Vec<_>>().join(separator)
}

/// Returns ` KEYWORD parts`, or nothing if there are no `parts`.
fn format_clause<T: AsRef<str>>(keyword: &str, parts: impl IntoIterator<Item = T>) -> String {
    let list = join_sql(parts, ", ");
    if list.is_empty() { list } else { format!(" {keyword} {list}") }
}

pub(super) fn quote_text(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}
