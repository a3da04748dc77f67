import { stringify } from 'yaml';
import { PAGE_DEFAULTS } from '../../job/discovery/index.js';
import type { Job } from '../../job/job.js';
import { checkId, holds } from '../../model/check.js';
import { RECIPE_FOLDER } from '../../model/workspace-layout.js';
import type { Report } from '../../report/report.js';
import { SERVER_ID } from '../../tiers/routes/checks.js';

const [COMMANDS, SMOKE] = ['commands.json', 'smoke.yaml'].map((name) => `${RECIPE_FOLDER}/validators/${name}`) as [
  string,
  string,
];

/** A recipe of the discovered checks. What is written must pass, so those that fail today are only named in a comment. */
export function recipeOf(
  { spec }: Job,
  { checks, validation }: Report,
): { files: Map<string, string>; leftOut: string[] } {
  const passes = (prefix: string): boolean => checks.filter(({ id }) => `${id}:`.startsWith(`${prefix}:`)).every(holds);
  const hasPassed = ({ name }: { name: string }): boolean =>
    checks.some((each) => each.id === checkId('command', name) && holds(each));
  const commands = spec.commands.filter(hasPassed).map(({ name, command }) => ({ name, command }));
  const pages = validation.playwrightGate?.routes ?? [];
  const routes = pages
    .filter(({ name }) => passes(checkId('playwright', 'route', name)))
    .map(({ name, path }) => ({ name, path }));
  const server = passes(SERVER_ID) ? spec.smoke?.server : undefined;
  const leftOut = [
    ...spec.commands.filter((each) => !hasPassed(each)).map(({ command }) => command),
    ...(spec.smoke && !server ? [spec.smoke.server.command] : []),
    ...pages.map(({ path }) => path).filter((path) => !routes.some((route) => route.path === path)),
  ];
  const validators = { ...(commands.length > 0 && { commands: COMMANDS }), ...(server && { playwright: SMOKE }) };
  const comments = [
    'The checks that `harness init` found. Edit them freely.',
    ...leftOut.map((each) => `Left out, since it fails today: ${each}`),
  ];
  const files = new Map([
    [`${RECIPE_FOLDER}/spec.yaml`, `${comments.map((line) => `# ${line}\n`).join('')}${stringify({ validators })}`],
  ]);
  if (commands.length > 0) files.set(COMMANDS, `${JSON.stringify({ commands }, null, 2)}\n`);
  const needs = server?.needs?.filter((needed) => commands.some(({ name }) => name === needed));
  if (server)
    files.set(
      SMOKE,
      stringify({ server: { command: server.command, url: server.url, needs }, defaults: PAGE_DEFAULTS, routes }),
    );
  return { files, leftOut };
}
