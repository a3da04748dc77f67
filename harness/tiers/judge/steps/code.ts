// A step's code is run here and later by users, and it is built from a model's arguments and a page's text. So every
// value enters it through this file, as a literal.

import { literally } from '../helpers/values.js';

const METHODS =
  'getByRole getByText getByLabel getByTestId getByPlaceholder getByAltText getByTitle locator frameLocator'.split(' ');
const WORDS = new Set([
  ...METHODS,
  ...'filter first last nth and or contentFrame true false'.split(' '),
  ...'name description exact level checked disabled expanded pressed selected visible has hasNot hasText hasNotText'.split(
    ' ',
  ),
]);
export const STRING = String.raw`'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"`;
const REGEX = String.raw`(?<=[(:,]\s*)/((?:[^/\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*\])+)/([imsu]*)`;
const TOKEN = new RegExp(String.raw`(${STRING})|${REGEX}|([a-zA-Z]+)|-?\d+|[(){},.: ]`, 'y');

/** A mistake in a tool's arguments. It goes back to the judge, and says nothing about the app. */
export class ToolError extends Error {}

/** Whether a word is more like an id, a token or a code than like a word of a language. */
export function looksGenerated(word: string): boolean {
  return word.length >= 6 && /^[\w-]+$/.test(word) && /\d|[a-z][A-Z]/.test(word);
}

export class Code {
  /** What `keep_value` has read, by name. A replay reads each anew. */
  readonly kept = new Map<string, string>();

  /** `unique` is the value that must be made anew on each replay. */
  constructor(readonly unique: string) {}

  get keptValues(): string[] {
    return [...this.kept.values()];
  }

  /** A text with each `{{name}}` filled in. */
  filled(text: string): string {
    return [...this.kept].reduce((result, [name, value]) => result.replaceAll(`{{${name}}}`, () => value), text);
  }

  value(value: unknown): string {
    if (typeof value === 'string') return this.#text(value);
    if (Array.isArray(value)) return `[${value.map((item) => this.value(item)).join(', ')}]`;
    if (typeof value !== 'object' || value === null) return JSON.stringify(value);
    const key = (name: string): string => (/^[a-z]\w*$/i.test(name) ? name : `[${JSON.stringify(name)}]`);
    const entries = Object.entries(value).filter(([, item]) => item !== undefined);
    return `{ ${entries.map(([name, item]) => `${key(name)}: ${this.value(item)}`).join(', ')} }`;
  }

  /** A text that names an element. A ref's locator may quote a kept id, which then stands for that value. */
  name(text: string): string {
    const ids = [...this.kept].filter(([, value]) => looksGenerated(value) && !value.includes(this.unique));
    return this.#text(
      text,
      new Map([...this.#variables(), ...ids.map(([name, value]) => [value, `kept.${name}`] as const)]),
    );
  }

  pattern(source: string, flags = ''): string {
    let pattern: RegExp;
    try {
      pattern = new RegExp(source, flags);
    } catch {
      throw new ToolError(`/${source}/ is not a valid regular expression.`);
    }
    const variables = this.#variables((variable) => `literally(${variable})`);
    const varies = [...variables.keys()].some((mark) => source.includes(mark));
    return varies ? `new RegExp(${this.#text(source, variables)}, '${flags}')` : String(pattern);
  }

  /** Takes a Playwright locator such as `getByRole('button', { name: 'Send' })`, or else a CSS selector. */
  locator(target: string): string {
    const source = target.trim().replace(/^page\./, '');
    if (!METHODS.some((method) => source.startsWith(`${method}(`))) return `page.locator(${this.name(source)})`;
    let code = '';
    for (TOKEN.lastIndex = 0; TOKEN.lastIndex < source.length;) {
      const [token, string, regex, flags, word] = TOKEN.exec(source) ?? [];
      if (token === undefined || (word && !WORDS.has(word))) {
        throw new ToolError(
          `${target} is not a plain locator. Use a ref, a CSS selector, or getBy… calls with literal arguments.`,
        );
      }
      if (string) code += this.name(unquote(string));
      else if (regex) code += this.pattern(regex, flags);
      else code += word && METHODS.includes(word) && !code.endsWith('.') ? `page.${word}` : token;
    }
    requireBalanced(source, target);
    return code;
  }

  /** The code that takes the place of each mark. */
  #variables(wrap = (variable: string): string => variable): Map<string, string> {
    const kept = [...this.kept.keys()].map((name) => [`{{${name}}}`, wrap(`kept.${name}`)] as const);
    return new Map([[this.unique, 'unique'], ...kept]);
  }

  #text(text: string, variables = this.#variables()): string {
    const quote = (part: string): string =>
      JSON.stringify(part).replace(/[\u2028\u2029]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16)}`);
    const marks = new RegExp(`(${[...variables.keys()].map((mark) => literally(mark)).join('|')})`);
    const parts = text.split(marks).filter(Boolean);
    return parts.map((part) => variables.get(part) ?? quote(part)).join(' + ') || '""';
  }
}

export function unquote(literal: string): string {
  const named: Record<string, string> = { n: '\n', r: '\r', t: '\t' };
  return literal
    .slice(1, -1)
    .replace(/\\(?:u([\da-f]{4})|(.))/gi, (_, hex: string | undefined, mark: string) =>
      hex ? String.fromCharCode(Number.parseInt(hex, 16)) : (named[mark] ?? mark),
    );
}

/** A locator is one expression. A stray `)` or `,` would rearrange the call that it is put into. */
function requireBalanced(source: string, target: string): void {
  let shape = source.replace(new RegExp(`${STRING}|${REGEX}`, 'g'), '');
  for (let before = ''; before !== shape;) [before, shape] = [shape, shape.replace(/\([^()]*\)/g, '')];
  if (!/^\w+(\s*\.\w+)*$/.test(shape)) throw new ToolError(`${target} is not one locator.`);
}
