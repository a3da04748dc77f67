import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Job } from '../../job/job.js';
import { skillFaults } from '../../spec/lint/skill-faults.js';
import { cleanRoomSetup, sourceOfKey } from '../../spec/spec.js';
import { count, firstFew } from '../../system/text.js';
import { findingsOf, type ReviewFinding } from './finding.js';

const { warning, note, untried } = findingsOf('wiring');

/** What the loader accepts, though it is probably unintended. */
export function reviewWiring(job: Job): ReviewFinding[] {
  return [
    note('loads', `The spec and its files load, with ${count(job.checks.length, 'check')}.`),
    ...job.warnings.map((message) => warning('ignored', message)),
    ...job.caveats.map((caveat) => warning('tier-off', caveat)),
    ...[contractForOtherPrd, unvisitedRoutes, missingInstall, skills].flatMap((find) => find(job)),
  ];
}

function contractForOtherPrd({ spec: { contract, prd, root } }: Job): ReviewFinding[] {
  if (!contract?.prd || prd.some(({ file }) => file === path.resolve(root, contract.prd!))) return [];
  const which = existsSync(path.resolve(root, contract.prd)) ? "is not the spec's PRD" : 'does not exist';
  const message = `The contract was written for ${contract.prd}, which ${which}.`;
  const source = { file: contract.file, line: 1 };
  return [warning('contract-prd', message, 'Correct its "prd", if it is the right contract.', source)];
}

function unvisitedRoutes({ spec: { contract, smoke } }: Job): ReviewFinding[] {
  if (!contract || !smoke) return [];
  const bare = (route: string): string => route.replace(/[?#].*/, '').replace(/^\/|\/$/g, '');
  const visited = new Set(smoke.routes.map((route) => bare(route.path)));
  // A pattern or an endpoint is not a page to visit.
  const isPage = (route: string): boolean => /^\/(?!api\b)[^\s*:[{]*$/.test(route);
  const listed = new Set(contract.routes.map(bare));
  const outsideList = contract.assertions.filter(
    ({ route }) => listed.size > 0 && isPage(route) && !listed.has(bare(route)),
  );
  const routes = new Set([...contract.routes, ...contract.assertions.map(({ route }) => route)]);
  const unlisted = outsideList.map(({ id, route, source }) => {
    const message = `${id} is about ${route}, which the contract's "routes" lack.`;
    return warning('route-unlisted', message, 'Correct one of the two.', source);
  });
  const remedy = 'Add it, so that a broken page is found before a judge is paid.';
  const unvisited = [...routes]
    .filter((route) => isPage(route) && !visited.has(bare(route)))
    .map((route) => `The contract has the route ${route}, and the smoke file does not visit it.`);
  return [...unlisted, ...unvisited.map((message) => warning('route-unvisited', message, remedy, smoke.source))];
}

function missingInstall({ spec }: Job): ReviewFinding[] {
  const commands = [...spec.commands, ...(spec.smoke ? [spec.smoke.server] : [])];
  const user = commands.find(({ command }) => /^(npm|npx|yarn|pnpm|bunx?)\s/.test(command));
  const installs = /\b(install|setup|bootstrap)\b|\b(npm|pnpm|bun) (ci|i)\b|\byarn( --|$)/;
  const named = spec.commands.some(({ name }) => name === 'install');
  if (!user || named || [...cleanRoomSetup(spec), ...commands].some(({ command }) => installs.test(command))) return [];
  const message = `\`${user.command}\` may need packages, and nothing installs them in the clean room.`;
  return [warning('no-install', message, 'Add a first command named "install".', user.source)];
}

function skills({ spec, skills: all }: Job): ReviewFinding[] {
  const remote = all.filter((skill) => skill.remote).map(({ name }) => name);
  const source = sourceOfKey(spec, 'skills');
  const everySkill = 'A version 3 recipe with no "skills" fetches every product skill.';
  return [
    ...all
      .filter((skill) => !skill.remote)
      .flatMap(({ name, file }) =>
        skillFaults(path.dirname(file), { name: null }).map((fault) =>
          warning('skill', `The skill ${name}: ${fault}`, 'Fix it, or an agent may not load it.', { file, line: 1 }),
        ),
      ),
    ...(spec.allSkills ? [note('all-skills', everySkill, 'For any other kind of app, add "skills: []".', source)] : []),
    ...(remote.length > 0 && !spec.allSkills
      ? [untried('skill', `These skills were not fetched: ${firstFew(remote, 5)}.`)]
      : []),
  ];
}
