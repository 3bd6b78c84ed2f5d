//! Parameters in the form that a model file stores them.

use std::collections::BTreeMap;

use super::product_quantized::ProductQuantizedMatrix;
use super::quantized::QuantizedMatrix;
use crate::math::Matrix;

/// A row-major matrix in one of the file's encodings. A vector is a matrix with one row.
#[derive(Clone, Debug, PartialEq)]
pub enum StoredTensor<'a> {
    /// 32-bit floats.
    Float(Matrix),
    /// 8-bit integers with a scale for each row.
    Int8(QuantizedMatrix<'a>),
    /// Indices into a codebook.
    ProductQuantized(ProductQuantizedMatrix<'a>),
}

impl StoredTensor<'_> {
    /// The numbers of rows and columns.
    pub fn shape(&self) -> [usize; 2] {
        match self {
            Self::Float(matrix) => [matrix.row_count(), matrix.column_count()],
            Self::Int8(matrix) => matrix.shape(),
            Self::ProductQuantized(matrix) => matrix.shape(),
        }
    }

    /// The whole matrix as floats.
    pub fn to_matrix(&self) -> Matrix {
        match self {
            Self::Float(matrix) => matrix.clone(),
            Self::Int8(matrix) => matrix.dequantize(),
            Self::ProductQuantized(matrix) => matrix.dequantize_rows(0..matrix.shape()[0]),
        }
    }

    /// The rows at `ids` as floats.
    pub fn lookup_rows(&self, ids: &[u32]) -> Matrix {
        let indices = ids.iter().map(|&id| id as usize);
        match self {
            Self::Float(matrix) => matrix.select_rows(indices),
            Self::Int8(matrix) => matrix.dequantize_rows(indices),
            Self::ProductQuantized(matrix) => matrix.dequantize_rows(indices),
        }
    }

    /// Copies whatever is borrowed.
    pub fn into_owned(self) -> StoredTensor<'static> {
        match self {
            Self::Float(matrix) => StoredTensor::Float(matrix),
            Self::Int8(matrix) => StoredTensor::Int8(matrix.into_owned()),
            Self::ProductQuantized(matrix) => StoredTensor::ProductQuantized(matrix.into_owned()),
        }
    }
}

impl From<Matrix> for StoredTensor<'_> {
    fn from(matrix: Matrix) -> Self {
        Self::Float(matrix)
    }
}

/// Stored tensors by name. The network's parameter specs define the names.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Weights<'a>(BTreeMap<String, StoredTensor<'a>>);

impl<'a> Weights<'a> {
    /// The tensor called `name`.
    pub fn get(&self, name: &str) -> Option<&StoredTensor<'a>> {
        self.0.get(name)
    }

    /// Whether a tensor is called `name`.
    pub fn contains(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// Adds or replaces the tensor called `name`.
    pub fn insert(&mut self, name: impl Into<String>, tensor: impl Into<StoredTensor<'a>>) {
        self.0.insert(name.into(), tensor.into());
    }

    /// Removes and returns the tensor called `name`.
    pub fn remove(&mut self, name: &str) -> Option<StoredTensor<'a>> {
        self.0.remove(name)
    }

    /// Adds the tensors of `other`, which replace those with the same names.
    pub fn extend(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// Keeps only the tensors whose names satisfy `predicate`.
    pub fn retain(&mut self, mut predicate: impl FnMut(&str) -> bool) {
        self.0.retain(|name, _| predicate(name));
    }

    /// The tensors, in order of their names.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &StoredTensor<'a>)> {
        self.0.iter().map(|(name, tensor)| (name.as_str(), tensor))
    }

    /// Copies whatever is borrowed.
    pub fn into_owned(self) -> Weights<'static> {
        self.0.into_iter().map(|(name, tensor)| (name, tensor.into_owned())).collect()
    }
}

impl<'a> FromIterator<(String, StoredTensor<'a>)> for Weights<'a> {
    fn from_iter<I: IntoIterator<Item = (String, StoredTensor<'a>)>>(entries: I) -> Self {
        Self(entries.into_iter().collect())
    }
}
