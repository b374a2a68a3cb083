//! What kind of table a join needs, and how large that makes a cell.

use std::rc::Rc;

use joinscope_trace::Addressing;

use super::{Keep, KeyShape, Partitioning};
use crate::ledger::Ledger;
use crate::observer::Observer;
use crate::profile::Profile;
use crate::settings::Settings;

pub(in crate::join) struct TableSpec<'a> {
    pub shape: KeyShape,
    pub keep: Keep,
    pub partitioning: Partitioning,
    pub settings: &'a Settings,
    pub ledger: &'a Rc<Ledger>,
    pub observer: Observer,
}

impl TableSpec<'_> {
    pub(super) fn addressing(&self) -> Addressing {
        if matches!(self.shape, KeyShape::Direct { .. }) { Addressing::Direct } else { Addressing::Hashed }
    }

    /// Of each part.
    pub(super) fn first_cells(&self, reserved_keys: u64) -> u64 {
        match self.shape {
            KeyShape::Direct { bytes } => 1 << (8 * bytes),
            _ => self.settings.joinscope_initial_cells.0.clamp(2, 1 << 30).max(2 * reserved_keys).next_power_of_two(),
        }
    }

    /// The cells of a part that has taken so many keys: before its last resize, or 0, and after it.
    pub fn cells_for(&self, keys: u64, reserved_keys: u64) -> [u64; 2] {
        let mut cells = [0, self.first_cells(reserved_keys)];
        while self.addressing() == Addressing::Hashed && keys > cells[1] / 2 {
            cells = [cells[1], grown(cells[1], self.partitioning.fast_growth_cells())];
        }
        cells
    }

    pub fn cell_bytes(&self) -> u64 {
        let bytes = cell_bytes(self.shape, self.keep, self.settings.profile);
        // An array that several threads fill has its cells on word boundaries.
        let is_shared_array =
            matches!((self.shape, self.partitioning), (KeyShape::Direct { .. }, Partitioning::TwoLevel { .. }));
        if is_shared_array && self.keep != Keep::KeyOnly { bytes.next_multiple_of(8) } else { bytes }
    }
}

/// The size that comes after `cells`. Below `fast_growth_cells` a table grows fourfold; from there on, twofold.
pub(super) fn grown(cells: u64, fast_growth_cells: usize) -> u64 {
    cells * if cells < fast_growth_cells as u64 { 4 } else { 2 }
}

/// A cell is a C++ struct of the key and its rows.
fn cell_bytes(shape: KeyShape, keep: Keep, profile: &Profile) -> u64 {
    let (key_bytes, key_align) = shape.size();
    let (rows_bytes, rows_align) = match keep {
        Keep::All => (profile.list_head_bytes, 8),
        Keep::Sorted => (8, 8),
        Keep::First | Keep::Last => (profile.row_ref_bytes, profile.row_ref_align),
        Keep::KeyOnly => (0, 1),
    };
    (key_bytes.next_multiple_of(rows_align) + rows_bytes).next_multiple_of(key_align)
}

#[cfg(test)]
mod tests {
    use joinscope_trace::Version;

    use super::*;

    #[test]
    fn cells_are_as_large_as_in_clickhouse() {
        let sizes = |version, shape| [Keep::All, Keep::First].map(|keep| cell_bytes(shape, keep, Profile::of(version)));
        for (shape, old, new, key_only) in [
            (KeyShape::Direct { bytes: 2 }, [32, 24], [16, 12], 1),
            (KeyShape::Word { bytes: 4 }, [32, 24], [16, 12], 4),
            (KeyShape::Word { bytes: 8 }, [32, 24], [16, 16], 8),
            (KeyShape::Packed { bytes: 16 }, [40, 32], [24, 24], 16),
            (KeyShape::Packed { bytes: 32 }, [56, 48], [40, 40], 32),
            (KeyShape::String, [48, 40], [32, 32], 24),
            (KeyShape::Digest, [40, 32], [24, 24], 16),
        ] {
            assert_eq!((sizes(Version::V24_8, shape), sizes(Version::V26_12, shape)), (old, new), "{shape:?}");
            assert_eq!(cell_bytes(shape, Keep::KeyOnly, Profile::of(Version::V26_12)), key_only, "{shape:?}");
        }
    }
}
