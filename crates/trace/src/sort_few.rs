//! One stable sort for all the short lists. The standard one is compiled anew for each caller, into several kilobytes.

use std::cmp::Ordering;

pub trait SortFew<T> {
    fn sort_few_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    /// Computes each key once.
    fn sort_few_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K);

    fn sort_few(&mut self)
    where
        T: Ord,
    {
        self.sort_few_by(T::cmp);
    }
}

impl<T> SortFew<T> for [T] {
    fn sort_few_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let order = order(self.len(), &|a, b| compare(&self[a], &self[b]));
        rearrange(order, &mut |a, b| self.swap(a, b));
    }

    fn sort_few_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        let keys: Vec<K> = self.iter().map(key).collect();
        rearrange(order(keys.len(), &|a, b| keys[a].cmp(&keys[b])), &mut |a, b| self.swap(a, b));
    }
}

fn order(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut order: Vec<_> = (0..length).collect();
    order.sort_by(|&a, &b| compare(a, b));
    order
}

/// Brings the item at `sources[place]` to each place, one cycle at a time.
fn rearrange(mut sources: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..sources.len() {
        let mut place = start;
        loop {
            let source = std::mem::replace(&mut sources[place], place);
            if source == start {
                break;
            }
            swap(place, source);
            place = source;
        }
    }
}

/// Collects a map or a set an item at a time. A B-tree's own `collect` sorts first, and so brings a sort of its own.
pub fn inserted<C: Default + Extend<T>, T>(items: impl IntoIterator<Item = T>) -> C {
    let mut collection = C::default();
    collection.extend(items);
    collection
}
