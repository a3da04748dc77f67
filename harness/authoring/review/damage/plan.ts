import { readFileSync } from 'node:fs';
import path from 'node:path';
import { NOTES_FILE } from '../../../model/workspace-layout.js';
import { pathMatcher } from '../../../spec/parse/path-pattern.js';
import { ownCommands, testFiles, type Spec } from '../../../spec/spec.js';
import { fileDigest } from '../../../system/disk.js';
import { KINDS, type PlacedDamage } from './damage.js';
import { damageInFile } from './in-file.js';
import { Sources } from './sources.js';

export interface DamagePlan {
  /** Ordered so that any first few differ in kind and in file. */
  damage: PlacedDamage[];
  /** Files that nothing leads to. */
  unreached: string[];
}

/** What can be broken in the part of a solution that is not the seed's. If none of it is new, in all of it. */
export function planDamage(spec: Spec, root: string, files: string[], seed: Map<string, string>): DamagePlan {
  const outside = [
    ...ownCommands(spec).map(({ command }) => command),
    ...[...(spec.smoke?.routes ?? []), ...(spec.smoke?.requests ?? [])].map((each) => each.path),
    ...Object.values(spec.services ?? {}).map(({ command }) => command),
    spec.reset?.command,
    ...testFiles(spec).map((file) => readFileSync(file, 'utf8')),
  ];
  const sources = new Sources(root, files, outside.join('\n'));
  const inputs = spec.inputs.map((file) => path.relative(spec.root, file));
  const isCheck = pathMatcher([...spec.protectedPaths, NOTES_FILE, ...inputs]);
  const all = [...sources.texts.keys()].filter((file) => !isCheck(file) && !sources.isConfig(file)).toSorted();
  const changed = all.filter((file) => seed.get(file) !== fileDigest(path.join(root, file)));
  const chosen = changed.length > 0 ? changed : all;
  const byFile = chosen
    .filter((file) => sources.reached.has(file))
    .map((file) => {
      const text = sources.texts.get(file)!;
      return damageInFile(file, text, (name) => sources.isUsed(file, name)).map((damage) => ({
        ...damage,
        file,
        line: text.slice(0, damage.start).split('\n').length,
      }));
    });
  const byKind = KINDS.map((kind) => interleave(byFile.map((list) => list.filter((damage) => damage.kind === kind))));
  return { damage: interleave(byKind), unreached: chosen.filter((file) => !sources.reached.has(file)) };
}

function interleave<Item>(lists: Item[][]): Item[] {
  return lists
    .flatMap((list) => list.map((item, turn) => ({ item, turn })))
    .toSorted((a, b) => a.turn - b.turn)
    .map(({ item }) => item);
}
