//! The `[shrink]` table.

use serde::{Deserialize, Serialize};
use sortal_kernels::K_BLOCK;

use super::validation::{check_non_zero, check_value};
use crate::error::RecipeError;

/// Compression of the pretrained encoder before training. A value that would enlarge it is ignored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ShrinkConfig {
    /// The number of units that each feed-forward layer is pruned to, a multiple of 64. Key: `feed_forward`.
    #[serde(rename = "feed_forward")]
    pub intermediate_size: Option<usize>,
    /// The size in bytes of each token embedding after product quantization.
    pub embedding_bytes: Option<usize>,
}

impl ShrinkConfig {
    pub(super) fn validate(&self) -> Result<(), RecipeError> {
        if let Some(size) = self.intermediate_size {
            check_value("shrink.feed_forward", size, "a positive multiple of 64", |size| {
                size > 0 && size.is_multiple_of(K_BLOCK)
            })?;
        }
        self.embedding_bytes.map_or(Ok(()), |byte_count| check_non_zero("shrink.embedding_bytes", byte_count))
    }
}
