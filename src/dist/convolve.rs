//! The inner loop of every convolution.

use pulp::{Arch, Simd, WithSimd};

/// For each `(offset, weight)` of `taps`, adds `weight * row[i]` to `sums[offset + i]`.
pub fn convolve(sums: &mut [f64], row: &[f64], taps: &[(usize, f64)]) {
    widely(
        #[inline(always)]
        || {
            let (fours, rest) = taps.as_chunks::<4>();
            for four in fours {
                convolve_four(sums, row, four);
            }
            for &(offset, weight) in rest {
                add_scaled(&mut sums[offset..], row, weight);
            }
        },
    );
}

/// Adds `weight * row[i]` to `sums[i]`. Rows are often short, so the last few go in one partial vector.
#[inline]
pub fn add_row(sums: &mut [f64], row: &[f64], weight: f64) {
    struct AddRow<'a>(&'a mut [f64], &'a [f64], f64);

    impl WithSimd for AddRow<'_> {
        type Output = ();

        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) {
            let ((sums, last_sums), (row, last)) = (S::as_mut_simd_f64s(self.0), S::as_simd_f64s(self.1));
            let weight = simd.splat_f64s(self.2);
            for (sums, row) in sums.iter_mut().zip(row) {
                *sums = simd.add_f64s(*sums, simd.mul_f64s(*row, weight));
            }
            if !last.is_empty() {
                let terms = simd.mul_f64s(simd.partial_load_f64s(last), weight);
                simd.partial_store_f64s(last_sums, simd.add_f64s(simd.partial_load_f64s(last_sums), terms));
            }
        }
    }
    Arch::new().dispatch(AddRow(&mut sums[..row.len()], row, weight));
}

/// Runs `work`, and all that is inlined into it, with the widest vectors that this processor has. Products
/// and sums are never fused, so the result is the same on every processor.
#[inline(always)]
pub fn widely<T>(work: impl FnOnce() -> T) -> T {
    Arch::new().dispatch(work)
}

/// Where all four taps reach, each sum is read and written once for the four.
#[inline(always)]
fn convolve_four(sums: &mut [f64], row: &[f64], taps: &[(usize, f64); 4]) {
    let offsets = taps.map(|(offset, _)| offset);
    let (start, end) =
        offsets.iter().fold((0, usize::MAX), |(start, end), &at| (start.max(at), end.min(at + row.len())));
    if start >= end {
        return taps.iter().for_each(|&(offset, weight)| add_scaled(&mut sums[offset..], row, weight));
    }
    for &(offset, weight) in taps {
        add_scaled(&mut sums[offset..], &row[..start - offset], weight);
        add_scaled(&mut sums[end..], &row[end - offset..], weight);
    }
    let sums = &mut sums[start..end];
    let [a, b, c, d] = offsets.map(|offset| &row[start - offset..][..sums.len()]);
    let weights = taps.map(|(_, weight)| weight);
    for ((((sum, a), b), c), d) in sums.iter_mut().zip(a).zip(b).zip(c).zip(d) {
        *sum += (weights[0] * a + weights[1] * b) + (weights[2] * c + weights[3] * d);
    }
}

#[inline(always)]
fn add_scaled(sums: &mut [f64], row: &[f64], weight: f64) {
    sums.iter_mut().zip(row).for_each(|(sum, chance)| *sum += weight * chance);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn taps_in_fours_add_what_they_would_one_by_one() {
        let taps = [(3, 1.0), (0, 2.0), (5, 3.0), (4, 4.0), (0, 5.0), (1, 6.0), (2, 7.0), (20, 8.0), (7, 9.0)];
        for length in 0..24 {
            let row: Vec<f64> = (1..=length).map(f64::from).collect();
            let (mut sums, mut expected) = ([1.0; 44], [1.0; 44]);
            convolve(&mut sums, &row, &taps);
            for (offset, weight) in taps {
                row.iter().enumerate().for_each(|(at, value)| expected[offset + at] += weight * value);
            }
            assert_eq!(sums, expected, "a row of {length}");
        }
    }
}
