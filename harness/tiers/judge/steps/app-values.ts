import type { Page, Response } from '@playwright/test';
import { looksGenerated, STRING, unquote } from './code.js';
import type { StepRunner } from './step.js';
import type { StepSupport } from './support.js';

const WORD = /[\w-]+/g;
/** A small number stands in too many places to be told by itself, so it is also noted with what it numbers. */
const NUMBERED = /[\w-]+\/\d+\b/g;
const NAMED_ID = /id\W{1,4}([\w-]+)/gi;
const TIME_OR_AMOUNT = /\b\d[\dT-]*([.:]\d+)+Z?/g;

function idsIn(text: string): string[] {
  return [...(text.match(NUMBERED) ?? []), ...[...text.matchAll(NAMED_ID)].map(([, id]) => `id=${id}`)];
}

/** All in a text of the app that a judge could copy into a step. */
export function valuesIn(text: string): string[] {
  return [...(text.replace(TIME_OR_AMOUNT, ' ').match(WORD) ?? []), ...idsIn(text)];
}

/** The literals of a step's code that may name something of the app: the parts of an address, and ids. */
export function literalsIn(code: string): string[] {
  const texts = (code.match(new RegExp(STRING, 'g')) ?? []).map(unquote);
  const inAddresses = texts.filter((text) => text.startsWith('/')).flatMap((path) => path.match(WORD) ?? []);
  const generated = texts.flatMap((text) => text.match(WORD) ?? []).filter(looksGenerated);
  return [...new Set([...generated, ...inAddresses.flatMap((part) => [part, `id=${part}`]), ...texts.flatMap(idsIn)])];
}

/** What the app has given in one visit: on its pages, in its replies and in its mail. */
export class AppValues {
  readonly #values = new Set<string>();

  constructor(private readonly support: StepSupport) {
    support.eachContext((context) => context.on('response', (response) => void this.#readReply(response)));
  }

  has(value: string): boolean {
    return this.#values.has(value);
  }

  /** Called before each step. */
  async read(runner: StepRunner): Promise<void> {
    const reply = await runner.run('return last.reply && `${last.reply.headers.location} ${last.reply.text}`;');
    const mail = await this.support.mail();
    const texts = [await readPage(runner.page), reply, ...mail.flatMap(({ text, links }) => [text, ...links])];
    this.#note(texts.join('\n'));
  }

  async #readReply(response: Response): Promise<void> {
    if (response.headers()['content-type']?.includes('json')) this.#note(await response.text().catch(() => ''));
  }

  #note(text: string): void {
    for (const value of valuesIn(text)) this.#values.add(value);
  }
}

function readPage(page: Page): Promise<string> {
  return page
    .locator('body')
    .evaluateAll((bodies: HTMLElement[]) => {
      const attributes = [...document.querySelectorAll('body *')]
        .flatMap((element) => [...element.attributes])
        .filter(({ name }) => /^(href|action|id|value|(data|hx)-.*)$/.test(name));
      const fields = [...document.querySelectorAll('input')];
      const values = [...attributes.map(({ name, value }) => `${name}=${value}`), ...fields.map(({ value }) => value)];
      return [location.pathname, location.search, location.hash, bodies[0]?.innerText, ...values].join('\n');
    })
    .catch(() => '');
}
