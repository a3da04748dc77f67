import type { PlaywrightTest } from '../routes/playwright-runner.js';

/** A replay notes its own start and end: the runner's duration leaves out the browser's launch, and so ends too early. */
export const TIME_ATTACHMENT = 'harness-time';

export function windowOf(results: PlaywrightTest['results']): { startedAt: string; endedAt: string } {
  const times = results
    .flatMap(({ attachments }) => attachments)
    .flatMap(({ name, body }) => (name === TIME_ATTACHMENT && body ? [Buffer.from(body, 'base64').toString()] : []));
  const now = new Date().toISOString();
  return { startedAt: times[0] ?? now, endedAt: times.at(-1) ?? now };
}
