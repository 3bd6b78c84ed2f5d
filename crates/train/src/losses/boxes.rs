//! The box paper's losses (ETUT, sections 3.2 to 3.5). Every result is `[mentions, labels]`.

use burn::tensor::Tensor;
use sortal::backend::reference::{compute_log_volumes, softplus, split_halves};
use sortal::backend::{Activation, create_tensor, linear, log_intersections, squared_hull_diagonals};
use sortal::format::BoxConfig;

use crate::config::LabelHeadConfig;

/// The minimum distance of a probability from 0 or 1 where its logarithm, or its complement's, is taken.
const PROBABILITY_EPSILON: f32 = 1e-5;

struct LogVolumes {
    /// `[mentions, 1]`.
    mentions: Tensor<2>,
    /// `[1, labels]`.
    labels: Tensor<2>,
    intersections: Tensor<2>,
}

impl LogVolumes {
    fn new(mention_boxes: Tensor<2>, label_boxes: Tensor<2>, box_config: BoxConfig) -> Self {
        let compute_box_log_volumes = |boxes: &Tensor<2>| {
            let [min_corners, max_corners] = split_halves(boxes.clone());
            compute_log_volumes(max_corners - min_corners, box_config.to_gumbel())
        };
        Self {
            mentions: compute_box_log_volumes(&mention_boxes),
            labels: compute_box_log_volumes(&label_boxes).reshape([1, -1]),
            intersections: log_intersections(mention_boxes, label_boxes, box_config.to_gumbel()),
        }
    }
}

/// `ln(1 - p)` from `ln p`.
fn log1mexp(log_probabilities: Tensor<2>) -> Tensor<2> {
    (-log_probabilities.clamp(-40.0, -PROBABILITY_EPSILON).exp()).log1p()
}

/// Eq. 6.
fn log_containment(volumes: &LogVolumes) -> Tensor<2> {
    (volumes.intersections.clone() - volumes.mentions.clone()).clamp_max(0.0)
}

/// Eq. 7, before summation.
fn binary_cross_entropy(log_probabilities: Tensor<2>, targets: Tensor<2>) -> Tensor<2> {
    (targets.clone() - 1.0) * log1mexp(log_probabilities.clone()) - targets * log_probabilities
}

/// Eq. 9, as V(∩) / (V(x) + α (V(y) - V(∩))). `alpha` interpolates between containment (0) and IoU (1).
fn log_adaptive_iou(volumes: &LogVolumes, alpha: f32) -> Tensor<2> {
    if alpha == 0.0 {
        return log_containment(volumes);
    }
    let log_uncovered =
        volumes.labels.clone() + log1mexp(volumes.intersections.clone() - volumes.labels.clone());
    log_containment(volumes) - softplus(log_uncovered - volumes.mentions.clone() + alpha.ln())
}

/// Eq. 10: the distance between two boxes' centers, divided by the diagonal of their bounding box.
fn relative_distance(mention_boxes: Tensor<2>, label_boxes: Tensor<2>) -> Tensor<2> {
    /// Keeps the square root's gradient finite where centers coincide, and the ratio finite for two points.
    const MIN_SQUARED_RATIO: f32 = 1e-10;
    let compute_centers = |boxes: &Tensor<2>| {
        let [min_corners, max_corners] = split_halves(boxes.clone());
        // Relative to the center of the unit cube, which minimizes cancellation error in the squares below.
        (min_corners + max_corners) * 0.5 - 0.5
    };
    let (mention_centers, label_centers) = (compute_centers(&mention_boxes), compute_centers(&label_boxes));
    let label_count = label_boxes.dims()[0];
    let zero_bias = create_tensor(vec![0.0; label_count], label_count, &label_centers.device());
    let dot_products =
        linear(mention_centers.clone(), label_centers.clone(), zero_bias, Activation::None, false);
    let squared_distances = mention_centers.square().sum_dim(1)
        + label_centers.square().sum_dim(1).reshape([1, -1])
        - dot_products * 2.0;
    let squared_diagonals = squared_hull_diagonals(mention_boxes, label_boxes) + MIN_SQUARED_RATIO.sqrt();
    (squared_distances / squared_diagonals).clamp(MIN_SQUARED_RATIO, 1.0).sqrt()
}

/// Eq. 11 and 12.
fn log_proximity(distances: Tensor<2>, margin: f32) -> Tensor<2> {
    (-(distances - margin).clamp(0.0, 1.0 - PROBABILITY_EPSILON)).log1p()
}

/// Eq. 13, before summation.
pub(super) fn box_loss(
    mention_boxes: Tensor<2>,
    label_boxes: Tensor<2>,
    targets: Tensor<2>,
    box_config: BoxConfig,
    head_config: &LabelHeadConfig,
) -> Tensor<2> {
    let volumes = LogVolumes::new(mention_boxes.clone(), label_boxes.clone(), box_config);
    let mut losses = binary_cross_entropy(log_containment(&volumes), targets.clone());
    if head_config.iou_weight > 0.0 {
        let log_iou = log_adaptive_iou(&volumes, head_config.iou_alpha);
        losses = losses + binary_cross_entropy(log_iou, targets.clone()) * head_config.iou_weight;
    }
    if head_config.distance_weight > 0.0 {
        let log_proximity =
            log_proximity(relative_distance(mention_boxes, label_boxes), head_config.distance_margin);
        losses = losses + binary_cross_entropy(log_proximity, targets) * head_config.distance_weight;
    }
    losses
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use sortal::Device;
    use sortal::backend::to_matrix;

    use super::*;

    /// Six boxes: a random one, a nested one, a disjoint one, one with a zero side, a point and the unit cube.
    fn create_boxes(config: BoxConfig, rng: &mut Rng) -> Tensor<2> {
        let [origin, sides] =
            [(); 2].map(|()| Vec::from_iter((0..config.dimensions).map(|_| rng.f32() * 0.25)));
        let create_box = |offset: f32, get_scale: &dyn Fn(usize) -> f32| {
            let min_corner = origin.iter().map(|coordinate| coordinate + offset);
            let max_corner = min_corner
                .clone()
                .zip(&sides)
                .enumerate()
                .map(|(index, (min, side))| min + side * get_scale(index));
            Vec::from_iter(min_corner.chain(max_corner))
        };
        let boxes = [
            create_box(0.0, &|_| 1.0),
            create_box(0.0, &|_| 0.5),
            create_box(0.5, &|_| 1.0),
            create_box(0.1, &|index| f32::from(index > 0)),
            create_box(0.2, &|_| 0.0),
            [0.0, 1.0].map(|coordinate| vec![coordinate; config.dimensions]).concat(),
        ];
        create_tensor(boxes.concat(), config.row_size(), &Device::flex().autodiff()).require_grad()
    }

    /// Configurations, each with equal mention and label boxes.
    fn generate_cases() -> impl Iterator<Item = (BoxConfig, Tensor<2>, Tensor<2>)> {
        (0..24).map(|seed| {
            let mut rng = Rng::with_seed(seed);
            let config = BoxConfig {
                dimensions: 16 * rng.usize(1..=8),
                temperature: [1e-5, 0.00036, 0.1][seed as usize % 3],
                sharpness: [0.1, 1.2471, 5.0, 20.0][seed as usize % 4],
            };
            (config, create_boxes(config, &mut rng.clone()), create_boxes(config, &mut rng))
        })
    }

    #[test]
    fn probabilities_are_in_unit_interval() {
        for (config, mention_boxes, label_boxes) in generate_cases() {
            let volumes = LogVolumes::new(mention_boxes.clone(), label_boxes.clone(), config);
            let log_ious = [0.0, 0.02, 1.0, 10.0].map(|alpha| log_adaptive_iou(&volumes, alpha));
            let log_proximity = log_proximity(relative_distance(mention_boxes, label_boxes), 0.002);
            for log_probabilities in log_ious.into_iter().chain([log_proximity]) {
                let values = to_matrix(log_probabilities);
                assert!(values.iter().all(|value| (0.0..=1.0).contains(&value.exp())), "{config:?}");
            }
        }
    }

    #[test]
    fn losses_and_gradients_are_finite_for_degenerate_boxes() {
        let head_config =
            LabelHeadConfig { iou_weight: 1.0, distance_weight: 1.0, ..LabelHeadConfig::default() };
        for target in [0.0, 0.3, 1.0] {
            for (config, mention_boxes, label_boxes) in generate_cases() {
                let targets = create_tensor(vec![target; 36], 6, &mention_boxes.device());
                let losses =
                    box_loss(mention_boxes.clone(), label_boxes.clone(), targets, config, &head_config);
                let gradients = losses.clone().sum().backward();
                assert!(
                    to_matrix(losses).iter().all(|loss| (0.0..f32::INFINITY).contains(loss)),
                    "{config:?}"
                );
                for boxes in [mention_boxes, label_boxes] {
                    let gradient = to_matrix(boxes.grad(&gradients).unwrap());
                    assert!(gradient.iter().all(|value| value.is_finite()), "{config:?}");
                    assert!(gradient.iter().any(|value| *value != 0.0), "{config:?}");
                }
            }
        }
    }

    #[test]
    fn adaptive_iou_interpolates_between_containment_and_iou() {
        for (config, mention_boxes, label_boxes) in generate_cases() {
            let volumes = LogVolumes::new(mention_boxes, label_boxes, config);
            let [log_containments, log_ious] =
                [0.0, 1.0].map(|alpha| to_matrix(log_adaptive_iou(&volumes, alpha)));
            let [mentions, labels, intersections] =
                [volumes.mentions, volumes.labels, volumes.intersections].map(to_matrix);
            for pair in 0..36 {
                let [mention, label, intersection] =
                    [mentions[pair / 6], labels[pair % 6], intersections[pair]].map(f64::from);
                let max = mention.max(label);
                let union =
                    max + ((mention - max).exp() + (label - max).exp() - (intersection - max).exp()).ln();
                for (actual, expected) in
                    [(log_containments[pair], intersection - mention), (log_ious[pair], intersection - union)]
                {
                    assert!(
                        (f64::from(actual) - expected).abs() < 2e-3,
                        "{config:?}: {actual} != {expected}"
                    );
                }
            }
        }
    }

    #[test]
    fn relative_distance_matches_formula() {
        let create_cube =
            |min, max| create_tensor([[min; 16], [max; 16]].concat(), 32, &Device::flex().autodiff());
        let distance = to_matrix(relative_distance(create_cube(0.0, 0.2), create_cube(0.4, 1.0)));
        assert!((distance[0] - 0.6).abs() < 1e-5);
    }
}
