//! The engine's loops over rows. They know nothing of SQL, types or the ledger.
//!
//! This crate is built for speed, whatever its callers are built for. So its entry points are not generic: an instance
//! made in another crate would be compiled with that one.
//!
//! Two things cost far more than instructions do, and shape the code:
//!
//! - A branch on data is mispredicted. So a loop that keeps some rows writes every row, and counts only those it keeps.
//! - A read from a large array misses the cache, and wasm has no prefetch. But the processor waits for many misses at
//!   once if they come close together. So such reads get a short loop of their own.

pub mod filters;
pub mod groups;
pub mod hashing;
pub mod merge;
pub mod pairs;
pub mod select;
pub mod sort;
pub mod strings;
pub mod table;

/// Keeps the loop that calls it from being vectorized. Wasm's vectors have no gather and no quick 64-bit product, so a
/// loop of table look-ups or of hashes would only grow larger and slower.
#[inline(always)]
fn stay_scalar() {
    std::hint::black_box(());
}
pub mod values;
