import { fillPlaceholders } from '../system/text.js';
import { AUTOMATIC_URL, type Smoke } from './schemas/smoke.js';

export function fixedPort({ url }: Smoke['server']): number | undefined {
  if (url.includes('{port}') || url === AUTOMATIC_URL) return undefined;
  const { port, protocol } = new URL(url);
  return Number(port || (protocol === 'https:' ? 443 : 80));
}

export function urlOnPort({ url }: Smoke['server'], port: number): string {
  return url === AUTOMATIC_URL ? `http://localhost:${port}` : fillPlaceholders(url, { port: String(port) });
}
