import type { Page } from '@playwright/test';
import { currentPasswordFields } from '../../users/login-form.js';
import type { Step } from '../steps/step.js';

/**
 * Finds the steps by which a judge logged in by hand, and makes them moves. Nearly any check fails without them, which
 * would make it seem to depend on its other actions too.
 */
export class LoginSteps {
  /** The actions since the page began to show a login form. */
  #onForm: Step[] | undefined;
  #hasTypedPassword = false;

  /** Called once the page has settled after `steps`. */
  async note(steps: Step[], page: Page): Promise<void> {
    const filled = await currentPasswordFields(page)
      .evaluateAll((all: HTMLInputElement[]) => all.map(({ value }) => value !== ''))
      .catch(() => []);
    if (steps.some(({ kind }) => kind === 'move')) this.#forget();
    this.#onForm?.push(...steps);
    // One call may both type the password and send the form.
    this.#hasTypedPassword ||=
      filled[0] === true || steps.some(({ code }) => /\.(fill|pressSequentially)\(.*\n.*"Enter"/.test(code));
    if (filled.length === 1) return void (this.#onForm ??= []);
    // An account with the unique value in it is new, so its form signs up.
    const isSignUp = this.#onForm?.some(({ code }) => /\bunique\b/.test(code));
    if (filled.length === 0 && this.#hasTypedPassword && !isSignUp)
      for (const step of this.#onForm ?? []) step.kind = 'move';
    this.#forget();
  }

  #forget(): void {
    [this.#onForm, this.#hasTypedPassword] = [undefined, false];
  }
}
