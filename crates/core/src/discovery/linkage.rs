//! Agglomerative clustering, for when the number of clusters is not known.

use std::cmp::Reverse;

use sortal_kernels::linear_f32;

use crate::math::{Matrix, compute_group_means, top_k};

/// Clusters whose points have an average dot product above `min_similarity`, as lists of row indices.
///
/// The largest cluster is first, and each has its most typical point first. Linkage takes quadratic time, so it
/// runs on a sample, and each other point then joins its most similar cluster.
pub(super) fn cluster_by_average_linkage(points: &Matrix, min_similarity: f32) -> Vec<Vec<usize>> {
    const MAX_SAMPLE_SIZE: usize = 2000;
    let stride = points.row_count().div_ceil(MAX_SAMPLE_SIZE);
    let sample = points.select_rows((0..points.row_count()).step_by(stride));
    let similarities = linear_f32(&sample, &sample, &vec![0.0; sample.row_count()]);
    let (assignments, cluster_count) = merge_nearest_neighbors(similarities, min_similarity);
    let centroids = compute_group_means(&sample, sample.column_count(), &assignments, cluster_count);

    let mut clusters = vec![Vec::new(); cluster_count];
    for (index, point) in points.rows().enumerate() {
        let similarities = linear_f32(point, &centroids, &vec![0.0; cluster_count]);
        let cluster = if index.is_multiple_of(stride) {
            Some(assignments[index / stride])
        } else {
            let nearest_cluster = top_k(similarities.iter().copied().enumerate(), 1).pop();
            nearest_cluster.filter(|&(_, similarity)| similarity > min_similarity).map(|(cluster, _)| cluster)
        };
        if let Some(cluster) = cluster {
            clusters[cluster].push((index, similarities[cluster]));
        }
    }
    clusters.sort_by_key(|members| Reverse(members.len()));
    let rank_members = |members: Vec<_>| {
        top_k(members.into_iter(), usize::MAX).into_iter().map(|(index, _)| index).collect()
    };
    clusters.into_iter().map(rank_members).collect()
}

/// The nearest-neighbor chain algorithm on a square matrix of `similarities`.
///
/// Returns the cluster of each point, and the number of clusters.
fn merge_nearest_neighbors(mut similarities: Vec<f32>, min_similarity: f32) -> (Vec<usize>, usize) {
    let point_count = similarities.len().isqrt();
    let (mut members, mut chain) = (Vec::from_iter((0..point_count).map(|point| vec![point])), Vec::new());
    let (mut assignments, mut cluster_count) = (vec![0; point_count], 0);
    while let Some(current_cluster) =
        chain.pop().or_else(|| members.iter().position(|members| !members.is_empty()))
    {
        let active_clusters =
            (0..point_count).filter(|&other| other != current_cluster && !members[other].is_empty());
        let row = &similarities[current_cluster * point_count..][..point_count];
        // A tie goes to the previous cluster of the chain. Otherwise the chain could cycle.
        let nearest = active_clusters.chain(chain.last().copied()).max_by(|&a, &b| row[a].total_cmp(&row[b]));
        match nearest.filter(|&nearest| row[nearest] > min_similarity) {
            Some(nearest) if chain.last() == Some(&nearest) => {
                chain.pop();
                let weight = members[current_cluster].len() as f32
                    / (members[current_cluster].len() + members[nearest].len()) as f32;
                for other in 0..point_count {
                    let [target, source] =
                        [nearest, current_cluster].map(|cluster| similarities[cluster * point_count + other]);
                    let mean = target + weight * (source - target);
                    similarities[nearest * point_count + other] = mean;
                    similarities[other * point_count + nearest] = mean;
                }
                let merged_members = std::mem::take(&mut members[current_cluster]);
                members[nearest].extend(merged_members);
            }
            Some(nearest) => chain.extend([current_cluster, nearest]),
            None => {
                std::mem::take(&mut members[current_cluster])
                    .into_iter()
                    .for_each(|point| assignments[point] = cluster_count);
                cluster_count += 1;
            }
        }
    }
    (assignments, cluster_count)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recovers_all_clusters_when_points_exceed_the_sample_size() {
        let mut rng = fastrand::Rng::with_seed(2);
        let expected = Vec::from_iter((0..4100).map(|_| [0, 0, 0, 1, 1, 2][rng.usize(..6)]));
        let mut sample_point =
            |cluster| Vec::from_iter((0..16).map(|axis| f32::from(axis == cluster) + 0.1 * rng.f32()));
        let points = Matrix::new(expected.iter().flat_map(|&cluster| sample_point(cluster)).collect(), 16);
        let clusters = cluster_by_average_linkage(&points, 0.5);
        assert_eq!(clusters.iter().map(Vec::len).sum::<usize>(), expected.len());
        for (cluster, members) in clusters.iter().enumerate() {
            assert!(members.iter().all(|&index| expected[index] == cluster));
        }
    }
}
