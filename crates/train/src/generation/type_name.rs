//! Converts a type path to a natural-language name.

use sortal_data::split_lowercase_words;

/// Returns the last component of `path` as lowercase words: `/location/Body_of_Water` gives `body of water`.
pub(super) fn format_type_name(path: &str) -> String {
    let last_component = path.rsplit('/').next().unwrap_or(path);
    split_lowercase_words(last_component).collect::<Vec<_>>().join(" ")
}
