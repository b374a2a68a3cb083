//! A temporary file: blocks go in as bytes, and come back in the same order.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use joinscope_trace::Owner;

use crate::block::{Block, ColumnId};
use crate::column::{Column, wire};
use crate::context::Context;
use crate::error::Result;
use crate::host::SpillStore;
use crate::ledger::Reservation;
use crate::settings::Settings;
use crate::types::DataType;

pub(crate) type SharedStore = Rc<RefCell<Box<dyn SpillStore>>>;

/// One to write into and one to compress into, both allocated when the file is created.
const BUFFERS_PER_FILE: u64 = 2;

/// The buffers of a file that has been given so many bytes.
pub(crate) fn file_buffer_bytes(settings: &Settings, written_bytes: u64) -> u64 {
    let each = settings.file_buffer_bytes();
    each * (BUFFERS_PER_FILE + if written_bytes >= each { settings.profile.buffers_per_flushed_file } else { 0 })
}

pub(crate) struct SpillFile {
    context: Rc<Context>,
    store: SharedStore,
    schema: Vec<(ColumnId, DataType)>,
    entries: VecDeque<Entry>,
    written_bytes: u64,
    buffers: Reservation,
}

struct Entry {
    ticket: u64,
    length: usize,
    rows: usize,
    /// These two are kept out of the file, so that watching a run does not change what it spills.
    row_ids: Option<Column>,
    fillers: Vec<crate::column::Fillers>,
}

impl SpillFile {
    pub async fn create(context: &Rc<Context>) -> Result<Self> {
        Ok(Self {
            context: context.clone(),
            store: context.spill_store().await?,
            schema: Vec::new(),
            entries: VecDeque::new(),
            written_bytes: 0,
            buffers: context.ledger.reserve(Owner::Buffers, file_buffer_bytes(&context.settings, 0))?,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Returns the bytes written.
    pub fn write(&mut self, block: &Block) -> Result<u64> {
        if self.schema.is_empty() {
            self.schema = block.columns.iter().map(|(id, column)| (*id, column.data_type.clone())).collect();
        }
        let mut bytes = Vec::new();
        self.schema.iter().for_each(|(id, _)| wire::write(block.column(*id), &mut bytes));
        let length = bytes.len();
        let ticket = self.store.borrow_mut().put(bytes)?;
        let fillers = self.schema.iter().map(|(id, _)| block.column(*id).fillers()).collect();
        self.entries.push_back(Entry { ticket, length, rows: block.rows, row_ids: block.row_ids.clone(), fillers });

        self.written_bytes += length as u64;
        self.buffers.set(file_buffer_bytes(&self.context.settings, self.written_bytes))?;
        Ok(length as u64)
    }

    /// Frees the write buffers of a file that will get no more blocks.
    pub fn finish_writing(&mut self) {
        self.buffers.release();
    }

    /// Takes out the oldest block, and gives its bytes in the file.
    pub fn read(&mut self) -> Result<Option<(Block, u64)>> {
        let Some(entry) = self.entries.pop_front() else { return Ok(None) };
        self.decode(&entry, &self.store.borrow_mut().take(entry.ticket, entry.length)?).map(Some)
    }

    /// The same for any block, which stays in the file.
    pub fn read_at(&self, index: usize) -> Result<(Block, u64)> {
        let entry = &self.entries[index];
        self.decode(entry, &self.store.borrow_mut().get(entry.ticket, entry.length)?)
    }

    fn decode(&self, entry: &Entry, mut bytes: &[u8]) -> Result<(Block, u64)> {
        let columns = self.schema.iter().zip(&entry.fillers).map(|((id, data_type), fillers)| {
            Ok((*id, wire::read(data_type, entry.rows, &mut bytes)?.with_fillers(fillers.clone())))
        });
        Ok((
            Block { rows: entry.rows, columns: columns.collect::<Result<_>>()?, row_ids: entry.row_ids.clone() },
            entry.length as u64,
        ))
    }
}
