import { defineConfig } from "vite";

export default defineConfig({
  base: "./",
  build: {
    license: { fileName: "licences.md" },
    chunkSizeWarningLimit: 800, // three.js, which only a 3D view loads
    rolldownOptions: { input: ["index.html", "view.html"] },
  },
});
