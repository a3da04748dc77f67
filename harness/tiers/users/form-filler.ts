import type { Locator, Page } from '@playwright/test';
import type { Observer } from '../../browser/observer/observer.js';
import { settle, waitFor } from '../../browser/observer/settle.js';
import type { LoginStep } from '../../spec/schemas/users.js';
import { dismissConsent, whyUnclickable } from './consent.js';
import type { LoginValues } from './login-codes.js';
import { fieldNamed } from './login-form.js';

const STEP_SETTLE_MS = 2000;
const FIRST_CLICK_MS = 1000;
const NEXT = /^\W*(next|continue|proceed)\W*$/i;

type Way = (exact: boolean) => Locator;

/** Does the steps of a login as a person would. */
export class FormFiller {
  /** The field or button that was used last. */
  last: Locator | undefined;
  /** What was typed since the form was last sent. */
  #typed: [Locator, string][] = [];

  constructor(
    private readonly page: Page,
    private readonly observer: Observer,
    private readonly values: LoginValues,
    private readonly timeoutMs: number,
    /** Called before each action that may complete the login. */
    private readonly onSend: () => Promise<void>,
  ) {}

  async perform({ fill = {}, click, openLink, optional }: LoginStep): Promise<void> {
    if (openLink) {
      const link = await this.values.link(openLink);
      await this.onSend();
      this.last = undefined;
      return void (await this.page.goto(link));
    }
    const [firstLabel] = Object.keys(fill);
    const start = firstLabel === undefined ? this.#buttons(click!) : [this.#field(firstLabel)];
    if (optional && !(await this.#shown(start))) return;
    // A step that has no field may itself be the answer to such a dialog.
    if (firstLabel !== undefined && (await dismissConsent(this.page))) await this.settle();

    for (const [label, value] of Object.entries(fill)) {
      const field = await this.#reach(label, click);
      const text = await this.values.of(value);
      // A code often sends its form with the last digit.
      if (typeof value !== 'string') await this.onSend();
      await enter(field, text);
      if (typeof value === 'string') this.#typed.push([field, text]);
      this.last = field;
    }
    if (Object.values(fill).some((value) => typeof value !== 'string')) {
      await this.settle();
      if (!(await this.last!.isVisible())) return void (this.#typed = []);
    }
    const button = click === undefined ? undefined : await this.#find(`button named "${click}"`, this.#buttons(click));
    await this.#send(button);
  }

  settle(limitMs = STEP_SETTLE_MS): Promise<void> {
    this.observer.traffic.noteStep();
    return settle(this.observer, { limitMs });
  }

  /** A form in several steps shows a field only once those before it are sent. */
  async #reach(label: string, click: string | undefined): Promise<Locator> {
    const ways = [this.#field(label)];
    if (this.#typed.length > 0 && !(await this.#shown(ways))) {
      await this.settle();
      const next = (): Locator => this.page.getByRole('button', { name: NEXT });
      const buttons = [next, ...(click ? this.#buttons(click) : [])];
      // A button such as "Continue with Google" is not meant, so only an exact name will do.
      if (!(await this.#shown(ways))) await this.#send(await this.#shown(buttons, [true]));
    }
    return this.#find(`field with the label or placeholder "${label}"`, ways);
  }

  async #send(button: Locator | undefined): Promise<void> {
    // A page that hydrates late empties its fields.
    for (const [field, text] of this.#typed.splice(0))
      if ((await field.inputValue({ timeout: FIRST_CLICK_MS }).catch(() => text)) === '') await enter(field, text);
    if (button) await this.#clearWayTo(button);
    await this.onSend();
    await (button ? button.click() : this.last!.press('Enter'));
    this.last ??= button;
    this.observer.traffic.noteStep();
  }

  async #clearWayTo(button: Locator): Promise<void> {
    const isClickable = (timeout: number): Promise<boolean> =>
      button.click({ trial: true, timeout }).then(
        () => true,
        () => false,
      );
    const isClear = async (): Promise<boolean> =>
      (await isClickable(FIRST_CLICK_MS)) || ((await dismissConsent(this.page)) && isClickable(this.timeoutMs));
    if (await waitFor(this.observer, isClear, { limitMs: this.timeoutMs })) return;
    const name = (await button.textContent())?.trim() || (await button.getAttribute('value'));
    throw new Error(`The button "${name}" ${await whyUnclickable(button)}.`);
  }

  #field(label: string): Way {
    return (exact) => fieldNamed(this.page, label, exact);
  }

  #buttons(name: string): Way[] {
    const { page } = this;
    return [
      // A tab or a menu above the form often has the name of its button.
      (exact) => page.locator('form').getByRole('button', { name, exact }),
      (exact) => page.getByRole('button', { name, exact }),
      (exact) => page.getByRole('link', { name, exact }),
    ];
  }

  /** The first visible match, an exact one if there is any. */
  async #shown(ways: Way[], exactness = [true, false]): Promise<Locator | undefined> {
    const candidates = exactness.flatMap((exact) => ways.map((way) => way(exact).filter({ visible: true }).first()));
    for (const candidate of candidates) if (await candidate.isVisible()) return candidate;
    return undefined;
  }

  async #find(what: string, ways: Way[]): Promise<Locator> {
    let found: Locator | undefined;
    const isShown = async (): Promise<boolean> => {
      found = await this.#shown(ways);
      // A dialog may hide the rest of the page from its accessibility tree.
      if (!found) await dismissConsent(this.page);
      return found !== undefined;
    };
    if (await waitFor(this.observer, isShown, { limitMs: this.timeoutMs })) return found!;
    throw new Error(`The page has no ${what}.`);
  }
}

async function enter(field: Locator, value: string): Promise<void> {
  const { type, maxLength } = await field.evaluate(({ type, maxLength }: HTMLInputElement) => ({ type, maxLength }));
  if (type === 'checkbox' || type === 'radio') await field.setChecked(value.toLowerCase() !== 'false');
  else if (type?.startsWith('select')) await field.selectOption(value);
  // A code may have a box for each digit, which moves the focus on.
  else if (maxLength === 1) await field.pressSequentially(value, { delay: 20 });
  else await field.fill(value);
}
