//! One graph attention layer (Veličković et al. 2018) over the taxonomy.

use burn::tensor::Tensor;
use burn::tensor::activation::{leaky_relu, softmax};
use sortal::backend::create_tensor;
use sortal::{Device, Taxonomy};

use crate::tensors::MASKED_LOGIT;

const LEAKY_RELU_SLOPE: f64 = 0.2;

/// Returns an additive attention mask under which a type attends to itself, its parent and its children.
///
/// Shapes: `[paths, paths]`.
pub(super) fn build_adjacency_mask(paths: &[&str], device: &Device) -> Tensor<2> {
    let parents: Vec<_> = paths
        .iter()
        .map(|path| Taxonomy::ancestors(path).filter(|ancestor| ancestor != path).last())
        .collect();
    let is_adjacent =
        |a: usize, b: usize| a == b || parents[a] == Some(paths[b]) || parents[b] == Some(paths[a]);
    let index_pairs = (0..paths.len()).flat_map(|a| (0..paths.len()).map(move |b| (a, b)));
    let mask = index_pairs.map(|(a, b)| if is_adjacent(a, b) { 0.0 } else { MASKED_LOGIT }).collect();
    create_tensor(mask, paths.len(), device)
}

/// Computes the paper's U from its S, which is `type_vectors`.
///
/// Shapes: `type_vectors` and the result are `[types, hidden_size]`, `projection` is `[hidden_size, hidden_size]`,
/// and `attention` is `[hidden_size, 2]`.
pub(super) fn apply_graph_attention(
    type_vectors: Tensor<2>,
    adjacency_mask: Tensor<2>,
    projection: Tensor<2>,
    attention: Tensor<2>,
) -> Tensor<2> {
    let projected_vectors = type_vectors.matmul(projection);
    let node_scores = projected_vectors.clone().matmul(attention);
    let source_scores = node_scores.clone().narrow(1, 0, 1);
    let target_scores = node_scores.narrow(1, 1, 1).transpose();
    let edge_scores = leaky_relu(source_scores + target_scores, LEAKY_RELU_SLOPE);
    softmax(edge_scores + adjacency_mask, 1).matmul(projected_vectors)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn type_attends_only_to_itself_parent_and_children() {
        let device = Device::flex();
        let adjacency_mask = build_adjacency_mask(&["/a", "/a/b", "/a/b/c", "/a/d", "/e"], &device);
        let type_vectors = create_tensor(vec![3.0, 6.0, 12.0, 24.0, 48.0], 1, &device);
        let projection = create_tensor(vec![1.0], 1, &device);
        let attention = create_tensor(vec![0.0; 2], 2, &device);

        let actual = apply_graph_attention(type_vectors, adjacency_mask, projection, attention);
        let expected = create_tensor(vec![11.0, 7.0, 9.0, 13.5, 48.0], 1, &device);
        assert!((actual - expected).abs().max().into_scalar::<f32>() < 1e-4);
    }
}
