// Types are paths whose levels are separated by `/`. A custom model's paths may lack the leading `/`.

/** The ancestors of `path` from the top down, then `path` itself. */
export function listPathPrefixes(path: string): string[] {
  const separators = [...path.matchAll(/(?!^)\//g)];
  return [...separators.map(({ index }) => path.slice(0, index)), path];
}

export const getRootPath = (path: string): string => listPathPrefixes(path)[0] ?? path;

export const getParentPath = (path: string): string | undefined => listPathPrefixes(path).at(-2);

export const isWithin = (path: string, branch: string): boolean =>
  path === branch || path.startsWith(`${branch}/`);

export const formatLeafName = (path: string): string =>
  path.slice(path.lastIndexOf("/") + 1).replaceAll("_", " ") || path;

/** The display name of a type. A leaf named "other" is qualified with its parent. */
export function formatShortName(path: string): string {
  const [leaf, parent] = [formatLeafName(path), getParentPath(path)];
  return leaf === "other" && parent ? `other ${formatLeafName(parent)}` : leaf;
}
