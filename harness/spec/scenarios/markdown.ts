// OpenSpec's scenarios, spec-kit's acceptance scenarios and Kiro's acceptance criteria.
import type { Scenario } from './scenario.js';

const HEADING = /^ {0,3}(#{1,6})\s+(.*?)[\s#]*$/;
const LABEL = /^\s*(?:\*\*([^*]+)\*\*.{0,40}|([\w ]+):\s*)$/;
const DIVIDER = /^\s*([-*_])(\s*\1){2,}\s*$/;
const ITEM = /^(\s*)(?:[-*+]|\d+(?:\.\d+)*[.)]|\d+(?:\.\d+)+)\s+(?:\[[ xX]\]\s+)?(.*)/;
const NOT_PROSE = /<!--[^]*?-->|^(```|~~~)[^]*?^\1/gm;

const SCENARIO = /^scenario\b[\s\d.]*[:：]\s*(.+)/i;
const CRITERIA = /^[\d.\s]*acceptance (scenarios?|criteria)\b/i;
const RULE_IN_PROSE = /^(given|when)\b|\bshall\b/i;
const GROUP = /^(?:requirement|user story)\b[\s\d.]*[-–—:]?\s*(.*?)\s*(?:\(priority[^)]*\).*)?$/i;
const REMOVED = /^removed requirements/i;

interface Block {
  title: string;
  /** Of a heading. A label is deeper than any. */
  depth: number;
  line: number;
  body: { text: string; line: number }[];
}

export function markdownScenarios(text: string): Scenario[] {
  const scenarios: Scenario[] = [];
  const above: Block[] = [];
  for (const block of blocksOf(text)) {
    while (above.length > 0 && above.at(-1)!.depth >= block.depth) above.pop();
    const journey = above.map(({ title }) => GROUP.exec(title)?.[1]).findLast(Boolean);
    const isRemoved = above.some(({ title }) => REMOVED.test(title));
    const name = SCENARIO.exec(block.title)?.[1];
    const isCriteria = [...above, block].some(({ title }) => CRITERIA.test(title));
    above.push(block);
    if (isRemoved) continue;
    if (name) {
      const steps = block.body.map((each) => withoutMarkup(each.text)).filter(Boolean);
      scenarios.push({ key: `${journey} ${name}`, title: name, journey, steps, line: block.line });
    } else if (isCriteria) {
      for (const { text: title, line } of itemsOf(block))
        scenarios.push({ key: `${journey} ${title}`, title, journey, steps: [title], line });
    }
  }
  return scenarios;
}

function blocksOf(text: string): Block[] {
  const blocks: Block[] = [];
  const hidden = new Set<number>();
  for (const match of text.matchAll(NOT_PROSE)) {
    const first = text.slice(0, match.index).split('\n').length;
    for (const offset of match[0].split('\n').keys()) hidden.add(first + offset);
  }
  const labelDepth = 7;
  for (const [index, written] of text.split('\n').entries()) {
    const line = index + 1;
    const isCode = hidden.has(line);
    const [, marks, heading] = HEADING.exec(written) ?? [];
    const label = LABEL.exec(written)?.slice(1).find(Boolean);
    const startsPart = label !== undefined && (CRITERIA.test(label) || SCENARIO.test(withoutMarkup(written)));
    if (!isCode && heading) blocks.push({ title: withoutMarkup(heading), depth: marks!.length, line, body: [] });
    else if (!isCode && (startsPart || DIVIDER.test(written)))
      blocks.push({ title: withoutMarkup(written), depth: labelDepth, line, body: [] });
    else blocks.at(-1)?.body.push({ text: isCode ? `    ${written}` : written, line });
  }
  return blocks;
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
