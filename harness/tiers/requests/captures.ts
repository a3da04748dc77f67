import type { HttpRequest } from '../../spec/schemas/requests.js';
import { fillPlaceholders } from '../../system/text.js';
import { toJson } from './exact-json.js';

/** The values that requests have captured, and the spec's other placeholders. */
export class Captures {
  readonly #captured = new Map<string, unknown>();
  /** Each name whose request has not passed, and the id of that request. */
  readonly #lost = new Map<string, string>();

  constructor(private readonly others: Record<string, string>) {}

  keep(values: Record<string, unknown>): void {
    for (const [name, value] of Object.entries(values)) {
      this.#captured.set(name, value);
      this.#lost.delete(name);
    }
  }

  lose({ capture = {} }: HttpRequest, id: string): void {
    for (const name of Object.keys(capture)) this.#lost.set(name, id);
  }

  /** Why what uses these placeholders cannot be run, if so. */
  whyMissing(placeholders: string[]): string | undefined {
    const name = placeholders.find((each) => this.#lost.has(each));
    return name && `it needs {${name}}, and ${this.#lost.get(name)} did not pass`;
  }

  inText(text: string, escape?: (value: string) => string): string {
    const texts = [...this.#captured].map(([name, value]) => [name, typeof value === 'string' ? value : toJson(value)]);
    return fillPlaceholders(text, { ...this.others, ...Object.fromEntries(texts) }, escape);
  }

  /** A value is one segment of a path, unless it is the whole path. */
  inPath(path: string): string {
    if (!/^\{[\w.-]+\}$/.test(path)) return this.inText(path, encodeURIComponent);
    return this.inText(path).replace(/^https?:\/\/[^/?#]*/, '');
  }

  /** A text that is only a placeholder becomes the captured value, of whatever type. */
  inJson<Value>(value: Value): Value {
    if (typeof value === 'string') {
      const name = /^\{([\w.-]+)\}$/.exec(value)?.[1] ?? '';
      return (this.#captured.has(name) ? this.#captured.get(name) : this.inText(value)) as Value;
    }
    if (Array.isArray(value)) return value.map((item) => this.inJson(item)) as Value;
    if (typeof value !== 'object' || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.inJson(item)])) as Value;
  }

  inTexts(texts: Record<string, string> = {}): Record<string, string> {
    return Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, this.inText(text)]));
  }
}
