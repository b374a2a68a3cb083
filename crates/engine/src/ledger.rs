//! One query's memory, in the bytes that ClickHouse would hold. Every limit and every spill is decided from it.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use joinscope_trace::{Memory, Owner, units};

use crate::error::{ErrorCode, Result};
use crate::exec::Meter;

#[derive(Debug, Default)]
pub(crate) struct Ledger {
    memory: Cell<Memory>,
    peak_bytes: Cell<u64>,
    /// What would have been held had the last refused allocation gone through.
    refused: Cell<Option<Memory>>,
    /// `max_memory_usage`.
    query_limit: Option<u64>,
    /// What is left of `joinscope_capacity` beside the tables.
    room_bytes: u64,
    /// Of the step that is running.
    meter: RefCell<Option<Rc<Meter>>>,
}

/// Bytes held until this is dropped.
#[derive(Debug)]
pub(crate) struct Reservation {
    ledger: Rc<Ledger>,
    owner: Owner,
    bytes: u64,
    tally: Option<Tally>,
    meter: Option<Rc<Meter>>,
}

/// The sum of some reservations, such as those that make up one join's bytes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tally(Rc<Cell<u64>>);

impl Tally {
    pub fn bytes(&self) -> u64 {
        self.0.get()
    }
}

impl Ledger {
    pub fn new(query_limit: Option<u64>, room_bytes: u64) -> Rc<Self> {
        Rc::new(Self { query_limit, room_bytes, ..Self::default() })
    }

    pub fn memory(&self) -> Memory {
        self.memory.get()
    }

    pub fn peak_bytes(&self) -> u64 {
        self.peak_bytes.get()
    }

    pub fn refused(&self) -> Option<Memory> {
        self.refused.get()
    }

    pub fn meter(&self) -> Option<Rc<Meter>> {
        self.meter.borrow().clone()
    }

    /// What `work` opens counts on `meter` for as long as it is held. With none, it goes to the step that is running.
    pub fn on_behalf_of<T>(&self, meter: &Option<Rc<Meter>>, work: impl FnOnce() -> T) -> T {
        let outer = self.meter.replace(meter.clone().or_else(|| self.meter()));
        let result = work();
        self.meter.replace(outer);
        result
    }

    pub fn open(self: &Rc<Self>, owner: Owner) -> Reservation {
        Reservation { ledger: self.clone(), owner, bytes: 0, tally: None, meter: self.meter() }
    }

    pub fn open_in(self: &Rc<Self>, tally: &Tally, owner: Owner) -> Reservation {
        Reservation { ledger: self.clone(), owner, bytes: 0, tally: Some(tally.clone()), meter: self.meter() }
    }

    pub fn reserve(self: &Rc<Self>, owner: Owner, bytes: u64) -> Result<Reservation> {
        let mut reservation = self.open(owner);
        reservation.set(bytes)?;
        Ok(reservation)
    }

    fn admit(&self, memory: Memory) -> Result<()> {
        let over = match self.query_limit {
            Some(limit) if memory.total() > limit => format!("max_memory_usage is {}", units::bytes(limit)),
            // Most of the buffers are ClickHouse's file buffers, which take no room here.
            _ if memory.total() - memory[Owner::Buffers] > self.room_bytes => {
                format!("Joinscope itself has room for {} (joinscope_capacity)", units::bytes(self.room_bytes))
            }
            _ => return Ok(()),
        };
        self.refused.set(Some(memory));
        let holders: Vec<_> = memory
            .holders()
            .iter()
            .map(|(owner, bytes)| format!("{} {}", owner.label(), units::bytes(*bytes)))
            .collect();
        let message = format!("The query needs {} ({}), but {over}", units::bytes(memory.total()), holders.join(", "));
        Err(ErrorCode::MemoryLimitExceeded.because(message))
    }
}

impl Reservation {
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub fn set(&mut self, bytes: u64) -> Result<()> {
        let mut memory = self.ledger.memory();
        memory[self.owner] = memory[self.owner] - self.bytes + bytes;
        if bytes > self.bytes {
            self.ledger.admit(memory)?;
            self.ledger.peak_bytes.set(self.ledger.peak_bytes().max(memory.total()));
        }
        self.ledger.memory.set(memory);
        if let Some(Tally(sum)) = &self.tally {
            sum.set(sum.get() - self.bytes + bytes);
        }
        if let Some(meter) = &self.meter {
            meter.resize(self.bytes, bytes);
        }
        self.bytes = bytes;
        Ok(())
    }

    pub fn add(&mut self, bytes: u64) -> Result<()> {
        self.set(self.bytes + bytes)
    }

    /// Still holds the bytes, but no longer as part of its tally.
    pub fn leave_tally(&mut self) {
        if let Some(Tally(sum)) = self.tally.take() {
            sum.set(sum.get() - self.bytes);
        }
    }

    pub fn release(&mut self) {
        self.set(0).expect("only growth is refused");
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.release();
    }
}
