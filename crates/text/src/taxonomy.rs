//! The known types, as a tree of paths.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

/// The label of a mention that has none of the taxonomy's types. It is matched case-insensitively.
pub const UNKNOWN_LABEL: &str = "unknown";

/// The types that a model can predict. `/` separates the levels of a path.
///
/// An inner node is a class only if it was the deepest label of some training mention.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<String>", into = "Vec<String>")]
pub struct Taxonomy {
    classes: Vec<String>,
}

impl From<Vec<String>> for Taxonomy {
    fn from(mut classes: Vec<String>) -> Self {
        classes.sort();
        classes.dedup();
        Self { classes }
    }
}

impl From<Taxonomy> for Vec<String> {
    fn from(taxonomy: Taxonomy) -> Self {
        taxonomy.classes
    }
}

impl Taxonomy {
    /// The maximum length of a path. Processing time is quadratic in the depth of a path.
    pub const MAX_PATH_BYTES: usize = 1000;

    /// The paths of the classes, in the order of the classifier's outputs.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// Returns the index of `path` in [`classes`](Self::classes).
    pub fn find_class(&self, path: &str) -> Option<usize> {
        self.classes.binary_search_by(|class| class.as_str().cmp(path)).ok()
    }

    /// The paths of all classes and their ancestors, in preorder.
    pub fn paths(&self) -> Vec<&str> {
        let nodes = self.classes.iter().flat_map(|class| Self::ancestors(class));
        let sorted_nodes: BTreeSet<(Vec<&str>, &str)> =
            nodes.map(|path| (path.split('/').collect(), path)).collect();
        sorted_nodes.into_iter().map(|(_, path)| path).collect()
    }

    /// Whether `path` is a class or an ancestor of one.
    pub fn contains(&self, path: &str) -> bool {
        self.classes.iter().any(|class| Self::is_within(class, path))
    }

    /// The ancestors of `path` from the root down, then `path` itself.
    pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
        path.match_indices('/')
            .filter(|&(offset, _)| offset > 0)
            .map(|(offset, _)| &path[..offset])
            .chain([path])
    }

    /// Whether `path` is `branch` or one of its descendants.
    pub fn is_within(path: &str, branch: &str) -> bool {
        Self::ancestors(path).any(|ancestor| ancestor == branch)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_paths_with_ancestors_in_preorder() {
        let taxonomy = Taxonomy::from(["/a-b", "/a/x/y", "PER", "/a", "/a/x/y"].map(String::from).to_vec());
        assert_eq!(taxonomy.paths(), ["/a", "/a/x", "/a/x/y", "/a-b", "PER"]);
        assert!(taxonomy.contains("/a/x") && taxonomy.find_class("/a/x").is_none());
        assert!(!Taxonomy::is_within("/a-b", "/a"));
    }
}
