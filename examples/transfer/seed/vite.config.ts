import { defineConfig } from 'vite';
import { handleApi } from './server/api.ts';

export default defineConfig({
  plugins: [
    {
      name: 'api',
      configureServer: (server) => void server.middlewares.use('/api', handleApi),
      configurePreviewServer: (server) => void server.middlewares.use('/api', handleApi),
    },
  ],
});
