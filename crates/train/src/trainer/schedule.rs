//! The examples and the learning rate of each step. Both are functions of the seed and the step's index, so a
//! run can resume at any step.

use fastrand::Rng;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::batching::Example;
use crate::config::Recipe;

/// By default a phase has enough epochs for this many steps, within its limits on epochs.
const TARGET_STEP_COUNT: usize = 400;
/// By default an epoch has this many steps, within the limits on a batch's tokens.
const TARGET_STEPS_PER_EPOCH: usize = 64;

/// One of the training phases of a run. Each has its own schedule, optimizer state and checkpoint.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub(crate) enum Phase {
    /// Starts from the pretrained model.
    Initial,
    /// Continues from the initial phase's weights, with generated pseudo-unknowns.
    Refinement,
}

pub(super) struct Schedule<'a> {
    /// The examples that are in every epoch.
    fixed_examples: Vec<&'a Example>,
    /// Shuffled once. Each epoch takes the next `partial_per_epoch`, cyclically.
    partial_examples: Vec<&'a Example>,
    partial_per_epoch: usize,
    pub epoch_count: usize,
    pub steps_per_epoch: usize,
    warmup_fraction: f32,
    seed: u64,
}

impl<'a> Schedule<'a> {
    pub(super) fn new(
        full_examples: &'a [Example],
        partial_examples: &'a [Example],
        unknown_examples: &'a [Example],
        recipe: &Recipe,
        seed: u64,
        phase: Phase,
    ) -> Self {
        let seed = match phase {
            Phase::Initial => seed,
            Phase::Refinement => !seed,
        };
        let mut partial_examples: Vec<_> = partial_examples.iter().collect();
        Rng::with_seed(seed).shuffle(&mut partial_examples);
        let partial_per_epoch = match full_examples.len() {
            0 => partial_examples.len(),
            full_count => {
                partial_examples.len().min((full_count as f32 * recipe.partial_ratio).ceil() as usize)
            }
        };
        let fixed_examples: Vec<_> = full_examples.iter().chain(unknown_examples).collect();

        let first_epoch = fixed_examples.iter().chain(&partial_examples[..partial_per_epoch]);
        let token_count: usize = first_epoch.map(|example| example.count_tokens()).sum();
        // A small data set needs small batches and many epochs to get enough steps.
        let batch_tokens =
            recipe.batch_tokens.unwrap_or((token_count / TARGET_STEPS_PER_EPOCH).clamp(192, 1024));
        let steps_per_epoch =
            token_count.div_ceil(batch_tokens).min(fixed_examples.len() + partial_per_epoch);
        let initial_epoch_count =
            recipe.epochs.unwrap_or(TARGET_STEP_COUNT.div_ceil(steps_per_epoch).clamp(2, 20));
        let epoch_count = match phase {
            Phase::Initial => initial_epoch_count,
            Phase::Refinement => recipe.refine_epochs.unwrap_or(initial_epoch_count.div_ceil(3)),
        };
        Self {
            fixed_examples,
            partial_examples,
            partial_per_epoch,
            epoch_count,
            steps_per_epoch,
            warmup_fraction: recipe.warmup_fraction,
            seed,
        }
    }

    pub(super) fn count_steps(&self) -> usize {
        self.epoch_count * self.steps_per_epoch
    }

    /// The examples of each step of `epoch`.
    pub(super) fn split_epoch(&self, epoch: usize) -> Vec<Vec<&'a Example>> {
        let offset = (epoch * self.partial_per_epoch).checked_rem(self.partial_examples.len()).unwrap_or(0);
        let partial_examples = self.partial_examples.iter().cycle().skip(offset).take(self.partial_per_epoch);
        let mut examples: Vec<_> = self.fixed_examples.iter().chain(partial_examples).copied().collect();
        self.create_rng(self.count_steps() + epoch).shuffle(&mut examples);
        let compute_start = |batch_index: usize| examples.len() * batch_index / self.steps_per_epoch;
        (0..self.steps_per_epoch)
            .map(|index| examples[compute_start(index)..compute_start(index + 1)].to_vec())
            .collect()
    }

    /// An independent random stream. Each step uses its own index, and the epochs use the indices after those.
    pub(super) fn create_rng(&self, stream_index: usize) -> Rng {
        Rng::with_seed(xxh3_64_with_seed(&(stream_index as u64).to_le_bytes(), self.seed))
    }

    /// The fraction of the peak learning rate at `step`: linear warmup, then linear decay to 0.
    pub(super) fn compute_learning_rate_scale(&self, step: usize) -> f32 {
        let progress = (step as f32 + 0.5) / self.count_steps() as f32;
        (progress / self.warmup_fraction).min((1.0 - progress) / (1.0 - self.warmup_fraction))
    }
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use sortal::text::{LetterCase, Token};

    use super::*;

    /// An example of 10 tokens, special tokens included, for each of `ids`. Its tokens have that ID.
    fn create_examples(ids: Range<u32>) -> Vec<Example> {
        let create_token =
            |id| Token { id, bytes: 0..1, starts_word: true, is_separator: false, case: LetterCase::Lower };
        ids.map(|id| Example { tokens: vec![create_token(id); 8], ..Example::default() }).collect()
    }

    fn list_epoch_ids(schedule: &Schedule, epoch: usize) -> Vec<u32> {
        schedule.split_epoch(epoch).concat().iter().map(|example| example.tokens[0].id).collect()
    }

    fn sort_ids(mut ids: Vec<u32>) -> Vec<u32> {
        ids.sort_unstable();
        ids
    }

    #[test]
    fn default_step_and_epoch_counts_depend_on_data_size() {
        // Batches of 192, 625 and 1,024 tokens.
        for (example_count, steps_per_epoch, epoch_count) in [(50, 3, 20), (4000, 64, 7), (50_000, 489, 2)] {
            let examples = create_examples(0..example_count);
            let schedule = Schedule::new(&examples, &[], &[], &Recipe::default(), 0, Phase::Initial);
            assert_eq!((schedule.steps_per_epoch, schedule.epoch_count), (steps_per_epoch, epoch_count));
        }
    }

    #[test]
    fn refinement_defaults_to_one_third_of_epochs() {
        let examples = create_examples(0..50);
        for (refine_epochs, expected) in [(None, 4), (Some(7), 7)] {
            let recipe = Recipe { epochs: Some(10), refine_epochs, ..Recipe::default() };
            assert_eq!(
                Schedule::new(&examples, &[], &[], &recipe, 0, Phase::Refinement).epoch_count,
                expected
            );
        }
    }

    #[test]
    fn batches_are_nonempty_when_examples_exceed_batch_tokens() {
        let (examples, recipe) =
            (create_examples(0..5), Recipe { batch_tokens: Some(1), ..Recipe::default() });
        let batches = Schedule::new(&examples, &[], &[], &recipe, 0, Phase::Initial).split_epoch(0);
        assert_eq!(Vec::from_iter(batches.iter().map(Vec::len)), [1; 5]);
    }

    #[test]
    fn epochs_repeat_fixed_examples_and_cycle_through_partial_examples() {
        let [full, unknown, partial] = [0..10, 10..15, 15..75].map(create_examples);
        let recipe = Recipe { partial_ratio: 2.0, ..Recipe::default() };
        let schedule = Schedule::new(&full, &partial, &unknown, &recipe, 0, Phase::Initial);
        let mut partial_ids = Vec::new();
        for epoch in 0..3 {
            let ids = sort_ids(list_epoch_ids(&schedule, epoch));
            assert_eq!(ids.len(), 35);
            assert_eq!(ids[..15], Vec::from_iter(0..15));
            partial_ids.extend(&ids[15..]);
        }
        assert_eq!(sort_ids(partial_ids), Vec::from_iter(15..75));
    }

    #[test]
    fn epoch_has_all_partial_examples_when_there_are_no_full_examples() {
        let partial = create_examples(0..40);
        let schedule = Schedule::new(&[], &partial, &[], &Recipe::default(), 0, Phase::Initial);
        assert_eq!(sort_ids(list_epoch_ids(&schedule, 1)), Vec::from_iter(0..40));
    }

    #[test]
    fn example_order_is_determined_by_seed_phase_and_epoch() {
        let examples = create_examples(0..50);
        let recipe = Recipe { epochs: Some(2), refine_epochs: Some(2), ..Recipe::default() };
        let list_ids = |seed, phase, epoch| {
            list_epoch_ids(&Schedule::new(&examples, &[], &[], &recipe, seed, phase), epoch)
        };
        let expected = list_ids(1, Phase::Initial, 0);
        assert_eq!(list_ids(1, Phase::Initial, 0), expected);
        assert_ne!(list_ids(2, Phase::Initial, 0), expected);
        assert_ne!(list_ids(1, Phase::Refinement, 0), expected);
        assert_ne!(list_ids(1, Phase::Initial, 1), expected);
    }

    #[test]
    fn learning_rate_warms_up_then_decays_linearly() {
        let examples = create_examples(0..1);
        for (warmup_fraction, expected) in
            [(0.5, [0.25, 0.75, 0.75, 0.25]), (0.0, [0.875, 0.625, 0.375, 0.125])]
        {
            let recipe = Recipe { epochs: Some(4), warmup_fraction, ..Recipe::default() };
            let schedule = Schedule::new(&examples, &[], &[], &recipe, 0, Phase::Initial);
            assert_eq!([0, 1, 2, 3].map(|step| schedule.compute_learning_rate_scale(step)), expected);
        }
    }
}
