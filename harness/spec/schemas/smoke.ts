import { z } from 'zod';
import {
  entry,
  flag,
  list,
  milliseconds,
  mistake,
  numeric,
  section,
  text,
  verbatim,
  workspacePath,
} from '../fields.js';
import { hiddenKeys } from '../hidden.js';

const LOOPBACK_HOSTS = ['localhost', '127.0.0.1', '[::1]'];

const serverUrl = text.transform((value, context) => {
  const sample = value.replace('{port}', '1');
  const url = URL.canParse(sample) ? new URL(sample) : undefined;
  if (url && /^https?:$/.test(url.protocol) && LOOPBACK_HOSTS.includes(url.hostname)) return value;
  return mistake(context, 'is not an HTTP address on this machine', 'Write it as "http://localhost:{port}".');
});

const routePath = text.transform((value, context) =>
  /^([a-z][a-z\d+.-]*:|[/\\]{2})/i.test(value.trim())
    ? mistake(context, 'is a whole address', 'Give a path on the app\'s own server, such as "/admin".')
    : value.trim(),
);

export const smokeSchema = entry({
  name: verbatim.optional(),
  description: verbatim.optional(),
  server: entry({
    command: text,
    url: serverUrl.default('http://localhost:{port}'),
    timeoutMs: milliseconds.default(120_000),
    reloads: list(workspacePath),
  }),
  artifacts: section({
    screenshots: flag.default(true),
    traces: flag.default(true),
    consoleErrors: flag.default(true),
  }).prefault({}),
  defaults: section({
    timeoutMs: milliseconds.default(30_000),
    hydrationTimeoutMs: milliseconds.default(60_000),
    minBodyTextLength: numeric(z.number().int().min(0)).default(20),
    failOnConsoleError: flag.default(true),
    requiresWallet: flag.default(false),
    requiresSecrets: flag.optional(),
  }).prefault({}),
  accessibility: flag.default(false),
  phone: flag.default(false),
  routes: list(
    entry({
      name: text,
      path: routePath,
      accessibility: flag.optional(),
      phone: flag.optional(),
      ...hiddenKeys,
      assertions: section({ visibleText: list(text), selectors: list(text) }).prefault({}),
    }),
  ),
  forbidden: section({ visibleText: list(text) }).prefault({}),
});

export type Smoke = z.output<typeof smokeSchema>;
export type Route = Smoke['routes'][number];
