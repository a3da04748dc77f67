import { originOf, readDocument } from '../parse/document.js';
import { problemAt, type Problem } from '../parse/problems.js';
import type { Spec, TextFile } from '../spec.js';

const MARK = /(?<![A-Z\d])REPLACE_ME(?![A-Z\d])/;
const UNWRITTEN = /^(TODO|TBD|FIXME)[.:]?$/;
/** These lines identify the skeleton briefs of hedera-harness, which have no REPLACE_ME. */
const SKELETON_BRIEF =
  /^# My Template \(PRD\)|^#.*\(edit me\)|file is a skeleton only|^One paragraph: what \w+ demo|^Describe the (delta: new route|feature you want the harness)/;
const SKELETON_NAME = 'my-template';

/** Under these keys, a mark is what a check looks for. */
const SEARCHES = /^(x-.*|notContains|mustNotContain|forbidden|secretScan)$/i;
const PROSE = /^(description|statement|howToVerify|journey|command)$/i;

/** What a template left to be filled in. An agent would build it, and a judge would grade it. */
export function findPlaceholders(spec: Spec, only?: 'contract'): Problem[] {
  const texts = [...spec.prd, ...spec.context].map(({ file }) => file);
  const contracts = spec.contract?.assertions.map(({ source }) => source.file) ?? [];
  const documents = (only ? contracts : spec.inputs).filter((file) => /\.(json|ya?ml)$/i.test(file));
  return [
    ...(only ? [] : spec.prd.flatMap(inBrief)),
    ...[...new Set(documents)]
      .filter((file) => !texts.includes(file))
      .flatMap((file) => inData(readDocument(file, /\.json$/i.test(file) ? 'json' : 'yaml', []), spec.name)),
  ];
}

function inBrief({ file, text }: TextFile): Problem[] {
  return text.split('\n').flatMap((written, index) => {
    const line = written.replaceAll('`REPLACE_ME`', '').trim();
    const [found] = MARK.exec(line) ?? UNWRITTEN.exec(line) ?? SKELETON_BRIEF.exec(line) ?? [];
    return found ? [problem(file, index + 1, found)] : [];
  });
}

function inData(data: unknown, specName: string): Problem[] {
  const origin = originOf(data);
  if (!origin) return [];
  return Object.entries(data as object).flatMap(([key, value]: [string, unknown]) => {
    if (SEARCHES.test(key)) return [];
    if (typeof value !== 'string') return inData(value, specName);
    const found = placeholderIn(key, value, specName);
    const line = origin.lines.get(Array.isArray(data) ? Number(key) : key) ?? origin.line;
    return found ? [problem(origin.file, line, found)] : [];
  });
}

function placeholderIn(key: string, value: string, specName: string): string | undefined {
  if (key === 'command' && /\b(grep|rg)\b/.test(value)) return undefined;
  if (value === SKELETON_NAME && specName !== SKELETON_NAME && /^(equals|name|template)$/.test(key)) return value;
  return (MARK.exec(value) ?? (PROSE.test(key) ? UNWRITTEN.exec(value.trim()) : null))?.[0];
}

function problem(file: string, line: number, found: string): Problem {
  return problemAt({ file, line }, `A placeholder is left: "${found}".`, 'Write what belongs here, or remove it.');
}
