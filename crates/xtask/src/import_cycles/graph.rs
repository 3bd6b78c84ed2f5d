//! Resolves references to modules, and finds cycles among them.
//!
//! There is one graph for each parent module. Its nodes are the parent's own file and each child with all its
//! descendants, so `a::x` importing `b::y` while `b::z` imports `a::w` is a cycle between `a` and `b`.

use std::collections::{BTreeMap, BTreeSet};

use super::parser::{ModulePath, Modules};

/// Ends the resolution of a name that refers to itself, as in `use anyhow::anyhow`.
const MAX_BINDING_DEPTH: usize = 16;

/// For each node, the nodes that it imports, each with the first module that does so.
type Graph = BTreeMap<ModulePath, BTreeMap<ModulePath, ModulePath>>;

/// Describes one cycle for each parent module that has any.
pub fn find_cycles(modules: &Modules) -> Vec<String> {
    let mut graphs = BTreeMap::<ModulePath, Graph>::new();
    for (source, module) in modules {
        let targets = module.references.iter().filter_map(|path| resolve_path(modules, source, path, 0));
        for target in targets.filter(|target| target != source) {
            let depth = source.iter().zip(&target).take_while(|(left, right)| left == right).count();
            let [from, to] = [source, &target].map(|path| path[..path.len().min(depth + 1)].to_vec());
            let graph = graphs.entry(source[..depth].to_vec()).or_default();
            graph.entry(from).or_default().entry(to).or_insert_with(|| source.clone());
        }
    }
    graphs.values().filter_map(describe_first_cycle).collect()
}

/// Returns the module that defines the item at `path`, following re-exports, or `None` for another crate's item.
fn resolve_path(modules: &Modules, scope: &[String], path: &[String], depth: usize) -> Option<ModulePath> {
    let mut current_path = scope.to_vec();
    for (index, segment) in path.iter().enumerate() {
        let child = [&current_path[..], std::slice::from_ref(segment)].concat();
        match segment.as_str() {
            "crate" => current_path.clear(),
            "super" => drop(current_path.pop()),
            "self" => {}
            _ if modules.contains_key(&child) => current_path = child,
            _ => {
                return match modules.get(&current_path)?.bindings.get(segment) {
                    Some(_) if depth == MAX_BINDING_DEPTH => None,
                    Some(binding) => resolve_path(
                        modules,
                        &current_path,
                        &[binding, &path[index + 1..]].concat(),
                        depth + 1,
                    ),
                    None => (index > 0).then_some(current_path),
                };
            }
        }
    }
    Some(current_path)
}

fn describe_first_cycle(graph: &Graph) -> Option<String> {
    let mut visited = BTreeSet::new();
    let cycle = graph.keys().find_map(|node| search_for_cycle(graph, node, &mut Vec::new(), &mut visited))?;
    let format_path = |path: &ModulePath| if path.is_empty() { "crate".into() } else { path.join("::") };
    let edges = cycle.iter().zip(cycle.iter().cycle().skip(1));
    let imports =
        edges.map(|(&from, &to)| format!("{} imports {}", format_path(&graph[from][to]), format_path(to)));
    Some(Vec::from_iter(imports).join(", "))
}

/// Depth-first search from `node`. `stack` holds the path that led to it.
fn search_for_cycle<'a>(
    graph: &'a Graph,
    node: &'a ModulePath,
    stack: &mut Vec<&'a ModulePath>,
    visited: &mut BTreeSet<&'a ModulePath>,
) -> Option<Vec<&'a ModulePath>> {
    if let Some(start) = stack.iter().position(|&ancestor| ancestor == node) {
        return Some(stack[start..].to_vec());
    }
    let edges = graph.get(node).filter(|_| visited.insert(node))?;
    stack.push(node);
    let cycle = edges.keys().find_map(|next| search_for_cycle(graph, next, stack, visited));
    stack.pop();
    cycle
}

#[cfg(test)]
mod tests {
    use super::super::parser::parse_module;
    use super::*;

    fn find_cycles_in(source: &str) -> Vec<String> {
        let mut modules = Modules::new();
        parse_module(source, &[], &mut modules).unwrap();
        find_cycles(&modules)
    }

    #[test]
    fn reports_cycle_through_nested_use_and_inline_path() {
        let source = "mod a { use crate::{b::{self, B}}; } mod b { fn f() { dbg!(super::c::C); } }
                      mod c { use crate::a::A as Alias; }";
        assert_eq!(find_cycles_in(source), ["a imports b, b imports c, c imports a"]);
    }

    #[test]
    fn reports_cycle_through_reexport() {
        let source = "pub use a::A; mod a { use crate::b::B; } mod b { use crate::A; }";
        assert_eq!(find_cycles_in(source), ["a imports b, b imports a"]);
    }

    #[test]
    fn reports_cycle_between_descendants_of_siblings() {
        let source = "mod a { mod w {} mod x { use crate::b::y::Y; } } mod b { mod y {} mod z { use crate::a::w::W; } }";
        assert_eq!(find_cycles_in(source), ["a::x imports b, b::z imports a"]);
    }

    #[test]
    fn reports_cycle_between_parent_and_child() {
        let source = "struct Root; fn f() { a::g() } mod a { use super::Root; }";
        assert_eq!(find_cycles_in(source), ["crate imports a, a imports crate"]);
    }

    #[test]
    fn ignores_reexports_external_crates_comments_and_tests() {
        let source = r#"
            pub use a::A; pub(crate) use anyhow::anyhow; struct Root;
            mod a { use crate::{Root, anyhow, b::B}; }
            mod b {
                /// [`crate::a::A`]
                const TEXT: &str = "crate::a::A";
                mod tests { use crate::a::A; }
            }"#;
        assert!(find_cycles_in(source).is_empty());
    }
}
