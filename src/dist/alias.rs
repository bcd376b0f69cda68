//! Draws from a fixed distribution in constant time, by Walker's alias method.

use std::sync::Arc;

/// Each slot holds two values, and the chance of the first out of 2^64.
#[derive(Clone, Debug)]
pub struct Alias<T>(Arc<[(u64, [T; 2])]>);

impl<T: Copy> Alias<T> {
    /// `value` gives what to draw for each position in `chances`.
    pub fn new(chances: &[f64], value: impl Fn(usize) -> T) -> Self {
        let scale = chances.len() as f64 / chances.iter().sum::<f64>();
        let mut heights: Vec<f64> = chances.iter().map(|chance| chance * scale).collect();
        let mut slots: Box<[(u64, [T; 2])]> = (0..chances.len()).map(|at| (u64::MAX, [value(at); 2])).collect();
        let (mut short, mut tall): (Vec<usize>, Vec<usize>) = (0..chances.len()).partition(|&at| heights[at] < 1.0);
        while let (Some(low), Some(&high)) = (short.pop(), tall.last()) {
            slots[low] = ((heights[low] * u64::MAX as f64) as u64, [value(low), value(high)]);
            heights[high] -= 1.0 - heights[low];
            if heights[high] < 1.0 {
                short.extend(tall.pop());
            }
        }
        Self(slots.into())
    }

    /// The value that 64 random bits select: the high part of one product picks the slot, and the
    /// low part tosses its coin.
    #[inline]
    pub fn pick(&self, bits: u64) -> T {
        let product = u128::from(bits) * self.0.len() as u128;
        let (share, values) = &self.0[(product >> 64) as usize];
        values[usize::from(product as u64 >= *share)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn evenly_spaced_bits_give_each_index_its_share() {
        let chances = [0.05, 0.5, 0.125, 0.325];
        let alias = Alias::new(&chances, |at| at);
        let mut counts = [0.0; 4];
        (0..1_u64 << 16).for_each(|step| counts[alias.pick(step << 48)] += 1.0 / 65536.0);
        for (count, chance) in counts.into_iter().zip(chances) {
            assert!(f64::abs(count - chance) < 1e-4, "{counts:?}");
        }
    }
}
