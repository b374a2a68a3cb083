//! Keeps the first rows of a result as text, and counts the rest.

use joinscope_engine::{Column, Quoting, Result, Sink};
use joinscope_trace::protocol::ResultTable;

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
