// Which of a tree's files ran, and where, by the scripts that were saved.
import path from 'node:path';
import { bestEffort } from '../system/errors.js';
import { isScript } from '../system/syntax.js';
import type { RanScript } from './records.js';
import { sourcesOf, type Position, type RanSource } from './source-positions.js';

/** A loader may wrap a file's text in a few lines of its own. */
const MAX_ADDED_LINES = 4;

export interface CoveredTree {
  folder: string;
  files: string[];
  /** The texts of the files that are asked about, with LF line ends. */
  texts: Map<string, string>;
}

export interface Traced {
  /** Absent for a file that was never loaded. */
  ran: Map<string, Position[]>;
  /** Built scripts that ran with no source map, and so may hold any file. */
  untraced: string[];
}

export function trace(scripts: Iterable<RanScript>, tree: CoveredTree): Traced {
  const ran = new Map<string, Position[]>();
  const untraced = new Set<string>();
  for (const script of scripts) {
    for (const source of sourcesOf(script)) {
      const name = pathOf(source.name, tree.folder);
      const namesakes = tree.files.filter((file) => file.endsWith(name.slice(name.lastIndexOf('/') + 1)));
      const files = filesBehind(source, name, namesakes, tree);
      for (const file of files) ran.set(file, (ran.get(file) ?? []).concat(source.positions()));
      const isBuilt = namesakes.every((file) => !isAt(file, name)) && files.length === 0;
      if (isBuilt && !source.isMapped && isScript(name) && isOfApp(source.name, tree.folder)) untraced.add(name);
    }
  }
  return { ran, untraced: [...untraced] };
}

function isOfApp(address: string, folder: string): boolean {
  return address.startsWith('http') || !pathOf(address, folder).startsWith('/');
}

/** From the tree's root if it is in the tree. An address gives only the end of a path. */
function pathOf(address: string, folder: string): string {
  const decoded = bestEffort(() => decodeURIComponent(address)) ?? address;
  const [bare = ''] = decoded.split('?');
  const [, inTree] = bare.split(`${folder}/`);
  if (inTree !== undefined) return path.normalize(inTree);
  return bare.replace(/^file:\/\//, '').replace(/^[\w-]+:\/\/[^/]*\/(.*\/)?\.\/|^[\w-]+:\/\/[^/]*\//, '');
}

function isAt(file: string, name: string): boolean {
  return file === name || file.endsWith(`/${name}`);
}

/** A name is not enough, since a browser's `/index.js` need not be the server's. Nor is a text, which may be a copy. */
function filesBehind(source: RanSource, name: string, namesakes: string[], { folder, texts }: CoveredTree): string[] {
  const lines = source.text?.trimEnd().split(/\r?\n/);
  const addedLines = (file: string): number => (lines?.length ?? 0) - texts.get(file)!.trimEnd().split('\n').length;
  const isSameLength = (file: string): boolean =>
    !lines || (addedLines(file) >= 0 && addedLines(file) <= MAX_ADDED_LINES);
  const isSameText = (file: string): boolean => lines?.join('\n').trim() === texts.get(file)!.trim();
  const isAskedAbout = (file: string): boolean => texts.has(file);

  const isWholePath = source.name.includes(`${folder}/`);
  const fitting = namesakes.filter((file) => (isWholePath ? file === name : isAt(file, name)));
  if (fitting.length === 1) return fitting.filter(isAskedAbout).filter(isSameLength);
  return (fitting.length > 0 ? fitting : namesakes).filter(isAskedAbout).filter(isSameText);
}
