// Converts between the tree's checkboxes and the package's `types` option, which lists the branches to keep.

import { getParentPath, isWithin, listPathPrefixes } from "../taxonomy/paths.js";

type TypeSelection = readonly string[] | undefined;

export function getCheckboxState(path: string, selection: TypeSelection): "all" | "some" | "none" {
  if (!selection || selection.some((branch) => isWithin(path, branch))) return "all";
  return selection.some((branch) => isWithin(branch, path)) ? "some" : "none";
}

/**
 * The smallest set of branches that covers the checked leaves after `branch` is set to `isChecked`. `types` cannot
 * select an inner node without its descendants, so the node's own entities are kept only if all its leaves are checked.
 */
export function updateSelection(
  taxonomy: readonly string[],
  selection: TypeSelection,
  branch: string,
  isChecked: boolean,
): TypeSelection {
  const [parents, selectedBranches] = [new Set(taxonomy.map(getParentPath)), selection && new Set(selection)];
  const wasChecked = (path: string): boolean =>
    !selectedBranches || listPathPrefixes(path).some((prefix) => selectedBranches.has(prefix));
  const leaves = taxonomy.filter((path) => !parents.has(path));
  const uncheckedLeaves = leaves.filter((leaf) => !(isWithin(leaf, branch) ? isChecked : wasChecked(leaf)));
  if (uncheckedLeaves.length === 0) return undefined;

  const incompleteBranches = new Set(uncheckedLeaves.flatMap(listPathPrefixes));
  return taxonomy.filter((path) => {
    const parent = getParentPath(path);
    return !incompleteBranches.has(path) && (parent === undefined || incompleteBranches.has(parent));
  });
}
