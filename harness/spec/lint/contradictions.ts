import type { Source } from '../../model/check.js';
import { pathMatcher } from '../parse/path-pattern.js';
import { describeSource, problemAt, type Problem } from '../parse/problems.js';
import { forbiddenBy } from '../parse/shell-line.js';
import { findMisquotes } from '../quotes.js';
import { hasJudge } from '../resources/recordings.js';
import { ownCommands, sourceOfKey, type Spec } from '../spec.js';
import { findUnknownReferences } from './references.js';

const REMOVE_A_RULE = 'Remove one of the two rules, here or in the static validator.';
const NAME_A_SERVER = 'Name a smoke file with a "server" in "validators.playwright". It needs no routes.';

/** Mistakes that no single key shows: they would make a run impossible to pass, or a check go unenforced. */
export function findContradictions(spec: Spec, namesSmoke: boolean): Problem[] {
  return [
    forbiddenOwnCommands,
    unknownNeeds,
    unknownNeedsOfServer,
    requiredAndForbidden,
    carryFileConflicts,
    secretContext,
    repeatedAssertions,
    findMisquotes,
    emptyBriefs,
    nulCharacters,
    unusedForbiddenText,
    browserTestsWithoutServer,
    findUnknownReferences,
    pageChecksOfDownloads,
  ].flatMap((find) => find(spec, namesSmoke));
}

function unknownNeeds({ commands }: Spec): Problem[] {
  return commands.flatMap(({ name, needs = [], source }, index) =>
    needs
      .filter((needed) => needed === name || !commands.slice(0, index).some((earlier) => earlier.name === needed))
      .map((needed) => ({
        ...source,
        message: `The command "${name}" needs "${needed}", and no command before it has that name.`,
        remedy: 'Correct the name, or move the command that is needed up.',
      })),
  );
}

function unknownNeedsOfServer({ commands, smoke }: Spec): Problem[] {
  const unknown = smoke?.server.needs?.filter((needed) => !commands.some(({ name }) => name === needed)) ?? [];
  return unknown.map((needed) => ({
    ...smoke!.server.source,
    message: `The server needs "${needed}", and no command has that name.`,
    remedy: 'Correct the name, or add the command to the file in "validators.commands".',
  }));
}

function forbiddenOwnCommands(spec: Spec): Problem[] {
  return ownCommands(spec).flatMap(({ command, source }) => {
    const glob = forbiddenBy(command, spec.constraints.forbiddenCommands);
    const message = `The command "${command}" matches "${glob}" in "forbiddenCommands".`;
    return glob ? [{ ...source, message, remedy: 'Change the command, or stop forbidding it.' }] : [];
  });
}

function requiredAndForbidden(spec: Spec): Problem[] {
  const { fileAssertions, secretScan } = spec.static;
  const forbidden = new Set([
    ...fileAssertions.forbidden.map(({ path }) => path),
    ...secretScan.failOnFiles,
    ...spec.constraints.forbiddenWorkspaces,
  ]);
  const isForbidden = (file: string): boolean =>
    forbidden.has(file) || (file.includes('/') && isForbidden(file.slice(0, file.lastIndexOf('/'))));
  const source = sourceOfKey(spec, spec.lines.requiredFiles ? 'requiredFiles' : 'validators');
  return [...fileAssertions.required.map(({ path }) => path), ...spec.constraints.workspaces]
    .filter(isForbidden)
    .map((file) => `"${file}" is both required and forbidden, so no attempt could pass.`)
    .map((message) => problemAt(source, message, REMOVE_A_RULE));
}

function carryFileConflicts(spec: Spec): Problem[] {
  const source = sourceOfKey(spec, 'carryFiles');
  if (spec.carryFiles.length > 0 && spec.seed?.from.kind === 'git') {
    const remedy = 'Start from the project or from "seed.path", or remove it.';
    return [{ ...source, message: '"carryFiles" has no folder to take files from: the seed is a git ref.', remedy }];
  }
  const { fileAssertions, secretScan } = spec.static;
  return spec.carryFiles
    .filter(pathMatcher([...fileAssertions.forbidden.map(({ path }) => path), ...secretScan.failOnFiles]))
    .map((file) => `"${file}" is both carried along and forbidden, so no attempt could pass.`)
    .map((message) => problemAt(source, message, REMOVE_A_RULE));
}

function secretContext(spec: Spec): Problem[] {
  return spec.context
    .filter(({ file }) => /\/\.env(\.(?!example$|sample$|template$)[^/]*)?$/.test(file))
    .map(({ file }) => `"context" would put the secrets of ${file} into a prompt.`)
    .map((message) => problemAt(sourceOfKey(spec, 'context'), message, 'Name a ".env.example" instead.'));
}

function repeatedAssertions(spec: Spec): Problem[] {
  const first = new Map<string, Source>();
  return (spec.contract?.assertions ?? []).flatMap(({ id, source }) => {
    const earlier = first.get(id);
    first.set(id, earlier ?? source);
    return earlier
      ? [{ ...source, message: `The id "${id}" is already used at ${describeSource(earlier)}.`, remedy: 'Rename one.' }]
      : [];
  });
}

function emptyBriefs(spec: Spec): Problem[] {
  return spec.prd
    .filter(({ text }) => text.trim() === '')
    .map(({ file }) => ({ file, line: 1, message: 'The PRD has no text.', remedy: 'Describe what to build.' }));
}

/** No program can be given one in an argument, as a prompt or a command is. */
function nulCharacters(spec: Spec): Problem[] {
  const inBriefs = spec.prd
    .filter(({ text }) => text.includes('\0'))
    .map(({ file, text }) => ({ file, line: text.slice(0, text.indexOf('\0')).split('\n').length }));
  const inCommands = ownCommands(spec).filter(({ command }) => command.includes('\0'));
  return [
    ...inBriefs.map((source) =>
      problemAt(source, 'The PRD has a NUL character.', 'Remove it. If the file is UTF-16, save it as UTF-8.'),
    ),
    ...inCommands.map(({ source }) =>
      problemAt(source, 'The command has a NUL character.', 'For a backslash and a zero, write "\\\\0".'),
    ),
  ];
}

function unusedForbiddenText({ smoke }: Spec): Problem[] {
  if (!smoke || smoke.routes.length > 0 || smoke.forbidden.visibleText.length === 0) return [];
  return [problemAt(smoke.source, 'There is forbidden text but no route to look for it on.', 'Add a route.')];
}

/** A smoke file that is named but cannot be read has a mistake of its own. */
function browserTestsWithoutServer(spec: Spec, namesSmoke: boolean): Problem[] {
  const needs = (key: 'tests' | 'users', name: string, entries: unknown[]): Problem[] =>
    namesSmoke || entries.length === 0
      ? []
      : [problemAt(sourceOfKey(spec, key), `"${name}" needs a server to run against.`, NAME_A_SERVER)];
  return [
    ...needs('tests', 'tests.playwright', spec.tests.playwright),
    ...needs('users', 'users', Object.keys(spec.users ?? {})),
  ];
}

function pageChecksOfDownloads({ smoke }: Spec): Problem[] {
  const remedy = 'Remove its "selectors", "accessibility", "phone" and "redirectsTo".';
  return (smoke?.routes ?? [])
    .filter(
      (route) =>
        route.download && (route.assertions.selectors[0] || route.accessibility || route.phone || route.redirectsTo),
    )
    .map(({ name, source }) => problemAt(source, `The route "${name}" is a download, and so has no page.`, remedy));
}

/** A judge that is enabled must be able to run: Tier 3 is never silently skipped. */
export function incompleteJudge(spec: Spec, namesSmoke: boolean): Problem[] {
  if (!hasJudge(spec)) return [];
  const lacks = [
    !spec.lines.contract && ['has no "contract" to grade', 'Name one, or set "validator.enabled" to false.'],
    spec.contract?.assertions.length === 0 && ['has a contract with no assertion', 'Add one.'],
    !namesSmoke && ['needs a server to run against', NAME_A_SERVER],
    spec.validator?.provider === 'replay' && [
      'cannot be a replay, which calls no tool',
      'Use --frozen to replay its recordings.',
    ],
  ];
  return lacks.flatMap((lack) =>
    lack ? [{ ...sourceOfKey(spec, 'validator'), message: `"validator" ${lack[0]}.`, remedy: lack[1]! }] : [],
  );
}
