import { defineConfig } from 'vite';

// The network's addresses reach the page. No key has this prefix.
export default defineConfig({ envPrefix: 'HARNESS_HEDERA_' });
