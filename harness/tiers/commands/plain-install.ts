import { readFileSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { commandsOf } from '../../spec/parse/shell-line.js';
import { bestEffort } from '../../system/errors.js';

const FETCHES_PACKAGES =
  /^((npm|yarn|pnpm|bun|deno) (ci|i|install)|yarn|corepack enable|pip3? install -r \S+|go mod download|cargo fetch|bundle install|cd \S+)( -[\w-]+(=\S+)?)*$/;
const RUN_ON_INSTALL = /^((pre|post)?(install|prepare)|prepublish)$/;
/** These read only what counts as a manifest. */
const KNOWN_SCRIPT = /^(husky( install)?|patch-package|prisma generate)$/;

const packageSchema = z.object({ scripts: z.record(z.string(), z.string()).default({}) });

/** Whether the line is known to do nothing but fetch packages. */
export function onlyFetches(line: string): boolean {
  return commandsOf(line).every((command) => FETCHES_PACKAGES.test(command));
}

/** Whether these manifests alone decide how a fetch of their packages ends. */
export function arePlain(manifests: string[], folder: string): boolean {
  return manifests.every((file) => bestEffort(() => !runsProjectCode(path.join(folder, file))));
}

function runsProjectCode(manifest: string): boolean {
  const name = path.basename(manifest);
  if (name.startsWith('requirements')) return /^\s*(-e|\.)/m.test(readFileSync(manifest, 'utf8'));
  if (name !== 'package.json') return false;
  const text = readFileSync(manifest, 'utf8').trim();
  const { scripts } = packageSchema.parse(JSON.parse(text));
  return (
    text.includes('"file:') ||
    Object.entries(scripts).some(([event, script]) => RUN_ON_INSTALL.test(event) && !KNOWN_SCRIPT.test(script))
  );
}
