//! Type vectors from the dataset's words that are nearest to each type's name (AVR, from Liu et al. 2023).

use std::collections::BTreeMap;

use sortal::backend::{to_cpu_tensor, to_matrix};
use sortal::math::Matrix;
use sortal::{Input, Typer};
use sortal_data::split_lowercase_words;
use sortal_kernels::{add_scaled, linear_f32};

use crate::Result;
use crate::generation::instance::Instance;
use crate::generation::type_name::format_type_name;
use crate::tensors::{normalize_rows, top_k_indices};

/// The maximum number of seed words that are added to a type's name.
const MAX_SEED_WORDS: usize = 40;
/// The number of instances that are encoded together.
const ENCODING_CHUNK_SIZE: usize = 1024;

/// Returns the contextual vector of each word of each instance. Shapes: `[words of all instances, hidden_size]`.
pub(super) fn encode_words<'a>(
    typer: &Typer,
    instances: impl IntoIterator<Item = &'a Instance>,
) -> Result<Matrix> {
    let inputs: Vec<_> = instances
        .into_iter()
        .map(|instance| Input { text: &instance.text, spans: Some(&instance.words) })
        .collect();
    Ok(typer.extract_features(&inputs)?.contextual)
}

/// The mean contextual vector of each lowercase word of the instances.
pub(super) struct Lexicon {
    word_vectors: BTreeMap<String, Vec<f32>>,
    /// The mean of `word_vectors`. Contextual vectors share a component that would make every cosine similarity high.
    centroid: Vec<f32>,
}

impl Lexicon {
    pub(super) fn new(typer: &Typer, instances: &[Instance]) -> Result<Self> {
        let hidden_size = typer.config().encoder.hidden_size;
        let mut accumulators = BTreeMap::<String, (Vec<f32>, f32)>::new();
        for chunk in instances.chunks(ENCODING_CHUNK_SIZE) {
            let words = chunk
                .iter()
                .flat_map(|instance| (0..instance.words.len()).map(|index| instance.get_word(index)));
            let vectors = encode_words(typer, chunk)?;
            for (word, vector) in words.zip(vectors.rows()) {
                let (sum, count) =
                    accumulators.entry(word.to_lowercase()).or_insert_with(|| (vec![0.0; hidden_size], 0.0));
                add_scaled(sum, vector, 1.0);
                *count += 1.0;
            }
        }

        let word_vectors: BTreeMap<_, Vec<f32>> = accumulators
            .into_iter()
            .map(|(word, (sum, count))| (word, sum.iter().map(|value| value / count).collect()))
            .collect();
        let mut centroid = vec![0.0; hidden_size];
        for vector in word_vectors.values() {
            add_scaled(&mut centroid, vector, 1.0 / word_vectors.len() as f32);
        }
        Ok(Self { word_vectors, centroid })
    }

    /// Subtracts the centroid from each row, and L2-normalizes it. Shapes: both `[rows, hidden_size]`.
    pub(super) fn center_and_normalize(&self, vectors: &Matrix) -> Matrix {
        let centered_vectors =
            vectors.rows().flat_map(|row| row.iter().zip(&self.centroid).map(|(value, mean)| value - mean));
        normalize_matrix(Matrix::new(centered_vectors.collect(), self.centroid.len()))
    }

    /// Computes the paper's S. Shapes: `[paths, hidden_size]`.
    pub(super) fn compute_type_vectors(&self, typer: &Typer, paths: &[&str]) -> Result<Matrix> {
        let hidden_size = self.centroid.len();
        let mut name_vectors = Matrix::empty(hidden_size);
        for path in paths {
            name_vectors.push_row(&self.compute_name_vector(typer, path)?);
        }
        let word_vectors = Matrix::new(self.word_vectors.values().flatten().copied().collect(), hidden_size);
        Ok(add_seed_words(
            &self.center_and_normalize(&name_vectors),
            &self.center_and_normalize(&word_vectors),
        ))
    }

    /// Returns the centroid plus the centered vectors of the words in the name of `path`.
    fn compute_name_vector(&self, typer: &Typer, path: &str) -> Result<Vec<f32>> {
        let mut name_vector = self.centroid.clone();
        for word in split_lowercase_words(&format_type_name(path)) {
            let word_vector = match self.word_vectors.get(&word) {
                Some(vector) => vector.clone(),
                None => encode_isolated_word(typer, &word)?,
            };
            add_scaled(&mut name_vector, &word_vector, 1.0);
            add_scaled(&mut name_vector, &self.centroid, -1.0);
        }
        Ok(name_vector)
    }
}

/// Encodes a word that does not occur in the instances, and so has no context.
fn encode_isolated_word(typer: &Typer, word: &str) -> Result<Vec<f32>> {
    let span = 0..word.len();
    let input = Input { text: word, spans: Some(std::slice::from_ref(&span)) };
    Ok(typer.extract_features(&[input])?.contextual.into_values())
}

/// In each iteration, adds to each type's vector the nearest unassigned word, weighted by its similarity to the name.
///
/// Shapes: `name_vectors` and the result are `[types, hidden_size]`, and `word_vectors` is `[words, hidden_size]`.
/// All rows are L2-normalized.
fn add_seed_words(name_vectors: &Matrix, word_vectors: &Matrix) -> Matrix {
    let word_count = word_vectors.row_count();
    let zero_bias = vec![0.0; word_count];
    let compute_similarities =
        |vectors: &Matrix| Matrix::new(linear_f32(vectors, word_vectors, &zero_bias), word_count);

    let name_similarities = compute_similarities(name_vectors);
    let mut type_vectors = name_vectors.clone();
    let mut is_assigned = vec![false; word_count];
    for _ in 0..MAX_SEED_WORDS {
        let type_similarities = compute_similarities(&type_vectors);
        for (type_index, type_vector) in type_vectors.rows_mut().enumerate() {
            let word_weights = name_similarities.row(type_index);
            let candidates = (type_similarities.row(type_index).iter().copied().enumerate())
                .filter(|&(word_index, _)| !is_assigned[word_index] && word_weights[word_index] > 0.0);
            if let Some(&word_index) = top_k_indices(candidates, 1).first() {
                is_assigned[word_index] = true;
                add_scaled(type_vector, word_vectors.row(word_index), word_weights[word_index]);
            }
        }
    }
    normalize_matrix(type_vectors)
}

fn normalize_matrix(matrix: Matrix) -> Matrix {
    to_matrix(normalize_rows(to_cpu_tensor(matrix)))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Pads 2D points with zeros to the kernels' block size.
    fn create_padded_matrix(points: &[[f32; 2]]) -> Matrix {
        Matrix::new(points.iter().flat_map(|point| point.iter().copied().chain([0.0; 14])).collect(), 16)
    }

    #[test]
    fn assigns_each_seed_word_to_one_type_weighted_by_similarity() {
        let name_vectors = create_padded_matrix(&[[1.0, 0.0], [0.0, 1.0]]);
        let word_vectors = create_padded_matrix(&[[0.8, 0.6], [-0.6, 0.8], [-1.0, 0.0]]);
        let type_vectors = add_seed_words(&name_vectors, &word_vectors);

        let (first_type, second_type) = (type_vectors.row(0), type_vectors.row(1));
        assert!((first_type[1] / first_type[0] - 0.48 / 1.64).abs() < 1e-6);
        assert!((second_type[0] / second_type[1] + 0.48 / 1.64).abs() < 1e-6);
    }
}
