import { defineConfig } from 'vite';
import { count } from './server/count.js';

export default defineConfig({
  envPrefix: 'HARNESS_HEDERA_',
  plugins: [{ name: 'api', configureServer: ({ middlewares }) => void middlewares.use('/api/count', count) }],
});
