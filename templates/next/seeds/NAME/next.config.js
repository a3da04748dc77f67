export default {
  // It loads its .wasm file from its own folder.
  serverExternalPackages: ['node-sqlite3-wasm'],
  // For forbidden(), which answers with status 403.
  experimental: { authInterrupts: true },
  // A workspace lies inside another project, whose lockfile Next.js would take for the root.
  turbopack: { root: import.meta.dirname },
  outputFileTracingRoot: import.meta.dirname,
};
