import { z } from 'zod';
import { isLoopback } from '../../system/loopback.js';
import {
  entry,
  flag,
  list,
  milliseconds,
  mistake,
  numeric,
  optionalList,
  regularExpression,
  section,
  text,
  verbatim,
  workspacePath,
} from '../parse/fields.js';
import { hiddenKeys } from '../parse/hidden.js';
import { appPath, httpStatus } from './http.js';
import { requestSchema } from './requests.js';
import { actingUser } from './users.js';

/** Stands for whichever address the server turns out to listen on. */
export const AUTOMATIC_URL = 'auto';

const serverSchema = entry({
  command: text
    .optional()
    .describe(
      "A shell line. {port} is a free port, which is also in the variable PORT, and {root} is your project's folder.",
    ),
  url: text
    .default('http://localhost:{port}')
    .describe('Where it listens, on this machine. With auto, the harness watches which port it opens.'),
  external: flag
    .optional()
    .describe('It is already up at "url", so it is neither started nor reset. For "validate" only.'),
  timeoutMs: milliseconds.default(120_000).describe('How long it may take to listen.'),
  needs: optionalList(text).describe(
    'The commands that must pass before it starts. The others, and your Vitest files, then run beside Tier 2. Without this key, it waits for all.',
  ),
  reloads: list(workspacePath).describe('In watch mode: paths whose changes need no restart.'),
}).transform(({ command = '', ...server }, context) => {
  const sample = server.external ? server.url : server.url.replace('{port}', '1');
  const url = URL.canParse(sample) ? new URL(sample) : undefined;
  const isHttp = url !== undefined && /^https?:$/.test(url.protocol);
  if (server.external && !isHttp)
    return mistake(context, 'is not an HTTP address', 'Write it as "http://localhost:3000".', 'url');
  if (!server.external && server.url !== AUTOMATIC_URL && !(isHttp && isLoopback(url.hostname)))
    return mistake(context, 'is not an HTTP address on this machine', 'Write it as "http://localhost:{port}".', 'url');
  return command || server.external ? { ...server, command } : mistake(context, 'is missing', 'Add it.', 'command');
});

export const smokeSchema = entry({
  name: verbatim.optional().describe('A label for this file.'),
  description: verbatim.optional().describe('What this file is for.'),
  server: serverSchema.describe('How the app is started.'),
  maxPages: numeric(z.number().int().min(0).max(500))
    .optional()
    .describe('How many pages `validate --base` finds by their links, for each user. 25 unless set.'),
  independent: flag
    .optional()
    .describe('Your promise that loading a page changes nothing that another gets, so that their order is free.'),
  workers: numeric(z.number().int().min(1).max(16))
    .optional()
    .describe(
      'How many browsers share the routes, and the recordings that only look. By default, one for every four of them, up to 3 and one a core.',
    ),
  artifacts: section({
    screenshots: flag.default(true).describe('A screenshot.'),
    traces: flag.default(true).describe('A Playwright trace.'),
    consoleErrors: flag.default(true).describe("The console's errors."),
  })
    .prefault({})
    .describe('The evidence that a failure comes with.'),
  defaults: section({
    timeoutMs: milliseconds.default(30_000).describe('How long a page may take to load, and to show what is expected.'),
    hydrationTimeoutMs: milliseconds.default(60_000).describe('How long it may take to show any text.'),
    minBodyTextLength: numeric(z.number().int().min(0))
      .default(20)
      .describe('How many characters of text make a page count as rendered.'),
    failOnConsoleError: flag
      .default(true)
      .describe('With false, a console error is advisory. An uncaught exception still fails.'),
    requiresWallet: flag.default(false).describe("Gives every page the test signer's key."),
    requiresSecrets: flag.optional().describe('With false, secret variables are withheld from the server.'),
  })
    .prefault({})
    .describe('Settings for every route.'),
  accessibility: flag.default(false).describe('Checks each route with axe, for WCAG 2.2 A and AA.'),
  phone: flag.default(false).describe('Checks that each route fits a phone with no sideways scroll.'),
  ignoreErrors: optionalList(regularExpression).describe('Patterns for errors in the browser that do not count.'),
  requests: optionalList(requestSchema).describe('HTTP checks, sent in order before the routes are visited.'),
  routes: list(
    entry({
      name: text.optional().describe('Names the tests playwright:route:NAME. By default, its path.'),
      path: appPath.describe("The path on the app's server."),
      as: actingUser,
      status: httpStatus.optional().describe('The status, if not any below 400.'),
      redirectsTo: appPath.optional().describe('The path on which it must end.'),
      download: flag.optional().describe('It must give a file, in whose text "visibleText" is looked for.'),
      ignoreErrors: optionalList(regularExpression).describe("Patterns that are added to the file's, for this route."),
      accessibility: flag.optional().describe('Switches the axe check on or off for this route.'),
      phone: flag.optional().describe('Switches the phone check on or off for this route.'),
      ...hiddenKeys,
      assertions: section({
        visibleText: list(text).describe('Texts that must be visible. Case and spacing are ignored.'),
        selectors: list(text).describe('CSS selectors that must each match a visible element.'),
      })
        .prefault({})
        .describe('What the page must show.'),
    }).transform(({ name, ...route }) => ({ name: name ?? route.path, ...route })),
  ).describe('The pages to visit.'),
  forbidden: section({ visibleText: list(text).describe('Texts that must not be visible.') })
    .prefault({})
    .describe('What no route may show.'),
});

type SmokeFile = z.output<typeof smokeSchema>;

/** A `discovered` route was found by its link. A `new` one has none on the starting tree. */
export type Route = SmokeFile['routes'][number] & { discovered?: 'old' | 'new' };
export type Smoke = Omit<SmokeFile, 'routes'> & { routes: Route[]; discovered?: Route['discovered'] };
