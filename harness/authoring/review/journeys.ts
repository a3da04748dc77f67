import type { Source } from '../../model/check.js';
import type { TextFile } from '../../spec/spec.js';

export interface Journey extends Source {
  title: string;
}

const SECTION = /\b(journeys?|user (stories|flows))\b/i;
const FILLER = new Set('the and for with without from that can user users visitor page see view required'.split(' '));

/** Under each heading about journeys: its subheadings or, if it has none, its list's items. */
export function journeysOf({ file, text }: TextFile): Journey[] {
  const lines = text
    .replace(/^```[^]*?^```/gm, (code) => code.replace(/./g, ''))
    .split('\n')
    .map((written, index) => ({ written, line: index + 1, depth: /^(#+)\s/.exec(written)?.[1]!.length ?? Infinity }));
  const journeys = lines.flatMap((heading, index) => {
    if (heading.depth === Infinity || !SECTION.test(heading.written)) return [];
    if (/^#+\s+journey\b\W*\w/i.test(heading.written)) return [heading];
    const end = lines.findIndex(({ depth }, at) => at > index && depth <= heading.depth);
    const body = lines.slice(index + 1, end < 0 ? undefined : end);
    const subheadings = body.filter(({ depth }) => depth === heading.depth + 1);
    return subheadings.length > 0 ? subheadings : body.filter(({ written }) => /^(\d+[.)]|[-*+])\s/.test(written));
  });
  return [...new Set(journeys)].map(({ written, line }) => ({ file, line, title: titleOf(written) }));
}

function titleOf(line: string): string {
  const rest = line.replace(/^(#+|[-*+])?\s*(journey\s*)?(\w?\d+[.):]?|:)?\s*/i, '');
  const title = /^\*\*(.+?)\*\*/.exec(rest)?.[1] ?? rest.split(/[:.]\s|\s[-–—]\s/)[0]!;
  return title.replace(/\s*\(.*\)/, '').replace(/[.:\s]+$/, '');
}

/** How alike two names are, from 0 to 1, by the words that they share. */
export function similarity(one: string, other: string): number {
  const [first, second] = [wordsOf(one), wordsOf(other)];
  const shared = [...first].filter((word) => second.has(word)).length;
  const fewer = Math.min(first.size, second.size);
  if (fewer === 0) return Number(one.trim().toLowerCase() === other.trim().toLowerCase());
  return shared < fewer / 2 ? 0 : shared / (first.size + second.size - shared);
}

function wordsOf(text: string): Set<string> {
  const words = text.toLowerCase().match(/[\p{L}\d]{3,}/gu) ?? [];
  return new Set(words.filter((word) => !FILLER.has(word)).map((word) => word.replace(/(?<=...)(ing|ed|es|e|s)$/, '')));
}
