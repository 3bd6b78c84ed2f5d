import { defineConfig } from "vite";

export default defineConfig({
  // Relative URLs let any host serve the output directory under any path.
  base: "./",
  build: { outDir: "../target/web", emptyOutDir: true },
});
