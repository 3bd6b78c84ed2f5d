//! Extracts the paths that a module refers to. It reads tokens, so it also sees the paths inside macro calls.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow};
use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// The segments of a module's path below the crate root.
pub type ModulePath = Vec<String>;
pub type Modules = BTreeMap<ModulePath, Module>;

#[derive(Default)]
pub struct Module {
    /// The path that each name in a `use` declaration refers to.
    pub bindings: BTreeMap<String, Vec<String>>,
    /// The unresolved paths in the module's code and imports. Re-exports are not included.
    pub references: Vec<Vec<String>>,
}

/// Adds the module at `module_path` to `modules`, with its inline submodules other than `tests`.
pub fn parse_module(source: &str, module_path: &[String], modules: &mut Modules) -> Result<()> {
    scan_tokens(source.parse().map_err(|error| anyhow!("{error}"))?, module_path, modules);
    Ok(())
}

fn scan_tokens(stream: TokenStream, module_path: &[String], modules: &mut Modules) {
    use TokenTree::{Group, Ident};
    modules.entry(module_path.to_vec()).or_default();
    let tokens = Vec::from_iter(stream);
    let (mut remaining_tokens, mut is_public) = (&tokens[..], false);
    while let [token, tail @ ..] = remaining_tokens {
        let module = modules.get_mut(module_path).expect("the module was inserted above");
        let follows_pub = std::mem::take(&mut is_public);
        remaining_tokens = match (token, tail) {
            (Ident(keyword), _) if keyword == "pub" => {
                is_public = true;
                // Skip a restriction such as `(in crate::a)`.
                if let [Group(_), tail @ ..] = tail { tail } else { tail }
            }
            (Ident(keyword), [Ident(name), Group(body), tail @ ..]) if keyword == "mod" => {
                if name != "tests" {
                    scan_tokens(body.stream(), &[module_path, &[name.to_string()]].concat(), modules);
                }
                tail
            }
            // `use<..>` is a capture bound, not a declaration.
            (Ident(keyword), [next, ..]) if keyword == "use" && !is_punctuation(next, '<') => {
                let end = tail.iter().position(|token| is_punctuation(token, ';')).unwrap_or(tail.len());
                for (name, path) in flatten_use_tree(&tail[..end], Vec::new()) {
                    module.references.extend((!follows_pub).then(|| path.clone()));
                    module.bindings.insert(name, path);
                }
                &tail[end..]
            }
            (Group(group), _) => {
                scan_tokens(group.stream(), module_path, modules);
                tail
            }
            _ => {
                // A path after any token but an identifier, as in `::name` or `<T>::name`, keeps that token
                // as its first segment, and so resolves to no module.
                let (mut path, mut tail) = (vec![token.to_string()], tail);
                while let [first, second, Ident(segment), next_tail @ ..] = tail
                    && is_punctuation(first, ':')
                    && is_punctuation(second, ':')
                {
                    path.push(segment.to_string());
                    tail = next_tail;
                }
                module.references.extend((path.len() > 1).then_some(path));
                tail
            }
        };
    }
}

/// Returns the name and the full path of each leaf of a `use` tree.
fn flatten_use_tree(tokens: &[TokenTree], mut path: Vec<String>) -> Vec<(String, Vec<String>)> {
    for (index, token) in tokens.iter().enumerate() {
        match token {
            TokenTree::Ident(keyword) if keyword == "as" => {
                return Vec::from_iter(tokens.get(index + 1).map(|alias| (alias.to_string(), path)));
            }
            TokenTree::Ident(segment) if segment != "self" => path.push(segment.to_string()),
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                return Vec::from_iter(group.stream())
                    .split(|token| is_punctuation(token, ','))
                    .filter(|subtree| !subtree.is_empty())
                    .flat_map(|subtree| flatten_use_tree(subtree, path.clone()))
                    .collect();
            }
            _ if is_punctuation(token, '*') => return vec![("*".into(), path)],
            _ => {}
        }
    }
    Vec::from_iter(path.last().cloned().map(|name| (name, path)))
}

fn is_punctuation(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punctuation) if punctuation.as_char() == character)
}
