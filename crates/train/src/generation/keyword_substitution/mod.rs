//! Stage one (section 3.2.1): substitutes a known mention's keywords until the classifier predicts unknown.

mod candidates;
mod frozen_classifier;
mod graph_attention;
mod keyword_extractor;
mod keywords;
mod lexicon;
mod masked_lm_selection;
mod report;
mod stage;
mod substitution;

pub use masked_lm_selection::select_masked_lm;
pub use report::SubstitutionReport;
pub(super) use stage::generate_by_substitution;
