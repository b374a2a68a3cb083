//! Boils a result down to a number, so that two can be compared without being kept.

use std::hash::{DefaultHasher, Hasher};
use std::io::Write;

use joinscope_engine::{Column, Quoting, Result, Sink};
use joinscope_trace::compare::Digest;

#[derive(Default)]
pub(crate) struct Digester(pub Digest);

impl Sink for Digester {
    fn write(&mut self, columns: &[Column]) -> Result<()> {
        let are_floats: Vec<_> = columns.iter().map(|column| is_float(&column.data_type.to_string())).collect();
        let mut text = Vec::new();
        for row in 0..columns[0].len() {
            let mut hasher = DefaultHasher::new();
            for (column, &is_float) in columns.iter().zip(&are_floats) {
                text.clear();
                column.write_text(row, Quoting::Escaped, &mut text);
                // The last digits of a sum follow the order of its rows.
                if is_float && let Ok(Ok(value)) = str::from_utf8(&text).map(str::parse::<f64>) {
                    text.clear();
                    write!(text, "{value:.8e}").expect("a Vec takes any bytes");
                }
                hasher.write(&text);
                hasher.write_u8(b'\t');
            }
            self.0.hash = self.0.hash.wrapping_add(hasher.finish());
        }
        self.0.rows += columns[0].len() as u64;
        Ok(())
    }
}

pub(super) fn is_float(data_type: &str) -> bool {
    data_type.trim_start_matches("Nullable(").starts_with("Float")
}
