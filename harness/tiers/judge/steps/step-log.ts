import { setTimeout as sleep } from 'node:timers/promises';
import type { Locator, Page } from '@playwright/test';
import { shortAddress } from '../../../browser/addresses.js';
import { takePicture, type Picture } from '../../../browser/picture.js';
import type { ShownStep } from '../../../model/results.js';
import { plain } from '../../../system/text.js';
import { keepPicture } from '../../evidence/picture.js';
import type { Mail } from '../../services/mail.js';
import type { TierContext } from '../../tier.js';
import { mark } from './marking.js';

/** Far more than is shown, since a secret is masked later, and only if it is whole. */
const MAX_READ = 20_000;
const MAX_SHOWN = 600;
const MARK_TIMEOUT_MS = 2000;

export type LoggedStep = Omit<ShownStep, 'picture'> & { picture?: Picture };

/** The steps of one visit, each with what it observed and a picture. */
export class StepLog {
  readonly all: LoggedStep[] = [];
  /** Who is acting, unless it is the visitor. */
  user: string | undefined;

  constructor(
    private readonly origin: string,
    private readonly takesPictures: boolean,
  ) {}

  /** Gives the function that ends the step. One that never ends did not hold. */
  begin(text: string, subject?: Locator): (page: Page, held: boolean, observed?: unknown) => Promise<void> {
    const step: LoggedStep = { text, user: this.user, held: false };
    this.all.push(step);
    return async (page, held, observed) => {
      const words = inWords(observed);
      // The call log quotes the step's code.
      Object.assign(step, { held, observed: (held ? words : words?.split(/\n+Call log:/)[0])?.slice(0, MAX_READ) });
      if (!page.url().startsWith('http')) return;
      step.address = shortAddress(page.url(), this.origin);
      if (this.takesPictures) step.picture = await takeMarkedPicture(page, subject);
    };
  }
}

function inWords(observed: unknown): string | undefined {
  if (typeof observed !== 'object') return observed?.toString();
  if (!observed || !('subject' in observed)) return JSON.stringify(observed);
  const { to, subject, text } = observed as Mail;
  return `To ${to.join(', ')}, with the subject "${subject}": ${text.trim()}`;
}

async function takeMarkedPicture(page: Page, subject: Locator | undefined): Promise<Picture | undefined> {
  // A page that hangs, or has a dialog open, never answers.
  const ifAnswered = <Value>(work: Promise<Value>): Promise<Value | undefined> =>
    Promise.race([work.catch(() => undefined), sleep(MARK_TIMEOUT_MS, undefined, { ref: false })]);
  const unmark = subject && (await ifAnswered(mark(subject)));
  const picture = await takePicture(page);
  if (unmark) await ifAnswered(unmark());
  return picture;
}

/** The steps as they are stored: masked, cut, and with their pictures as files. A picture is not repeated. */
export function shownSteps(steps: LoggedStep[], context: TierContext): ShownStep[] {
  const excerpt = (text: string): string => {
    // Only the start, since the end may be where a secret was cut in two.
    const masked = context.redactor.redact(plain(text));
    return masked.length > MAX_SHOWN ? `${masked.slice(0, MAX_SHOWN)}…` : masked;
  };
  return steps.map(({ text, observed, address, picture, ...rest }, index) => ({
    ...rest,
    text: excerpt(text),
    observed: observed && excerpt(observed),
    address: address && excerpt(address),
    picture: picture?.image === steps[index - 1]?.picture?.image ? undefined : keepPicture(picture, context),
  }));
}
