// From V8's counts for a script to the places in its sources that ran.
import { AnyMap, eachMapping, type TraceMap } from '@jridgewell/trace-mapping';
import { bestEffort } from '../system/errors.js';
import type { RanScript } from './records.js';

/** Lines count from 1, and columns from 0. */
export interface Position {
  line: number;
  column: number;
}

export interface RanSource {
  /** A path or an address. */
  name: string;
  text: string | undefined;
  isMapped: boolean;
  positions(): Position[];
}

const LINE_END = /\r\n|[\n\r\u2028\u2029]/g;

export function mapAddressIn(source: string): string | undefined {
  return [...source.matchAll(/\/\/# sourceMappingURL=(\S+)/g)].at(-1)?.[1];
}

/** A script with no source map is its own source. */
export function sourcesOf(script: RanScript): RanSource[] {
  const map = bestEffort(() => mapOf(script));
  if (!map) return [{ name: script.url, text: script.source, isMapped: false, positions: () => ownPositions(script) }];
  let bySource: Map<string, Position[]> | undefined;
  return map.resolvedSources.map((name, index) => ({
    name,
    text: map.sourcesContent?.[index] ?? undefined,
    isMapped: true,
    positions: () => (bySource ??= mappedPositions(script, map)).get(name) ?? [],
  }));
}

function mapOf({ url, source = '', map }: RanScript): TraceMap | undefined {
  const inline = mapAddressIn(source)?.split('base64,')[1];
  const text = map ?? (inline && Buffer.from(inline, 'base64').toString());
  return text ? new AnyMap(text, url) : undefined;
}

function ownPositions(script: RanScript): Position[] {
  const hasRun = runMarks(script);
  return (script.source ?? '')
    .split(LINE_END)
    .flatMap((text, index) => [...text.matchAll(/\w+/g)].map((word) => ({ line: index + 1, column: word.index })))
    .filter(hasRun);
}

function mappedPositions(script: RanScript, map: TraceMap): Map<string, Position[]> {
  const hasRun = runMarks(script);
  const positions = new Map(map.resolvedSources.map((name): [string, Position[]] => [name, []]));
  eachMapping(map, ({ source, originalLine, originalColumn, generatedLine, generatedColumn }) => {
    if (source !== null && hasRun({ line: generatedLine, column: generatedColumn }))
      positions.get(source)?.push({ line: originalLine, column: originalColumn });
  });
  return positions;
}

/** V8's ranges nest, and the innermost holds. */
function runMarks({ source = '', functions }: RanScript): (position: Position) => boolean {
  const marks = new Uint8Array(source.length);
  const widestFirst = functions
    .flatMap(({ ranges }) => ranges)
    .toSorted((a, b) => b.endOffset - b.startOffset - (a.endOffset - a.startOffset));
  for (const { startOffset, endOffset, count } of widestFirst) marks.fill(Math.min(count, 1), startOffset, endOffset);
  const lineStarts = [0, ...[...source.matchAll(LINE_END)].map((end) => end.index + end[0].length)];
  return ({ line, column }) => marks[(lineStarts[line - 1] ?? Infinity) + column] === 1;
}
