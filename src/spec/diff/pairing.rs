//! Decides which old answer each new one continues.

use std::collections::{HashMap, VecDeque};

use indexmap::IndexMap;

pub trait Item {
    /// Only items with the same identity are ever paired.
    fn identity(&self) -> (&str, String);
    /// Where the item lies, from the widest to the narrowest. It tells items of one identity apart.
    fn home(&self) -> [Option<&str>; 2];
}

/// An old item and a new one. One alone was removed or added.
pub type Pair<'a, T> = (Option<&'a T>, Option<&'a T>);

/// Pairs items of the same identity: first those that share a home, then those that have moved.
/// `result` words what an item came to, exactly.
pub fn pair<'a, T: Item>(old: &'a [T], new: &'a [T], result: impl Fn(&T) -> String) -> Vec<Pair<'a, T>> {
    let mut pairs = Vec::new();
    let mut left = Group { old: old.iter().collect(), new: new.iter().collect() };
    for depth in (0..=2).rev() {
        let mut groups: IndexMap<_, Group<T>> = IndexMap::new();
        let key = |item: &'a T| (item.identity(), item.home()[..depth].to_vec());
        let empty = || Group { old: Vec::new(), new: Vec::new() };
        for item in left.new.drain(..) {
            groups.entry(key(item)).or_insert_with(empty).new.push(item);
        }
        for item in left.old.drain(..) {
            groups.entry(key(item)).or_insert_with(empty).old.push(item);
        }
        for group in groups.into_values() {
            let rest = group.pair_off(&result, &mut pairs);
            left.old.extend(rest.old);
            left.new.extend(rest.new);
        }
    }
    pairs.extend(left.new.into_iter().map(|added| (None, Some(added))));
    pairs.extend(left.old.into_iter().map(|removed| (Some(removed), None)));
    pairs
}

struct Group<'a, T> {
    old: Vec<&'a T>,
    new: Vec<&'a T>,
}

impl<'a, T> Group<'a, T> {
    /// Pairs as many as it can, and gives back the rest.
    ///
    /// Equal results show which items were only reordered, or stayed while others came and went.
    /// Otherwise order is the better guide: 1, 2 that became 2, 3 both went up by one.
    fn pair_off(self, result: impl Fn(&T) -> String, pairs: &mut Vec<Pair<'a, T>>) -> Self {
        let mut rest = self;
        if rest.old.len().max(rest.new.len()) > 1 {
            let (equal, unequal) = rest.split_by(result);
            if rest.old.len() != rest.new.len() || unequal.old.is_empty() {
                pairs.extend(equal);
                rest = unequal;
            }
        }
        let both = rest.old.len().min(rest.new.len());
        pairs.extend(rest.old.drain(..both).zip(rest.new.drain(..both)).map(|(old, new)| (Some(old), Some(new))));
        rest
    }

    /// The pairs with equal results, and the items that are left.
    fn split_by(&self, result: impl Fn(&T) -> String) -> (Vec<Pair<'a, T>>, Self) {
        let mut waiting: HashMap<String, VecDeque<usize>> = HashMap::new();
        for (index, old) in self.old.iter().enumerate() {
            waiting.entry(result(old)).or_default().push_back(index);
        }
        let mut old: Vec<_> = self.old.iter().copied().map(Some).collect();
        let (mut equal, mut new) = (Vec::new(), Vec::new());
        for &item in &self.new {
            match waiting.get_mut(&result(item)).and_then(VecDeque::pop_front) {
                Some(index) => equal.push((old[index].take(), Some(item))),
                None => new.push(item),
            }
        }
        (equal, Self { old: old.into_iter().flatten().collect(), new })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A query, the test that it is in, and its answer.
    type Asked = (&'static str, &'static str, u8);

    impl Item for Asked {
        fn identity(&self) -> (&str, String) {
            (self.0, String::new())
        }

        fn home(&self) -> [Option<&str>; 2] {
            [None, Some(self.1)]
        }
    }

    fn changes(old: &[Asked], new: &[Asked]) -> Vec<(Option<u8>, Option<u8>)> {
        let pairs = pair(old, new, |item| item.2.to_string()).into_iter();
        pairs.map(|(old, new)| (old.map(|old| old.2), new.map(|new| new.2))).filter(|(old, new)| old != new).collect()
    }

    #[test]
    fn moving_or_reordering_changes_nothing() {
        assert_eq!(
            changes(&[("q", "a", 1), ("q", "a", 2), ("r", "a", 3)], &[("r", "b", 3), ("q", "a", 2), ("q", "a", 1)]),
            []
        );
    }

    #[test]
    fn a_query_is_followed_within_its_own_test() {
        let moved = changes(&[("q", "a", 1), ("q", "b", 2)], &[("q", "b", 1), ("q", "a", 2)]);
        assert_eq!(moved, [(Some(2), Some(1)), (Some(1), Some(2))]);
    }

    #[test]
    fn repeats_pair_in_order_unless_one_was_added() {
        let old = [("q", "a", 1), ("q", "a", 2)];
        assert_eq!(changes(&old, &[("q", "a", 2), ("q", "a", 3)]), [(Some(1), Some(2)), (Some(2), Some(3))]);
        assert_eq!(changes(&old, &[("q", "a", 9), ("q", "a", 1), ("q", "a", 2)]), [(None, Some(9))]);
    }
}
