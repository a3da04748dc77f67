import { existsSync, readdirSync, statSync } from 'node:fs';
import path from 'node:path';
import { JOURNEYS_FOLDER, RECIPE_FOLDER } from '../../model/workspace-layout.js';
import { unlessMissing } from '../../system/errors.js';
import { slug } from '../../system/text.js';
import type { Problem } from '../parse/problems.js';
import { readText } from '../parse/read-text.js';
import type { Assertion } from '../schemas/contract.js';
import type { Spec } from '../spec.js';
import { sha256 } from '../../system/sha256.js';

/** Format 1 has its helpers at its foot, and does not describe its steps. It runs as it is. */
const FORMAT_VERSION = 2;
const HEADER = /^\/\/ vitest-harness recording: formatVersion (\d+), assertion ([0-9a-f]+)\s*$/m;

export function hasJudge({ validator }: Pick<Spec, 'validator'>): boolean {
  return validator !== undefined && validator.enabled !== false;
}

type Located = Pick<Spec, 'file' | 'semantic' | 'root' | 'name' | 'seed' | 'runs'>;

/** Where the judge's recordings are written. */
function ownFolder(spec: Located): string {
  // A run leaves the checkout of a project as it was.
  const parent = spec.seed?.from.kind === 'project' ? spec.runs : spec.root;
  return spec.semantic.recordings ?? path.join(parent, 'recordings', slug(spec.name));
}

/** Where a run's branch has them. A spec's name may be that of its checkout, which differs from clone to clone. */
function deliveredFolder({ root, file }: Located): string {
  return path.join(root, RECIPE_FOLDER, 'recordings', slug(path.parse(file).name));
}

/** The names of the project's other specs that were delivered with recordings, as each plan is. */
export function otherRecordedSpecs(spec: Located): string[] {
  if (spec.seed?.from.kind !== 'project') return [];
  const { dir, base } = path.parse(deliveredFolder(spec));
  const entries = unlessMissing(() => readdirSync(dir, { withFileTypes: true })) ?? [];
  return entries.filter((each) => each.isDirectory() && each.name !== base).map(({ name }) => name);
}

export function recordingsFolders(spec: Located): string[] {
  return [ownFolder(spec), deliveredFolder(spec), path.join(spec.root, JOURNEYS_FOLDER)];
}

export function recordingFiles(spec: Spec, { id, isJourney }: Assertion): { own: string; delivered: string } {
  const name = slug(id) === id ? id : `${slug(id)}-${sha256(id).slice(0, 6)}`;
  return {
    own: path.join(ownFolder(spec), `${name}.spec.mjs`),
    // The project's own test runner and linters would take a script for theirs.
    delivered: path.join(
      isJourney ? path.join(spec.root, JOURNEYS_FOLDER) : deliveredFolder(spec),
      `${name}.recording`,
    ),
  };
}

/** The one that is replayed: of those for the assertion as it now reads, the last to be written. */
export function recordingFile(spec: Spec, assertion: Assertion): string {
  const { own, delivered } = recordingFiles(spec, assertion);
  const newestFirst = [delivered, own].filter(existsSync).toSorted((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs);
  return newestFirst.find((file) => isCurrent(readText(file, []), assertion)) ?? newestFirst[0] ?? own;
}

export function recordingHeader(assertion: Assertion): string {
  return `// vitest-harness recording: formatVersion ${FORMAT_VERSION}, assertion ${assertionHash(assertion)}`;
}

/** Whether a recording was made for the assertion as it now reads. */
export function isCurrent(recording: string | undefined, assertion: Assertion): recording is string {
  return HEADER.exec(recording ?? '')?.[2] === assertionHash(assertion);
}

/** The text of each assertion's recording, current or not, by the assertion's id. */
export function loadRecordings(
  spec: Spec,
  problems: Problem[],
  assertions = spec.contract?.assertions ?? [],
): Map<string, string> {
  const recordings = new Map<string, string>();
  for (const assertion of assertions) {
    const file = recordingFile(spec, assertion);
    const text = existsSync(file) ? readText(file, problems) : undefined;
    if (text === undefined) continue;
    const version = HEADER.exec(text)?.[1];
    const refuse = (message: string, remedy: string): number => problems.push({ file, line: 1, message, remedy });
    if (Number(version) >= 1 && Number(version) <= FORMAT_VERSION) recordings.set(assertion.id, text);
    else if (version) refuse(`The recording has format version ${version}.`, 'Upgrade vitest-harness.');
    else {
      const remedy = `Restore its first line, "${recordingHeader(assertion)}", or delete the file to have it judged again.`;
      refuse('The recording does not say which assertion it checks.', remedy);
    }
  }
  return recordings;
}

function assertionHash({ route, statement, howToVerify = '', as }: Assertion): string {
  const texts = [route, statement, howToVerify, ...(as ? [as] : [])].map((text) => text.replace(/\s+/g, ' ').trim());
  return sha256(JSON.stringify(texts)).slice(0, 16);
}
