//! A `--taxonomy` file: each line is `tag<TAB>/path`, or a label alone.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use sortal_text::{Taxonomy, UNKNOWN_LABEL};

use crate::error::{ErrorKind, Result};
use crate::files::read_text;
use crate::location::SourceLocation;
use crate::tag_scheme::is_unambiguous_tag;

/// Maps the tags of a data set to taxonomy paths. The default maps every tag to itself.
#[derive(Default)]
pub struct TagMap {
    paths_by_tag: HashMap<String, String>,
    /// Every path and its ancestors, which the data may use in place of tags.
    nodes: HashSet<String>,
    /// The BIO tag of each numeric tag id.
    tags_by_id: HashMap<String, String>,
}

impl TagMap {
    /// Reads the taxonomy file at `path`.
    pub fn read(path: &Path) -> Result<Self> {
        let mut tag_map = Self::default();
        let text = read_text(path)?.replace("\r\n", "\n");
        for (line, line_number) in
            text.split(['\n', '\r']).zip(1..).filter(|(line, _)| !line.trim().is_empty())
        {
            tag_map.add_line(line).map_err(|error| {
                error.with_location(&SourceLocation::from_path(path).with_line(line_number))
            })?;
        }
        Ok(tag_map)
    }

    fn add_line(&mut self, line: &str) -> Result<()> {
        let [tag, path] = match line.trim().split('\t').map(str::trim).collect::<Vec<_>>()[..] {
            [tag, path] => [tag, path],
            // A space before a slash is probably a tab that an editor replaced.
            [label] if !label.contains(" /") => [label; 2],
            _ => return Err(ErrorKind::InvalidTaxonomyLine.into()),
        };
        if tag.parse::<u32>().is_ok() && is_unambiguous_tag(path) {
            self.tags_by_id.insert(tag.into(), path.into());
            return Ok(());
        }
        check_label_length(path)?;
        if self
            .paths_by_tag
            .insert(tag.into(), path.into())
            .is_some_and(|previous_path| previous_path != path)
        {
            return Err(ErrorKind::DuplicateTag(tag.into()).into());
        }
        self.nodes.extend(Taxonomy::ancestors(path).map(String::from));
        Ok(())
    }

    /// Returns the distinct paths of the file, sorted.
    pub fn list_paths(&self) -> Vec<String> {
        // A tag that is mapped to `unknown` has no type. On a line of its own, `unknown` is a label.
        let is_label =
            |(tag, path): &(&String, &String)| tag == path || !path.eq_ignore_ascii_case(UNKNOWN_LABEL);
        let paths: BTreeSet<_> =
            self.paths_by_tag.iter().filter(is_label).map(|(_, path)| path.clone()).collect();
        paths.into_iter().collect()
    }

    /// Returns the tag of each id in `ner_tags`. An id that is mapped to a path is itself a tag of the IO
    /// scheme.
    pub(crate) fn build_tag_id_map(&self) -> HashMap<String, String> {
        self.paths_by_tag
            .keys()
            .map(|tag| (tag.clone(), tag.clone()))
            .chain(self.tags_by_id.clone())
            .collect()
    }

    pub(crate) fn resolve_path<'a>(&'a self, tag: &'a str) -> Result<&'a str> {
        check_label_length(tag)?;
        match self.paths_by_tag.get(tag) {
            Some(path) => Ok(path),
            None if self.paths_by_tag.is_empty()
                || self.nodes.contains(tag)
                || tag.eq_ignore_ascii_case(UNKNOWN_LABEL) =>
            {
                Ok(tag)
            }
            None => Err(ErrorKind::UnmappedTag(tag.into()).into()),
        }
    }
}

fn check_label_length(label: &str) -> Result<()> {
    if label.len() > Taxonomy::MAX_PATH_BYTES {
        return Err(ErrorKind::LabelTooLong(label.into()).into());
    }
    Ok(())
}
