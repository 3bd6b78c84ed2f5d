//! k-means clustering.

use sortal_kernels::add_scaled;

use super::matrix::dot;
use super::scores::max_value;

/// Finds the nearest of a fixed set of centroids.
pub struct CentroidIndex {
    /// The centroids, transposed, so that a search is vectorized even in four dimensions.
    transposed: Vec<f32>,
    /// Minus half of each centroid's squared length.
    biases: Vec<f32>,
}

impl CentroidIndex {
    /// `centroids` is a row-major matrix.
    pub fn new(centroids: &[f32], column_count: usize) -> Self {
        let get_column = |column| centroids.iter().skip(column).step_by(column_count).copied();
        Self {
            transposed: (0..column_count).flat_map(get_column).collect(),
            biases: centroids.chunks(column_count).map(|centroid| -0.5 * dot(centroid, centroid)).collect(),
        }
    }

    /// The index of the centroid with the smallest Euclidean distance to `point`.
    pub fn find_nearest(&self, point: &[f32]) -> usize {
        let mut scores = self.biases.clone();
        for (column, &value) in self.transposed.chunks(scores.len()).zip(point) {
            add_scaled(&mut scores, column, value);
        }
        let max_score = max_value(&scores);
        scores.iter().position(|&score| score == max_score).unwrap_or(0)
    }
}

/// The mean of each group's points, as a row-major matrix. The mean of an empty group is zero.
///
/// `groups` has the group index of each row of `points`.
pub fn compute_group_means(
    points: &[f32],
    column_count: usize,
    groups: &[usize],
    group_count: usize,
) -> Vec<f32> {
    let (mut means, mut sizes) = (vec![0.0; group_count * column_count], vec![0.0; group_count]);
    groups.iter().for_each(|&group| sizes[group] += 1.0);
    for (point, &group) in points.chunks(column_count).zip(groups) {
        add_scaled(&mut means[group * column_count..][..column_count], point, 1.0 / sizes[group]);
    }
    means
}

/// Returns the centroids as a row-major matrix, and the index of the nearest centroid to each point.
///
/// The initial centroids are evenly spaced rows of `points`, so the result is deterministic.
pub fn k_means(points: &[f32], column_count: usize, cluster_count: usize) -> (Vec<f32>, Vec<usize>) {
    const ITERATION_COUNT: usize = 12;
    let point_count = points.len() / column_count;
    let assign_points = |centroids: &[f32]| {
        let index = CentroidIndex::new(centroids, column_count);
        Vec::from_iter(points.chunks(column_count).map(|point| index.find_nearest(point)))
    };
    let mut centroids: Vec<f32> = (0..cluster_count)
        .flat_map(|cluster| &points[cluster * point_count / cluster_count * column_count..][..column_count])
        .copied()
        .collect();
    for _ in 0..ITERATION_COUNT {
        centroids = compute_group_means(points, column_count, &assign_points(&centroids), cluster_count);
    }
    let assignments = assign_points(&centroids);
    (centroids, assignments)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn separates_two_clusters_when_both_initial_centroids_are_in_one() {
        let points = [0.0, 0.0, 0.0, 2.0, 1.0, 1.0, 9.0, 9.0, 11.0, 9.0];
        let (centroids, assignments) = k_means(&points, 2, 2);
        assert_eq!(assignments, [0, 0, 0, 1, 1]);
        assert_eq!(centroids[2..], [10.0, 9.0]);
    }
}
