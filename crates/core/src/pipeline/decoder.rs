//! Runs the typing heads on span features, under the caller's options.

use sortal_text::Taxonomy;

use super::type_distribution::{EVIDENCE_CLASS_COUNT, TypeDistribution};
use crate::boxes::{Bounds, LabelScore, SearchLimits};
use crate::error::{Error, Result};
use crate::few_shot::PrototypeLogProbs;
use crate::input::Options;
use crate::loaded_model::LoadedModel;
use crate::math::top_k;
use crate::nn::{LabelHead, OpenSetHead, OpenSetLogits, SpanFeatures};
use crate::renamed_types::find_replacement_paths;

/// The heads' result for one span, with indices in place of names.
pub(crate) struct Prediction {
    pub distribution: TypeDistribution,
    pub labels: Option<Vec<LabelScore>>,
    pub bounds: Option<Bounds>,
}

impl Prediction {
    /// `ranked_types` has log-probabilities.
    fn new(mut ranked_types: Vec<(usize, f32)>, unknown_probability: f32) -> Self {
        ranked_types.iter_mut().for_each(|(_, score)| *score = score.exp());
        ranked_types.shrink_to_fit();
        let distribution = TypeDistribution { ranked_types, unknown_probability, is_rejected: false };
        Self { distribution, labels: None, bounds: None }
    }
}

/// Options that have been validated against a model.
pub(crate) struct EntityDecoder<'a> {
    pub(super) model: &'a LoadedModel,
    pub(super) options: &'a Options,
    /// The classes or, in a multi-label model, the rows of the label head.
    pub type_names: &'a [String],
    unknown_threshold: f32,
    /// The indices of the `type_names` that lie in the option `types`.
    known_types: Vec<usize>,
    /// `None` unless this call needs the label head.
    label_head: Option<&'a LabelHead>,
}

impl<'a> EntityDecoder<'a> {
    pub(crate) fn new(model: &'a LoadedModel, options: &'a Options) -> Result<Self> {
        let unknown_threshold = options.threshold.unwrap_or(model.config().unknown_threshold);
        if !(0.0..=1.0).contains(&unknown_threshold) {
            let message = format!("the threshold is a probability from 0 to 1, not {unknown_threshold}");
            return Err(Error::invalid_option(message));
        }
        let is_multi_label = model.config().is_multi_label();
        let needs_label_head = options.labels || options.boxes || is_multi_label;
        let label_head = needs_label_head.then(|| model.require_label_head()).transpose()?;
        if options.boxes {
            model.require_boxes()?;
        }
        let type_names = if is_multi_label { &model.label_names } else { model.taxonomy.classes() };
        let mut known_types = Vec::from_iter(0..type_names.len());
        if let Some(branches) = &options.types {
            validate_branches(branches, &model.taxonomy)?;
            known_types.retain(|&index| {
                branches.iter().any(|branch| Taxonomy::is_within(&type_names[index], branch))
            });
        }
        Ok(Self { model, options, type_names, unknown_threshold, known_types, label_head })
    }

    /// A prediction for each span of `features`, which has at least one.
    pub(crate) fn predict(&self, features: &SpanFeatures) -> Vec<Prediction> {
        let open_set_head = self.model.network.open_set_head.as_ref();
        let mut predictions =
            open_set_head.map_or_else(Vec::new, |head| self.predict_open_set(head, features));
        let Some(head) = self.label_head else { return predictions };
        let limits = if self.options.labels {
            SearchLimits { min_count: 1, threshold: self.get_label_threshold() }
        } else {
            SearchLimits::top_k(1)
        };
        for (index, query) in head.build_queries(&features.contextual).rows().enumerate() {
            let needs_search = self.options.labels || open_set_head.is_none();
            let labels = needs_search.then(|| head.search(query, &self.model.output_label_rows, limits));
            if let (None, Some(labels)) = (open_set_head, &labels) {
                predictions.push(self.decode_multi_label(head, query, labels[0]));
            }
            predictions[index].labels = labels.filter(|_| self.options.labels);
            predictions[index].bounds = self.options.boxes.then(|| Bounds::from_corners(query));
        }
        predictions
    }

    fn predict_open_set(&self, head: &OpenSetHead, features: &SpanFeatures) -> Vec<Prediction> {
        let network = &self.model.network;
        let margins = network
            .prototype_classifier
            .as_ref()
            .map(|classifier| classifier.compute_similarity_margins(features));
        let logits = head.compute_logits(&features.contextual, network.mahalanobis_scorer.as_ref());
        let decode_span = |(index, logits)| {
            self.decode_open_set(logits, margins.as_ref().map(|margins| margins.row(index)))
        };
        logits.iter().enumerate().map(decode_span).collect()
    }

    fn decode_open_set(&self, logits: &OpenSetLogits, similarity_margins: Option<&[f32]>) -> Prediction {
        let config = self.model.config();
        let ood_scores = logits.compute_ood_scores();
        let mut log_probabilities = logits.compute_log_probabilities(config.temperature);
        let mut unknown_probability = config.unknown_calibration.compute_probability(ood_scores);
        if let Some(margins) = similarity_margins {
            let prototypes =
                PrototypeLogProbs::new(margins, config.unknown_calibration.compute_logit(ood_scores));
            log_probabilities =
                prototypes.combine_with_trained(&log_probabilities, config, &self.model.taxonomy);
            unknown_probability *= prototypes.no_taught_type.exp();
        }
        let count = self.get_candidate_count().max(EVIDENCE_CLASS_COUNT);
        Prediction::new(top_k(log_probabilities.into_iter().enumerate(), count), unknown_probability)
    }

    /// The type is the best known label, provided that it is among the predicted labels.
    fn decode_multi_label(&self, head: &LabelHead, query: &[f32], best_label: LabelScore) -> Prediction {
        let candidate_count = self.get_candidate_count();
        let ranked_scores = if self.known_types.len() == self.type_names.len() && candidate_count == 1 {
            vec![best_label]
        } else {
            head.search(query, &self.known_types, SearchLimits::top_k(candidate_count))
        };
        let probability = ranked_scores[0].log_probability.exp();
        let ranked_types = ranked_scores.iter().map(|score| (score.row, score.log_probability)).collect();
        let mut prediction = Prediction::new(ranked_types, 1.0 - probability);
        prediction.distribution.is_rejected =
            ranked_scores[0].row != best_label.row && probability <= self.get_label_threshold();
        prediction
    }

    /// The type of a span, and the probability of that answer if the span is a mention.
    pub(crate) fn select_type(&self, distribution: &TypeDistribution) -> (Option<&'a str>, f32) {
        if distribution.unknown_probability > self.unknown_threshold || distribution.is_rejected {
            return (None, distribution.unknown_probability);
        }
        if self.model.config().is_multi_label() {
            let (index, probability) = distribution.ranked_types[0];
            return (Some(&self.type_names[index]), probability);
        }
        let (path, probability) = distribution.find_deepest_sure_node(self.type_names);
        let is_selected =
            |branches: &Vec<String>| branches.iter().any(|branch| Taxonomy::is_within(path, branch));
        (
            self.options.types.as_ref().is_none_or(is_selected).then_some(path),
            probability * (1.0 - distribution.unknown_probability),
        )
    }

    fn get_candidate_count(&self) -> usize {
        self.options.top.unwrap_or(1).max(1)
    }

    fn get_label_threshold(&self) -> f32 {
        self.model.config().label_config().expect("the model has a label head").threshold
    }
}

fn validate_branches(branches: &[String], taxonomy: &Taxonomy) -> Result<()> {
    const MAX_LISTED_ROOTS: usize = 20;
    if let Some(branch) = branches.iter().find(|branch| !taxonomy.contains(branch)) {
        let replacements = find_replacement_paths(branch);
        if !replacements.is_empty() && replacements.iter().all(|path| taxonomy.contains(path)) {
            let replacements = replacements.join(", ");
            return Err(Error::invalid_option(format!(
                "the model has no type {branch:?}; it is now {replacements}"
            )));
        }
        let roots = taxonomy.paths().into_iter().filter(|path| Taxonomy::ancestors(path).count() == 1);
        let roots = Vec::from_iter(roots.take(MAX_LISTED_ROOTS)).join(", ");
        return Err(Error::invalid_option(format!(
            "the model has no type {branch:?}; its top level has {roots}"
        )));
    }
    if branches.is_empty() {
        return Err(Error::invalid_option("the list of types is empty; leave it out to use them all"));
    }
    Ok(())
}
