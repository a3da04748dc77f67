import path from 'node:path';
import type { Source } from '../../model/check.js';
import type { Environment } from '../../system/environment.js';
import { placeholdersIn } from '../../system/text.js';
import { nearest } from '../parse/fields.js';
import { problemAt, type Problem } from '../parse/problems.js';
import { isFile } from '../parse/project-paths.js';
import type { User } from '../schemas/users.js';
import { sourceOfKey, type Spec } from '../spec.js';
import { stepsOf, storageStateVariable, usersWithLogin } from '../users.js';
import { usesInProcesses, usesInTraffic, variableOf } from '../variables.js';
import { unknownPlaceholders } from './unknown-placeholders.js';

/** Names of users, services and captured values that lead nowhere. */
export function findUnknownReferences(spec: Spec): Problem[] {
  return [unknownUsers, alikeUsers, unknownPlaceholders, mailboxes, missingUploads, unknownCaptures].flatMap((find) =>
    find(spec),
  );
}

/** An empty password would only show later, as a failed login that an agent is paid to repair. */
export function findUnsetVariables(spec: Spec, env: Environment): Problem[] {
  return [...usesInProcesses(spec), ...usesInTraffic(spec)].flatMap((use) => {
    const name = variableOf(use);
    return name && !env[name]
      ? [problemAt(use.source, `The variable ${name} is not set.`, 'Set it, or write the value itself here.')]
      : [];
  });
}

function didYouMean(name: string, known: string[], otherwise: string): string {
  const meant = nearest(name, known);
  return meant ? `Did you mean "${meant}"?` : otherwise;
}

function unknownUsers(spec: Spec): Problem[] {
  const { smoke, contract, tests, users = {} } = spec;
  const files = tests.playwright.map((file) => ({ ...file, source: sourceOfKey(spec, 'tests') }));
  const known = Object.keys(users);
  return [...(smoke?.requests ?? []), ...(smoke?.routes ?? []), ...(contract?.assertions ?? []), ...files].flatMap(
    ({ as, source }) =>
      as === undefined || known.includes(as)
        ? []
        : [problemAt(source, `There is no user "${as}".`, didYouMean(as, known, 'Add it to the spec\'s "users".'))],
  );
}

function alikeUsers(spec: Spec): Problem[] {
  const names = usersWithLogin(spec);
  return names.flatMap((name) => {
    const first = names.find((other) => storageStateVariable(other) === storageStateVariable(name));
    const message = `The users "${first}" and "${name}" would share ${storageStateVariable(name)}.`;
    return first === name ? [] : [problemAt(spec.users![name]!.source, message, 'Rename one.')];
  });
}

function mailboxes({ services = {}, smoke, users = {} }: Spec): Problem[] {
  const [first, ...others] = Object.values(services).filter(({ builtin }) => builtin);
  const remedy = 'Add "mail: { builtin: mailbox }" to the spec\'s "services".';
  return [
    ...others.map(({ source }) => problemAt(source, 'This is a second mailbox.', 'One takes mail for any address.')),
    ...(first ? [] : (smoke?.requests ?? []))
      .filter(({ expect }) => expect.mail)
      .map(({ source }) => problemAt(source, 'The request expects mail, and there is no mailbox.', remedy)),
    ...(first ? [] : Object.values(users))
      .filter(readsMail)
      .map(({ source }) => problemAt(source, 'The login reads mail, and there is no mailbox.', remedy)),
  ];
}

function readsMail({ login }: User): boolean {
  const steps = login && 'path' in login ? stepsOf(login) : [];
  const values = steps.flatMap(({ fill = {}, openLink }) => [...Object.values(fill), openLink]);
  return values.some((value) => typeof value === 'object' && 'mailTo' in value);
}

function missingUploads({ smoke, root }: Spec): Problem[] {
  return (smoke?.requests ?? []).flatMap(({ files = {}, source }) =>
    Object.values(files)
      .filter((file) => !isFile(path.resolve(root, file)))
      .map((file) => problemAt(source, `There is no file "${file}" to upload.`, `Give its path from ${root}.`)),
  );
}

function unknownCaptures({ smoke }: Spec): Problem[] {
  if (!smoke?.requests) return [];
  const known: string[] = [];
  const unknownIn = (path: string, source: Source): Problem[] =>
    placeholdersIn(path)
      .filter((name) => !known.includes(name))
      .map((name) => {
        const remedy = didYouMean(name, known, 'Add it to the "capture" of a request that comes before.');
        return problemAt(source, `No earlier request captures "${name}".`, remedy);
      });
  const inRequests = smoke.requests.flatMap(({ path, capture = {}, source }) => {
    const problems = unknownIn(path.replace(/\{(env|services)\.[\w.-]+\}/g, ''), source);
    known.push(...Object.keys(capture));
    return problems;
  });
  return [
    ...inRequests,
    ...smoke.routes.flatMap(({ path, redirectsTo = '', source }) => unknownIn(path + redirectsTo, source)),
  ];
}
