//! Spilled blocks go to one file in OPFS. They stay in memory while they are few, or if the browser refuses them.

use std::cell::{Cell, OnceCell};
use std::io;
use std::rc::Rc;

use futures::channel::oneshot;
use joinscope_engine::SpillStore;
use js_sys::Promise;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};

/// Blocks are written together once they have this many bytes. So a small figure never touches the page's storage.
const HELD_BYTES: usize = 4 << 20;

#[wasm_bindgen(raw_module = "joinscope-spill-file")]
extern "C" {
    type Handle;

    #[wasm_bindgen(js_name = sweepSpillFiles)]
    pub fn sweep();

    #[wasm_bindgen(js_name = openSpillFile)]
    fn open() -> Promise;

    #[wasm_bindgen(method, catch)]
    fn write(this: &Handle, bytes: &[u8], at: f64) -> Result<usize, JsValue>;

    #[wasm_bindgen(method, catch)]
    fn read(this: &Handle, bytes: &mut [u8], at: f64) -> Result<usize, JsValue>;

    #[wasm_bindgen(method)]
    fn remove(this: &Handle);
}

struct File(Handle);

impl Drop for File {
    fn drop(&mut self) {
        self.0.remove();
    }
}

/// A file opens asynchronously, and a store cannot wait. So it leaves this for the run's next pause to wait on.
pub type Opening = Rc<Cell<Option<oneshot::Receiver<()>>>>;

enum Piece {
    Held(Vec<u8>),
    Written { at: u64 },
}

#[derive(Default)]
pub struct OpfsStore {
    pieces: Vec<Piece>,
    /// The first piece that is still to be written, and the bytes from there on.
    first_waiting: usize,
    waiting_bytes: usize,
    file: Rc<OnceCell<File>>,
    file_bytes: u64,
    /// `None` once the file has been asked for.
    opening: Option<Opening>,
}

impl OpfsStore {
    pub fn new(opening: Opening) -> Self {
        Self { opening: Some(opening), ..Self::default() }
    }

    fn write_waiting(&mut self) {
        if let Some(opening) = self.opening.take() {
            let (file, (done, is_done)) = (self.file.clone(), oneshot::channel());
            opening.set(Some(is_done));
            // A task of its own, so that the file is removed even if the run is cancelled meanwhile.
            spawn_local(async move {
                if let Ok(handle) = JsFuture::from(open()).await {
                    file.get_or_init(|| File(handle.unchecked_into()));
                }
                drop(done);
            });
        }
        let Some(File(handle)) = self.file.get() else { return };
        let waiting = &mut self.pieces[self.first_waiting..];
        let mut all = Vec::with_capacity(self.waiting_bytes);
        waiting.iter().for_each(|piece| all.extend_from_slice(piece.held()));
        // What the browser has no room for stays in memory.
        if handle.write(&all, self.file_bytes as f64).is_ok_and(|written| written == all.len()) {
            for piece in waiting {
                let at = self.file_bytes;
                self.file_bytes += piece.held().len() as u64;
                *piece = Piece::Written { at };
            }
        }
        (self.first_waiting, self.waiting_bytes) = (self.pieces.len(), 0);
    }
}

impl Piece {
    fn held(&self) -> &[u8] {
        if let Self::Held(bytes) = self { bytes } else { &[] }
    }
}

impl SpillStore for OpfsStore {
    fn put(&mut self, bytes: Vec<u8>) -> io::Result<u64> {
        self.waiting_bytes += bytes.len();
        self.pieces.push(Piece::Held(bytes));
        if self.waiting_bytes >= HELD_BYTES {
            self.write_waiting();
        }
        Ok(self.pieces.len() as u64 - 1)
    }

    fn get(&mut self, ticket: u64, length: usize) -> io::Result<Vec<u8>> {
        match (&self.pieces[ticket as usize], self.file.get()) {
            (&Piece::Written { at }, Some(File(handle))) => {
                let mut bytes = vec![0; length];
                match handle.read(&mut bytes, at as f64) {
                    Ok(read) if read == length => Ok(bytes),
                    _ => Err(io::Error::other("the browser did not give back what was written to it")),
                }
            }
            (piece, _) => Ok(piece.held().to_vec()),
        }
    }

    fn take(&mut self, ticket: u64, length: usize) -> io::Result<Vec<u8>> {
        let Piece::Held(bytes) = &mut self.pieces[ticket as usize] else { return self.get(ticket, length) };
        self.waiting_bytes -= if ticket as usize >= self.first_waiting { length } else { 0 };
        Ok(std::mem::take(bytes))
    }
}
