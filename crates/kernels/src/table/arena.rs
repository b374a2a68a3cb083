//! The bytes of ClickHouse's arena, which holds list nodes and string keys. Whole chunks count, used or not.

/// Kept free at the end of each chunk, for reads that overshoot.
const CHUNK_PADDING_BYTES: u64 = 63;
/// Chunks double up to this size.
const MAX_CHUNK_BYTES: u64 = 128 << 20;

pub(super) struct Arena {
    first_chunk_bytes: u64,
    chunk_bytes: u64,
    used_bytes: u64,
}

fn next_chunk(chunk_bytes: u64, first_chunk_bytes: u64) -> u64 {
    (2 * chunk_bytes).max(first_chunk_bytes).min(MAX_CHUNK_BYTES)
}

/// The chunks of an arena once small allocations have `used` so much of them.
pub fn arena_bytes(first_chunk_bytes: u64, used: u64) -> u64 {
    let (mut total, mut chunk) = (0, 0);
    while total < used && chunk < MAX_CHUNK_BYTES {
        chunk = next_chunk(chunk, first_chunk_bytes);
        total += chunk;
    }
    total + used.saturating_sub(total).next_multiple_of(MAX_CHUNK_BYTES)
}

impl Arena {
    pub fn new(first_chunk_bytes: u64) -> Self {
        Self { first_chunk_bytes: first_chunk_bytes.min(MAX_CHUNK_BYTES), chunk_bytes: 0, used_bytes: 0 }
    }

    /// Returns the bytes of the new chunk that this takes, or 0. `align` is a power of two.
    #[inline]
    pub fn allocate(&mut self, bytes: u64, align: u64) -> u64 {
        let end = ((self.used_bytes + align - 1) & !(align - 1)) + bytes;
        if end + CHUNK_PADDING_BYTES <= self.chunk_bytes {
            self.used_bytes = end;
            return 0;
        }
        let usual = next_chunk(self.chunk_bytes, self.first_chunk_bytes);
        self.chunk_bytes = usual.max(bytes + CHUNK_PADDING_BYTES).next_multiple_of(self.first_chunk_bytes);
        self.used_bytes = bytes;
        self.chunk_bytes
    }
}
