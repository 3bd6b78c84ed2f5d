// Prints Markdown tables.

export const printRow = (...cells) => console.log(`| ${cells.join(" | ")} |`);

export function printHeader(...cells) {
  console.log();
  printRow(...cells);
  console.log(`${"|---".repeat(cells.length)}|`);
}
