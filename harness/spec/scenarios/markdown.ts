// OpenSpec's scenarios, spec-kit's acceptance scenarios and Kiro's acceptance criteria.
import type { Problem } from '../parse/problems.js';
import type { Scenario } from './scenario.js';

const HEADING = /^ {0,3}(#{1,6})\s+(.*?)[\s#]*$/;
const LABEL = /^\s*(?:[-*+] +)?\*\*([^*]+)\*\*(.*)|^\s*([\w ]+):\s*$/;
const DIVIDER = /^\s*([-*_])(\s*\1){2,}\s*$/;
const ITEM = /^(\s*)(?:[-*+]|\d+(?:\.\d+)*[.)]|\d+(?:\.\d+)+)\s+(?:\[[ xX]\]\s+)?(.*)/;
const FENCED = /^(```|~~~)[^]*?^\1/gm;
/** In code, the marks of a comment are plain text. */
const CODE_OR_COMMENT = new RegExp(`${FENCED.source}|\`[^\`\\n]*\`|(<!--[^]*?-->)`, 'gm');
const MAX_LABEL_TAIL = 40;

const SCENARIO = /^\P{L}*scenario\b(?:\s+[\w.-]*\d[\w.]*|\s+[a-z])?(?:\s*[:：]|\s+[-–—]|(?<=\d)[.)])\s*(.+)/iu;
const CRITERIA = /^\P{L}*acceptance (scenarios?|criteria)\b/iu;
const NUMBERED_SCENARIO = /^\P{L}*scenario\s+\d/iu;
const RULE_IN_PROSE = /^(given|when)\b|\bshall\b/i;
const GROUP = /^(?:requirement|user story)\b[\s\d.]*[-–—:]?\s*(.*?)\s*(?:\(priority[^)]*\).*)?$/i;
const REMOVED = /^removed requirements/i;
const REMEDY = 'Write each as an item of a list, or under a heading "Scenario: NAME".';

interface Block {
  title: string;
  /** Of a heading. A label is deeper than any. */
  depth: number;
  line: number;
  body: { text: string; line: number }[];
}

export function markdownScenarios(file: string, text: string, problems: Problem[]): Scenario[] {
  const scenarios: Scenario[] = [];
  const above: Block[] = [];
  /** The parts that announce scenarios, and in which none has been read. */
  const unread = new Set<Block>();
  let previous: Block | undefined;
  for (const block of blocksOf(text)) {
    while (above.length > 0 && above.at(-1)!.depth >= block.depth) above.pop();
    const journey = above.map(({ title }) => GROUP.exec(title)?.[1]).findLast(Boolean);
    const isRemoved = above.some(({ title }) => REMOVED.test(title));
    const name = SCENARIO.exec(block.title)?.[1];
    const isCriteria = [...above, block].some(({ title }) => CRITERIA.test(title));
    above.push(block);
    if (isRemoved) continue;
    const known = scenarios.length;
    if (name) {
      const steps = block.body.map((each) => withoutMarkup(each.text)).filter(Boolean);
      scenarios.push({ key: `${journey} ${name}`, title: name, journey, steps, line: block.line });
    } else if (isCriteria) {
      for (const { text: title, line } of itemsOf(block))
        scenarios.push({ key: `${journey} ${title}`, title, journey, steps: [title], line });
    }
    if (CRITERIA.test(block.title) || NUMBERED_SCENARIO.test(block.title)) unread.add(block);
    // A label is not above the scenarios that it announces.
    if (name && previous && CRITERIA.test(previous.title)) unread.delete(previous);
    if (scenarios.length > known) for (const each of above) unread.delete(each);
    previous = block;
  }
  for (const { title, line } of unread)
    problems.push({ file, line, message: `No scenario could be read under "${title}".`, remedy: REMEDY });
  return scenarios;
}

function blocksOf(source: string): Block[] {
  const text = source.replace(CODE_OR_COMMENT, (whole, _fence, comment) =>
    comment ? whole.replace(/.+/g, '') : whole,
  );
  const blocks: Block[] = [];
  const hidden = new Set<number>();
  for (const match of text.matchAll(FENCED)) {
    const first = text.slice(0, match.index).split('\n').length;
    for (const offset of match[0].split('\n').keys()) hidden.add(first + offset);
  }
  const labelDepth = 7;
  for (const [index, written] of text.split('\n').entries()) {
    const line = index + 1;
    const isCode = hidden.has(line);
    const [, marks, heading] = HEADING.exec(written) ?? [];
    if (!isCode && heading) blocks.push({ title: withoutMarkup(heading), depth: marks!.length, line, body: [] });
    else if (!isCode && (startsPart(written) || DIVIDER.test(written)))
      blocks.push({ title: withoutMarkup(written), depth: labelDepth, line, body: [] });
    else blocks.at(-1)?.body.push({ text: isCode ? `    ${written}` : written, line });
  }
  return blocks;
}

/** A label, in bold or on a line of its own. A scenario in a list is an item of that list. */
function startsPart(line: string): boolean {
  const [, bold, tail = '', label = bold] = LABEL.exec(line) ?? [];
  if (label === undefined) return false;
  return CRITERIA.test(label) ? tail.length <= MAX_LABEL_TAIL : !ITEM.test(line) && SCENARIO.test(withoutMarkup(line));
}

/** Each item of a list or statement of a rule, with the lines that continue it or are nested in it. */
function itemsOf({ body }: Block): { text: string; line: number }[] {
  const items: { text: string; line: number }[] = [];
  const margin = body.map(({ text }) => ITEM.exec(text)?.[1]).find((each) => each !== undefined) ?? '';
  let isOpen = false;
  for (const { text, line } of body) {
    const indentation = ITEM.exec(text)?.[1];
    const isItem = indentation !== undefined && indentation.length < margin.length + 2;
    if (isItem || (!isOpen && RULE_IN_PROSE.test(withoutMarkup(text)) && !/^\s/.test(text))) {
      items.push({ text: withoutMarkup(text), line });
      isOpen = true;
    } else if (text.trim() === '') isOpen = false;
    else if (items.length > 0 && (isOpen || /^\s/.test(text))) items.at(-1)!.text += ` ${withoutMarkup(text)}`;
  }
  return items;
}

function withoutMarkup(line: string): string {
  return (ITEM.exec(line)?.[2] ?? line).replaceAll('**', '').trim();
}
