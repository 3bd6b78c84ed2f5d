//! Checks `--help` and the documentation against the binary.

use std::collections::BTreeSet;
#[cfg(unix)]
use std::path::{Path, PathBuf};

use serde_json::Value;
use sortal_train::Recipe;

use crate::harness::{Workspace, assert_contains, read_repository_file};

#[test]
fn every_subcommand_has_help_example_and_completions() {
    let workspace = Workspace::new();
    let script = workspace.run_expecting_success("completions bash").stdout;
    for subcommand in
        ["type", "teach", "discover", "train", "eval", "generate", "label", "inspect", "completions"]
    {
        let help = workspace.run_expecting_success(&format!("{subcommand} --help")).stdout;
        let (_, examples) = help.split_once("\nExample").unwrap_or_else(|| panic!("no example in:\n{help}"));
        assert_contains(examples, &format!("sortal {subcommand}"));
        assert_contains(&script, subcommand);
    }
}

/// Returns the Markdown files in `directory` and its subdirectories, sorted by path.
#[cfg(unix)]
fn find_markdown_files(directory: &Path) -> Vec<PathBuf> {
    let mut markdown_paths = Vec::new();
    for entry in std::fs::read_dir(directory).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            markdown_paths.extend(find_markdown_files(&path));
        } else if path.extension().is_some_and(|extension| extension == "md") {
            markdown_paths.push(path);
        }
    }
    markdown_paths.sort();
    markdown_paths
}

/// Runs each `sh` code block that starts with `sortal`, in a workspace of its own. Blocks that refer to the
/// reader's files are marked `shell`, and are not run.
#[cfg(unix)]
#[test]
fn documented_commands_succeed() {
    use crate::harness::{SORTAL_BINARY, get_repository_root, run_command};

    let root = get_repository_root();
    let mut block_count = 0;
    for path in find_markdown_files(&root.join("docs")).into_iter().chain([root.join("README.md")]) {
        let markdown = std::fs::read_to_string(&path).unwrap();
        let blocks = markdown.split("```sh\n").skip(1).filter_map(|suffix| suffix.split("```").next());
        for block in blocks.filter(|block| block.starts_with("sortal ")) {
            let workspace = Workspace::new();
            std::os::unix::fs::symlink(root.join("samples"), workspace.get_path("samples")).unwrap();
            let mut command = workspace.build_isolated_command("sh");
            command.args(["-ec", &format!("sortal() {{ '{SORTAL_BINARY}' \"$@\"; }}\n{block}")]);
            let output = run_command(command, b"");
            assert_eq!(output.exit_code, Some(0), "{}:\n{block}{}", path.display(), output.stderr);
            block_count += 1;
        }
    }
    assert!(block_count >= 5, "found only {block_count} blocks");
}

/// Returns the dotted path of each leaf of `table`. An empty table, whose keys the user chooses, is a leaf.
fn list_leaf_keys(table: &Value) -> Vec<String> {
    let entries = table.as_object().unwrap().iter();
    entries
        .flat_map(|(key, value)| match value {
            Value::Object(children) if !children.is_empty() => {
                list_leaf_keys(value).iter().map(|child_key| format!("{key}.{child_key}")).collect()
            }
            _ => vec![key.clone()],
        })
        .collect()
}

/// A key is defined by a table row whose first cell is its dotted path in backticks.
#[test]
fn recipe_reference_defines_exactly_the_recipe_keys() {
    // Unlike TOML, JSON keeps the keys whose default is `None`.
    let recipe_keys = list_leaf_keys(&serde_json::to_value(Recipe::default()).unwrap());
    let recipe_keys: BTreeSet<_> = recipe_keys.iter().map(String::as_str).collect();

    let markdown = String::from_utf8(read_repository_file("docs/reference/recipe.md")).unwrap();
    let first_cells = markdown.lines().filter_map(|line| line.strip_prefix('|')?.split('|').next());
    let mut documented_keys = BTreeSet::new();
    for key in first_cells.filter_map(|cell| cell.trim().strip_prefix('`')?.strip_suffix('`')) {
        assert!(documented_keys.insert(key), "`{key}` is defined twice");
    }

    let missing_keys: Vec<_> = recipe_keys.difference(&documented_keys).collect();
    assert!(missing_keys.is_empty(), "undocumented keys: {missing_keys:?}");
    let invalid_keys: Vec<_> = documented_keys.difference(&recipe_keys).collect();
    assert!(invalid_keys.is_empty(), "documented keys that do not exist: {invalid_keys:?}");
}
