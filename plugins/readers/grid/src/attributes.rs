/// What a format states about a cell beside its value.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attributes {
    /// The unit that the number format shows, with its scale first: `%`, `$`, `kg`, `million €`, `seconds`.
    pub unit: Option<String>,
    /// A footnote reference that was written as a superscript.
    pub marker: Option<String>,
    /// In spaces. One indent level of a spreadsheet is [`Self::SPACES_PER_INDENT_LEVEL`].
    pub indent: u8,
    pub is_bold: bool,
    /// Whether its formula adds up other cells of its column.
    pub is_column_sum: bool,
    /// Whether its formula adds up other cells of its row.
    pub is_row_sum: bool,
}

impl Attributes {
    pub const SPACES_PER_INDENT_LEVEL: u8 = 3;

    pub const NONE: Self =
        Self { unit: None, marker: None, indent: 0, is_bold: false, is_column_sum: false, is_row_sum: false };
}
