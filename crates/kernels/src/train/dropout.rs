//! Dropout with a stateless mask.

use crate::parallel::{VALUES_PER_TASK, parallel_for_each};
use crate::simd::dispatch_simd;

/// Zeroes each value with `probability`, and divides the others by `1 - probability`.
///
/// The mask is a hash of `seed` and the index, so the same call on the gradient is the backward pass.
pub fn dropout(values: &[f32], probability: f32, seed: u32) -> Vec<f32> {
    let (threshold, scale) =
        ((f64::from(probability) * f64::from(u32::MAX)) as u32, 1.0 / (1.0 - probability));
    let mut output = vec![0.0; values.len()];
    parallel_for_each(
        output.chunks_mut(VALUES_PER_TASK).zip(values.chunks(VALUES_PER_TASK)).enumerate(),
        |(task_index, (output, values))| {
            dispatch_simd(
                #[inline(always)]
                move || {
                    let mut counter = seed.wrapping_add((task_index * VALUES_PER_TASK) as u32);
                    for (output, value) in output.iter_mut().zip(values) {
                        // MurmurHash3's finalizer.
                        let hash = (counter ^ (counter >> 16)).wrapping_mul(0x85eb_ca6b);
                        let hash = (hash ^ (hash >> 13)).wrapping_mul(0xc2b2_ae35);
                        *output = value * if hash < threshold { 0.0 } else { scale };
                        counter = counter.wrapping_add(1);
                    }
                },
            )
        },
    );
    output
}
