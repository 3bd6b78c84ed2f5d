//! Compares the pruned box search with scoring every box.

use fastrand::Rng;
use sortal::boxes::{BoxTable, SearchLimits, log_containment};
use sortal::format::BoxConfig;

/// A box whose center is within `max_shift` of the cube's, with half-sides up to `max_radius`. Some are points.
fn sample_box(config: BoxConfig, max_shift: f32, max_radius: f32, rng: &mut Rng) -> Vec<f32> {
    let (shift, radius) = (max_shift * rng.f32(), max_radius * f32::from(rng.u8(..10) > 0));
    let sides: Vec<_> = (0..config.dimensions)
        .map(|_| (0.5 + shift * (rng.f32() - 0.5), radius * rng.f32().sqrt()))
        .collect();
    [-1.0, 1.0]
        .iter()
        .flat_map(|direction| {
            sides.iter().map(move |(center, radius)| (center + direction * radius).clamp(0.0, 1.0))
        })
        .collect()
}

#[test]
fn pruned_search_matches_exhaustive_search() {
    let mut selective_case_count = 0;
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let config = BoxConfig {
            dimensions: 16 * rng.usize(1..=7),
            temperature: [1e-5, 0.00036, 0.02][rng.usize(..3)],
            sharpness: [0.1, 1.2471, 20.0][rng.usize(..3)],
        };
        let corners: Vec<f32> = (0..200).flat_map(|_| sample_box(config, 0.5, 0.5, rng)).collect();
        let (table, query) = (BoxTable::from_corners(config, &corners), sample_box(config, 0.3, 0.1, rng));
        let candidate_rows: Vec<usize> = (0..200).filter(|_| rng.u8(..4) > 0).collect();
        let limits =
            SearchLimits { min_count: rng.usize(..4), threshold: [0.0, 0.01, 0.3, 1.0][rng.usize(..4)] };

        let score_row = |&row: &usize| (row, log_containment(config, &query, &table.get_corners(&[row]))[0]);
        let mut expected: Vec<_> = candidate_rows.iter().map(score_row).collect();
        assert!(expected.iter().all(|(_, score)| score.is_finite() && *score <= 0.0));
        expected.sort_by(|a, b| b.1.total_cmp(&a.1));
        let passing_count = expected.iter().filter(|(_, score)| *score > limits.threshold.ln()).count();
        expected.truncate(passing_count.max(limits.min_count));
        selective_case_count += usize::from(0 < passing_count && passing_count < candidate_rows.len());

        let actual = table
            .search(&query, &candidate_rows, limits)
            .into_iter()
            .map(|score| (score.row, score.log_probability));
        assert_eq!(Vec::from_iter(actual), expected, "seed {seed}");
    }
    assert!(selective_case_count > 50, "{selective_case_count}");
}
