// The checks and the server of a JavaScript project, from the scripts of its packages.
import path from 'node:path';
import { parse } from 'yaml';
import { z } from 'zod';
import { pathMatcher } from '../../spec/parse/path-pattern.js';
import { bestEffort } from '../../system/errors.js';
import { shellWord } from '../../system/text.js';
import { packageIn, type Package, type ProjectFiles } from './project-files.js';

/** The usual names of each kind of check, the likeliest first. */
export const SCRIPT_NAMES = {
  build: ['build'],
  types: ['typecheck', 'type-check', 'check-types', 'check:types', 'types', 'tsc', 'check'],
  lint: ['lint'],
  test: ['test', 'test:ci', 'test:run', 'test:unit'],
};

const PUBLISHES =
  /\b(deploy|publish|release|upload|gh-pages|vercel|netlify|surge|rsync|scp|ssh)\b|\bpush\b|s3 (sync|cp)/i;
const WATCHES =
  /--watch(All)?(?![\w=])|\bwatch\b(?!=)|\bnodemon\b|\b(tsc|rollup|webpack|mocha|ava)\b[^&|;]* -w\b|\bcypress open|--ui\b/i;
const ONLY_PRINTS = /^(echo\b[^&|;]*|true|exit \d)( *(&&|;) *exit \d)?$/;

const globs = z.array(z.string());
const workspacesSchema = z
  .object({ workspaces: globs.or(z.object({ packages: globs }).transform(({ packages }) => packages)) })
  .transform(({ workspaces }) => workspaces)
  .or(z.object({ packages: globs }).transform(({ packages }) => packages))
  .catch([]);

/** The root first, then its workspaces. With no root, each package at the top. */
export async function packagesOf(project: ProjectFiles): Promise<Package[]> {
  const folders = project.files.filter((file) => path.basename(file) === 'package.json').map(path.dirname);
  const lists = await Promise.all(['package.json', 'pnpm-workspace.yaml'].map((file) => project.read(file)));
  const patterns = lists.flatMap((text) => workspacesSchema.parse(bestEffort(() => parse(text.trim()) as unknown)));
  const stated = patterns.filter((glob) => !glob.startsWith('!')).map((glob) => path.join(glob, 'package.json'));
  const isMember = pathMatcher(folders.includes('.') ? stated : ['*/package.json']);
  const members = folders.filter((folder) => isMember(path.join(folder, 'package.json')));
  return Promise.all(
    [...folders.filter((folder) => folder === '.'), ...members].map((each) => packageIn(project, each)),
  );
}

/** Why a script must not be run unasked, if so. The scripts that it calls count, in whichever package. */
export function whyUnsafe(
  name: string,
  { scripts }: Package,
  all: Package[],
  { mayWatch = false } = {},
): string | undefined {
  const lines = new Set(withHooks(name, scripts));
  for (const line of lines) {
    const callsOthers = /\b(turbo|nx|lerna|--workspaces?|workspaces?|--filter|--recursive)\b| -r\b|--workspace/.test(
      line,
    );
    const words = /\b(npm|pnpm|yarn|bun|run-[sp]|npm-run-all|turbo|nx|lerna|concurrently)\b/.test(line)
      ? line.split(/[\s'";&|]+|\bnpm:/)
      : [];
    for (const among of callsOthers ? all.map((each) => each.scripts) : [scripts]) {
      const called = Object.keys(among).filter(pathMatcher(words.filter(Boolean)));
      for (const text of called.flatMap((each) => withHooks(each, among))) lines.add(text);
    }
  }
  if ([...lines].some((line) => PUBLISHES.test(line))) return 'it may deploy or publish';
  return !mayWatch && [...lines].some((line) => WATCHES.test(line)) ? 'it watches' : undefined;
}

/** The lines that run for a script: its own, and those of its `pre` and `post` hooks. */
export function withHooks(name: string, scripts: Package['scripts']): string[] {
  return [`pre${name}`, name, `post${name}`].flatMap((key) => scripts[key] ?? []);
}

export function hasScript({ scripts }: Package, name: string): boolean {
  return Object.hasOwn(scripts, name) && !ONLY_PRINTS.test(scripts[name]!.trim());
}

export function inFolder({ folder }: Package, line: string): string {
  return folder === '.' ? line : `cd ${shellWord(folder)} && ${line}`;
}
