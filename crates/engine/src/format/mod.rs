//! Where a result's rows go, and ClickHouse's ways to print them.

mod pretty;
mod rows;
mod table;

use joinscope_sql::ast::Ident;

use self::pretty::{Excerpt, Style};
use self::rows::{Dialect, RowWriter};
use crate::column::Column;
use crate::error::{Error, ErrorCode, Result};
use crate::types::DataType;

/// Takes a result: its header, then its rows a block at a time.
pub trait Sink {
    /// `format` is that of the statement's FORMAT clause.
    fn begin(&mut self, _header: &[Field], _format: Option<Format>) -> Result<()> {
        Ok(())
    }

    fn write(&mut self, columns: &[Column]) -> Result<()>;
}

/// For results that no one will see.
#[derive(Default)]
pub struct Discard;

impl Sink for Discard {
    fn write(&mut self, _: &[Column]) -> Result<()> {
        Ok(())
    }
}

/// A column of a result.
#[derive(Clone)]
pub struct Field {
    pub name: String,
    pub data_type: DataType,
}

#[derive(Clone, Copy)]
pub struct Format(Layout);

#[derive(Clone, Copy)]
enum Layout {
    /// With the number of header lines: none, names, or names and types.
    Rows(Dialect, usize),
    Pretty(Style),
    Null,
    /// One that ClickHouse has. A sink that prints no text can still take it.
    Unprintable(&'static str),
}

/// Each may be followed by `WithNames` or `WithNamesAndTypes`.
const WITH_HEADERS: [(&str, Dialect); 7] = [
    ("TabSeparated", Dialect::Tsv),
    ("TSV", Dialect::Tsv),
    ("TabSeparatedRaw", Dialect::RawTsv),
    ("TSVRaw", Dialect::RawTsv),
    ("Raw", Dialect::RawTsv),
    ("CSV", Dialect::Csv),
    ("JSONCompactEachRow", Dialect::JsonArrays),
];

const PLAIN: [(&str, Layout); 8] = [
    ("JSONEachRow", Layout::Rows(Dialect::JsonObjects, 0)),
    ("JSONLines", Layout::Rows(Dialect::JsonObjects, 0)),
    ("NDJSON", Layout::Rows(Dialect::JsonObjects, 0)),
    ("Markdown", Layout::Rows(Dialect::Markdown, 1)),
    ("MD", Layout::Rows(Dialect::Markdown, 1)),
    ("Values", Layout::Rows(Dialect::Values, 0)),
    ("Vertical", Layout::Pretty(Style::Vertical)),
    ("Null", Layout::Null),
];

const UNPRINTABLE: &str = "Arrow ArrowStream Avro CustomSeparated Hash JSON JSONColumns JSONCompact JSONCompactColumns \
    JSONCompactStrings JSONObjectEachRow JSONStrings JSONStringsEachRow LineAsString MsgPack Native ORC Parquet \
    PrettyJSONEachRow Protobuf RawBLOB RowBinary SQLInsert TSKV Template XML";

impl Format {
    pub const TAB_SEPARATED: Self = Self(Layout::Rows(Dialect::Tsv, 0));
    pub const PRETTY_COMPACT: Self = Self(Layout::Pretty(Style::Compact));

    pub(crate) fn named(Ident { name, span }: &Ident) -> Result<Self> {
        let mut all: Vec<_> = PLAIN.iter().map(|&(name, layout)| (name.to_owned(), layout)).collect();
        for (name, dialect) in WITH_HEADERS {
            let suffixes = ["", "WithNames", "WithNamesAndTypes"].iter().zip(0..);
            all.extend(suffixes.map(|(suffix, lines)| (format!("{name}{suffix}"), Layout::Rows(dialect, lines))));
        }
        for (name, style) in [("Pretty", Style::Full), ("PrettyCompact", Style::Compact), ("PrettySpace", Style::Space)]
        {
            let suffixes = ["", "NoEscapes", "MonoBlock", "NoEscapesMonoBlock"];
            all.extend(suffixes.map(|suffix| (format!("{name}{suffix}"), Layout::Pretty(style))));
        }
        all.extend(UNPRINTABLE.split(' ').map(|name| (name.to_owned(), Layout::Unprintable(name))));
        let found = all.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        found.map(|&(_, layout)| Self(layout)).ok_or_else(|| {
            let error = ErrorCode::UnknownFormat.because(format!("There is no format {name}"));
            error.suggesting(name, all.iter().map(|(known, _)| known.as_str())).at(*span)
        })
    }
}

/// Collects a result as text: in the statement's format, or else in its own.
pub struct Printer {
    format: Format,
    state: Option<State>,
    text: Vec<u8>,
}

enum State {
    Rows(RowWriter),
    Pretty(Excerpt),
}

/// A longer text would not fit in a JavaScript string once it is escaped as JSON.
const MAX_TEXT_BYTES: usize = 256 << 20;

fn check_size(bytes: usize) -> Result<()> {
    if bytes > MAX_TEXT_BYTES {
        let message = "The result is over 256 MiB of text. Add a LIMIT or FORMAT Null, or aggregate it";
        return Err(ErrorCode::TooManyRowsOrBytes.because(message));
    }
    Ok(())
}

impl Default for Printer {
    fn default() -> Self {
        Self::new(Format::TAB_SEPARATED)
    }
}

impl Printer {
    pub fn new(format: Format) -> Self {
        Self { format, state: None, text: Vec::new() }
    }

    pub fn into_text(self) -> String {
        match self.state {
            Some(State::Pretty(excerpt)) => excerpt.text(),
            _ => String::from_utf8_lossy(&self.text).into_owned(),
        }
    }
}

impl Sink for Printer {
    fn begin(&mut self, header: &[Field], format: Option<Format>) -> Result<()> {
        self.state = match format.unwrap_or(self.format).0 {
            Layout::Rows(dialect, lines) => Some(State::Rows(RowWriter::begin(dialect, header, lines, &mut self.text))),
            Layout::Pretty(style) => Some(State::Pretty(Excerpt::new(style, header))),
            Layout::Null => None,
            Layout::Unprintable(name) => return Err(Error::unsupported(format_args!("FORMAT {name}"))),
        };
        Ok(())
    }

    fn write(&mut self, columns: &[Column]) -> Result<()> {
        match &mut self.state {
            Some(State::Rows(writer)) => writer.write(columns, &mut self.text),
            Some(State::Pretty(excerpt)) => excerpt.add(columns),
            None => Ok(()),
        }
    }
}

/// Numbers, dates and times stand to the right of their cells.
fn aligns_right(data_type: &DataType) -> bool {
    matches!(data_type.plain(), DataType::Number(_) | DataType::Decimal(_) | DataType::Temporal(_))
}
