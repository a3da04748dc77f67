// An assertion may quote the words of the brief that it checks.
import type { Source } from '../model/check.js';
import { problemAt, type Problem } from './parse/problems.js';
import type { Spec, TextFile } from './spec.js';

/** A heading, or a line that only introduces a list. */
const ASKS_NOTHING = /^\s*#|:\**\s*$/;
const PARAGRAPH_OR_ITEM = /\n(?=\s*\n|\s*(?:[-*+#|]|\d+[.)]) ?)|(?<=^#.*)\n/m;

export interface Sentence extends Source {
  text: string;
}

/** Letter case, punctuation, markup and line breaks make no difference. */
function wordsOf(text: string): string {
  return (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join(' ');
}

export function isQuoteOf(brief: string, quote: string): boolean {
  return wordsOf(quote) !== '' && wordsOf(brief).includes(wordsOf(quote));
}

export function findMisquotes({ contract, prd }: Spec): Problem[] {
  return (contract?.assertions ?? []).flatMap(({ id, quote, assumption, hidden, source }) => {
    if (assumption && hidden)
      return problemAt(source, `${id} is an assumption, so the builder must be told it.`, 'Remove "hidden".');
    if (quote === undefined || prd.length === 0 || prd.some(({ text }) => isQuoteOf(text, quote))) return [];
    const remedy = 'Copy one unbroken passage of it word for word, or mark the assertion with "assumption": true.';
    return problemAt(source, `The "quote" of ${id} is not in the brief.`, remedy);
  });
}

/** There are none unless the contract says where its assertions come from. */
export function uncoveredSentences({ contract, prd }: Pick<Spec, 'contract' | 'prd'>): Sentence[] {
  const assertions = contract?.assertions ?? [];
  if (!assertions.some(({ quote, assumption }) => quote || assumption)) return [];
  const quotes = assertions.flatMap(({ quote }) => (quote ? wordsOf(quote) : []));
  return prd.flatMap((brief) => {
    const whole = wordsOf(brief.text);
    const quoted = quotes
      .filter((quote) => whole.includes(quote))
      .map((quote) => ({ from: whole.indexOf(quote), to: whole.indexOf(quote) + quote.length }));
    let to = 0;
    return sentencesOf(brief).filter(({ text }) => {
      const from = whole.indexOf(wordsOf(text), to);
      to = from + wordsOf(text).length;
      return !ASKS_NOTHING.test(text) && !quoted.some((range) => range.from < to && range.to > from);
    });
  });
}

function sentencesOf({ file, text }: TextFile): Sentence[] {
  const segmenter = new Intl.Segmenter('en', { granularity: 'sentence' });
  let line = 1;
  return text.split(PARAGRAPH_OR_ITEM).flatMap((paragraph) => {
    const first = line;
    line += paragraph.split('\n').length;
    return [...segmenter.segment(paragraph.replaceAll('\n', ' '))]
      .filter(({ segment }) => /\p{L}/u.test(segment))
      .map(({ segment, index }) => {
        const before = paragraph.slice(0, index + segment.search(/\S/));
        return { file, line: first + before.split('\n').length - 1, text: segment.trim() };
      });
  });
}
