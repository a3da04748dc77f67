import { statSync } from 'node:fs';
import path from 'node:path';
import { isGlob, pathMatcher } from '../../spec/parse/path-pattern.js';
import { LOCKFILES } from '../../spec/resources/package-managers.js';
import { INSTALL, type Command } from '../../spec/schemas/commands.js';
import { fingerprintOf } from '../../system/cache.js';
import type { Disk } from '../../system/disk.js';
import { bestEffort } from '../../system/errors.js';
import { isInstalled } from '../workspace-disk.js';
import { arePlain } from './plain-install.js';

const MAX_READ_BYTES = 8 * 1024 * 1024;

export const isLockfile = pathMatcher([...Object.values(LOCKFILES).flat(), '*.lock', 'go.sum']);
export const isManifest = pathMatcher([
  '{package.json,deno.json,pnpm-workspace.yaml,.npmrc,.yarnrc,.yarnrc.yml,.pnpmfile.cjs,bunfig.toml}',
  '{requirements*.txt,pyproject.toml,setup.py,Pipfile,Cargo.toml,go.mod,Gemfile,composer.json}',
  '{pom.xml,*.gradle,*.gradle.kts,mix.exs,foundry.toml,*.csproj,*.patch,*.prisma}',
]);

/** The files that a command reads and writes. */
export interface Footprint {
  inputs: string[];
  outputs: string[];
}

/** Returns undefined if the command's inputs are not reliably known. */
export function footprintOf(declared: Command, folder: string, disk: Disk): Footprint | undefined {
  const { name, command, inputs, outputs } = declared;
  const all = [...disk.keys()];
  const own = all.filter((file) => !isInstalled(file));
  const named = (matches: (name: string) => boolean): string[] => own.filter((file) => matches(path.basename(file)));
  const manifests = named(isManifest);
  const lockfiles = named(isLockfile);
  const isInstall = name === INSTALL;
  const needsNoInputs = isInstall && manifests.length + lockfiles.length > 0 && arePlain(manifests, folder);
  if (inputs.length === 0 && !needsNoInputs) return undefined;
  // A misspelt input must not make a command pass for ever.
  if (!inputs.every((pattern) => all.some(pathMatcher([pattern])))) return undefined;
  const isLinkedFolder = (file: string): boolean =>
    disk.get(file)?.kind === 'link' && Boolean(bestEffort(() => statSync(path.join(folder, file)).isDirectory()));
  if (
    own.some((file) => isLinkedFolder(file) && [...inputs, ...outputs].some((pattern) => mayMatchInside(pattern, file)))
  )
    return undefined;

  // A script that the command names, as in `sh install.sh`, is an input too.
  const words = command
    .replace(/>\s*\S+/g, '')
    .split(/[\s;&|]+/)
    .map((word) => path.normalize(word));
  const scripts = words.filter((word) => disk.has(word) && disk.get(word)?.kind !== 'folder');
  const installed = [...lockfiles, ...all.filter(isInstalled)];
  const written = new Set([...own.filter(pathMatcher(outputs)), ...(isInstall ? installed : [])]);
  const read = [
    ...own.filter(pathMatcher(inputs)),
    ...manifests,
    ...scripts,
    ...(isInstall ? [] : [...installed, ...named((file) => file.startsWith('.env'))]),
  ];
  return { inputs: read.filter((file) => !written.has(file)), outputs: [...written] };
}

/** Whether the pattern could match this folder or something in it. */
function mayMatchInside(pattern: string, folder: string): boolean {
  const parts = folder.split('/');
  const differing = pattern.split('/').find((part, index) => index < parts.length && part !== parts[index]);
  return differing === undefined || isGlob(differing);
}

/** Packages and large files count by their stamps, since reading them all would take longer than many a command. */
export function stateOf(files: string[], folder: string, disk: Disk): string {
  return fingerprintOf(
    files.map((file) => [file, disk.get(file)]),
    (file, { size }) => (size > MAX_READ_BYTES || isInstalled(file) ? undefined : path.join(folder, file)),
  );
}
