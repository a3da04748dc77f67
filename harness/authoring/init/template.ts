import { lstatSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Abort } from '../../system/abort.js';
import { firstLines, indent } from '../../system/text.js';
import { PACKAGE_FOLDER } from '../own-package.js';

export const TEMPLATES = ['web', 'next', 'scaffold-hbar'] as const;
export type Template = (typeof TEMPLATES)[number];

/** Each file's path in the project, and its text. `{{schemas}}` is the relative path from that file to `schemas`. */
export function render(template: Template, values: Record<string, string>, schemas: string): Map<string, string> {
  const folder = path.join(PACKAGE_FOLDER, 'templates', template);
  const sources = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((file) => statSync(path.join(folder, file)).isFile())
    .toSorted();
  return new Map(
    sources.map((source) => {
      // npm would drop a file that is called .gitignore.
      const file = source.replace(/_gitignore$/, '.gitignore').replaceAll('NAME', values.name!);
      const all: typeof values = { ...values, schemas: path.relative(path.dirname(file), schemas) };
      const text = readFileSync(path.join(folder, source), 'utf8');
      return [file, text.replace(/\{\{(\w+)\}\}/g, (_, key: string) => all[key]!)];
    }),
  );
}

/** Writes all of the files, or none if any place is taken. */
export function writeNew(root: string, files: Map<string, string>): void {
  const taken = [...new Set([...files.keys()].flatMap((file) => obstacle(root, file) ?? []))];
  if (taken.length > 0) {
    const list = indent(firstLines(taken, 10), 2);
    throw new Abort('bad-spec', `Nothing was written, since these exist:\n${list}\nChoose another name, or move them.`);
  }
  for (const [file, text] of files) {
    mkdirSync(path.dirname(path.join(root, file)), { recursive: true });
    writeFileSync(path.join(root, file), text, { flag: 'wx' });
  }
}

/** The file itself if it exists, or a file where one of its folders should be. */
function obstacle(root: string, file: string): string | undefined {
  const parts = file.split(path.sep);
  return parts
    .map((_, index) => parts.slice(0, index + 1).join(path.sep))
    .find((entry) => {
      const target = path.join(root, entry);
      if (!lstatSync(target, { throwIfNoEntry: false })) return false;
      return entry === file || !statSync(target, { throwIfNoEntry: false })?.isDirectory();
    });
}
