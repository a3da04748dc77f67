import { lstatSync, readlinkSync } from 'node:fs';
import path from 'node:path';
import { checkId, type Defect } from '../../model/check.js';
import { pathMatcher } from '../../spec/parse/path-pattern.js';
import type { OutputPolicy } from '../../spec/schemas/output.js';
import type { Spec } from '../../spec/spec.js';
import { NOTES_FILE, requiresNotes } from '../../model/workspace-layout.js';
import { isInside } from '../../system/scratch.js';
import { firstLines } from '../../system/text.js';
import type { Tree } from '../tree.js';
import type { StaticCheck } from './static-check.js';

export function outputPolicyChecks(spec: Spec): StaticCheck[] {
  const { output } = spec;
  if (!output) return [];
  return [
    {
      id: 'output-policy',
      description: `The result has ${describe(output)}.`,
      inspect(tree): Defect | undefined {
        const breaches = breachesOf(output, tree, deliverable(spec, tree));
        if (breaches.length === 0) return undefined;
        return { message: 'The result breaks the output policy.', details: firstLines(breaches, 20) };
      },
    },
  ];
}

/** The files that `promote` would deliver. */
export function deliverable(spec: Spec, tree: Tree): string[] {
  const keepsNotes = requiresNotes(
    spec.static.fileAssertions.required.map((rule) => checkId('required-file', rule.path)),
  );
  return tree.shipped.filter((file) => keepsNotes || file !== NOTES_FILE);
}

function describe({ maxFiles, maxBytes, maxFileBytes, paths, symlinks }: OutputPolicy): string {
  return [
    maxFiles && `at most ${maxFiles} files`,
    maxBytes && `at most ${maxBytes} bytes in all`,
    maxFileBytes && `no file over ${maxFileBytes} bytes`,
    paths.length > 0 && `nothing outside ${paths.join(', ')} (but for ${NOTES_FILE})`,
    { none: 'no symbolic link', inside: 'no symbolic link that leads out of it', any: 'any symbolic links' }[symlinks],
  ]
    .filter(Boolean)
    .join(', and ');
}

function breachesOf(policy: OutputPolicy, tree: Tree, files: string[]): string[] {
  const { maxFiles = Infinity, maxBytes = Infinity, maxFileBytes = Infinity, paths, symlinks } = policy;
  const isListed = pathMatcher(paths);
  const entries = files.map((file) => ({ file, stats: lstatSync(path.join(tree.folder, file)) }));
  const total = entries.reduce((sum, { stats }) => sum + stats.size, 0);
  return [
    files.length > maxFiles && `There are ${files.length} files; the limit is ${maxFiles}.`,
    total > maxBytes && `The files have ${total} bytes; the limit is ${maxBytes}.`,
    ...entries.flatMap(({ file, stats }) => [
      stats.size > maxFileBytes && `${file} has ${stats.size} bytes; the limit is ${maxFileBytes}.`,
      paths.length > 0 && !isListed(file) && `${file} is outside ${paths.join(', ')}.`,
      stats.isSymbolicLink() && symlinks === 'none' && `${file} is a symbolic link.`,
      stats.isSymbolicLink() &&
        symlinks === 'inside' &&
        !staysInside(tree, file) &&
        `${file} is a symbolic link that does not stay inside the result.`,
    ]),
  ].filter((breach) => typeof breach === 'string');
}

/** It must also hold once the folder has another place and name, so `../workspace/a` will not do. */
function staysInside(tree: Tree, link: string): boolean {
  const target = readlinkSync(path.join(tree.folder, link));
  const moved = path.join(path.sep, 'moved', '\0');
  return isInside(moved, path.resolve(moved, path.dirname(link), target)) && tree.contains(link);
}
