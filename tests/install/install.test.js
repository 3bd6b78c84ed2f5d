// Installs Sortal outside the checkout, as users do. The git installs use the last commit.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

const LIBRARY_CRATES = [
  "sortal",
  "sortal-data",
  "sortal-kernels",
  "sortal-models",
  "sortal-text",
  "sortal-train",
];

const installDirectory = mkdtempSync(join(tmpdir(), "sortal-install-"));
after(() => rmSync(installDirectory, { recursive: true }));
const repositoryUrl = pathToFileURL(resolve(".")).href;

const runCommand = (program, args, cwd = installDirectory) =>
  execFileSync(program, args, { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
const assertHasEntity = (output) => assert.match(output, /London[\s\S]*\/location\/city/);
const assertCliWorks = (path) => assertHasEntity(runCommand(path, ["type", "She was born in London."]));

test("cargo installs the CLI from git", () => {
  const args = ["--locked", "--force", "--root", installDirectory, "--git", repositoryUrl, "sortal-cli"];
  runCommand("cargo", ["install", ...args]);
  assertCliWorks(join(installDirectory, "bin/sortal"));
});

test("cargo builds the CLI from packaged crates", () => {
  const packageArgs = [...LIBRARY_CRATES, "sortal-cli"].flatMap((name) => ["-p", name]);
  runCommand("cargo", ["package", "--no-verify", "--allow-dirty", ...packageArgs], ".");
  const archives = readdirSync("target/package").filter((file) => file.endsWith(".crate"));
  for (const archive of archives) runCommand("tar", ["xzf", resolve("target/package", archive)]);
  function getCrateDirectory(name) {
    const archive = archives.find((file) => file.replace(/-[\d.]+crate$/, "") === name);
    return join(installDirectory, archive.replace(/\.crate$/, ""));
  }
  const patchArgs = LIBRARY_CRATES.flatMap((name) => [
    "--config",
    `patch.crates-io.${name}.path=${JSON.stringify(getCrateDirectory(name))}`,
  ]);
  runCommand("cargo", ["build", "--release", ...patchArgs], getCrateDirectory("sortal-cli"));
  // xtask sets CARGO_TARGET_DIR, so the build reuses the dependencies that the checkout has compiled.
  assertCliWorks(resolve("target/release/sortal"));
});

test("npm installs the package from git", () => {
  writeFileSync(join(installDirectory, "package.json"), '{"type": "module"}');
  writeFileSync(join(installDirectory, "main.js"), readFileSync("examples/node/import.js"));
  runCommand("npm", ["install", "--no-audit", `git+${repositoryUrl}`]);
  assertHasEntity(runCommand("node", ["main.js"]));
});
