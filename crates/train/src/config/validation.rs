//! Range checks for recipe values. Each takes the key as a recipe spells it, for the error message.

use std::fmt::Debug;

use crate::error::RecipeError;

/// Fails unless `is_valid(value)`. `constraint` completes the sentence "`key` must be".
pub(super) fn check_value<T: Copy + Debug>(
    key: &'static str,
    value: T,
    constraint: &'static str,
    is_valid: impl FnOnce(T) -> bool,
) -> Result<(), RecipeError> {
    if is_valid(value) {
        return Ok(());
    }
    Err(RecipeError::InvalidValue { key, value: format!("{value:?}"), constraint })
}

pub(super) fn check_fraction(key: &'static str, value: f32) -> Result<(), RecipeError> {
    check_value(key, value, "at least 0 and below 1", |value| (0.0..1.0).contains(&value))
}

pub(super) fn check_non_negative(key: &'static str, value: f32) -> Result<(), RecipeError> {
    check_value(key, value, "finite and at least 0", |value| (0.0..f32::INFINITY).contains(&value))
}

pub(super) fn check_non_zero(key: &'static str, count: usize) -> Result<(), RecipeError> {
    check_value(key, count, "at least 1", |count| count > 0)
}
