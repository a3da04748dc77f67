import { setTimeout as sleep } from 'node:timers/promises';

const VALUE_TIMEOUT_MS = 5000;

/** Waits for a text, and gives it, or the first group of a pattern in it. */
export async function partOf(read: () => Promise<string | null | undefined>, pattern = /[^]+/): Promise<string> {
  for (const deadline = performance.now() + VALUE_TIMEOUT_MS; ; await sleep(100)) {
    const text = await read();
    const match = pattern.exec(text ?? '');
    const part = match?.[1] ?? match?.[0];
    if (part) return part;
    if (performance.now() > deadline)
      throw new Error(text ? `${pattern} is not found in ${JSON.stringify(text)}` : 'The value to keep is not found.');
  }
}

/** The value at a path such as `data.0.id`. A number keeps all its digits. */
export function fieldOf(json: string, path: string): string {
  JSON.parse(json);
  const quoted = json.replace(/"(?:[^"\\]|\\.)*"|-?\d[\d.e+-]*/gi, (token) =>
    token[0] === '"' ? token : `"${token}"`,
  );
  const keys = path.match(/[^.[\]]+/g) ?? [];
  const value: unknown = keys.reduce((parent, key) => parent?.[key], JSON.parse(quoted));
  if (typeof value === 'string' || typeof value === 'boolean') return String(value);
  throw new Error(`A text or number at ${path} is not found in the reply.`);
}

/** An address without its origin, so that what the app gave can lead only to the app. */
export function pathIn(address: string): string {
  const { pathname, search, hash } = new URL(address, 'http://app');
  return pathname.replace(/^\/*/, '/') + search + hash;
}

/** A pattern that matches this very text. */
export function literally(text = ''): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
}
