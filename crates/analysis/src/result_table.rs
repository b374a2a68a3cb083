//! Keeps the first rows of a result as text, and counts the rest.

use joinscope_engine::{Column, Quoting, Result, Sink};
use joinscope_trace::protocol::{ResultColumn, ResultTable};

/// A cell longer than this is cut. No one reads further in a table, and the page stays light.
const MAX_CELL_CHARS: usize = 500;

#[derive(Default)]
pub(crate) struct FirstRows(pub ResultTable);

impl Sink for FirstRows {
    fn write(&mut self, columns: &[Column]) -> Result<()> {
        let Self(table) = self;
        let shown = columns[0].len().min(ResultTable::SHOWN_ROWS - table.rows.len());
        let cells = |row| columns.iter().map(|column| column.short_text(row, Quoting::Raw, MAX_CELL_CHARS)).collect();
        let places = (0..shown).flat_map(|row| (0..columns.len()).map(move |column| (row, column)));
        let fillers = places.filter(|&(row, column)| columns[column].is_filler(row));
        let first_row = table.rows.len();
        table.fillers.extend(fillers.map(|(row, column)| ((first_row + row) as u32, column as u32)));
        table.rows.extend((0..shown).map(cells));
        table.total_rows += columns[0].len() as u64;
        Ok(())
    }
}

/// What stands for the result of an INSERT.
pub(crate) fn rows_written(written: Vec<(String, u64)>) -> ResultTable {
    let columns = [("table", "String"), ("rows_written", "UInt64")];
    ResultTable {
        columns: columns
            .map(|(name, data_type)| ResultColumn { name: name.to_owned(), data_type: data_type.to_owned() })
            .into(),
        total_rows: written.len() as u64,
        rows: written.into_iter().map(|(table, rows)| vec![table, rows.to_string()]).collect(),
        fillers: Vec::new(),
    }
}
