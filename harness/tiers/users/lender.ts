import type { BrowserState, Session } from '../../browser/session.js';

/** `current` is the session as it was given back, `confirmed` one that was just seen to work, and `new` an unused one. */
export type Need = 'current' | 'confirmed' | 'new';

export interface Loan extends Session {
  /** The user has logged in again for it. */
  isRenewed: boolean;
  /** An earlier check has used it, and a new one can be had. */
  mayHaveEnded: boolean;
  renewalFailure?: string;
}

/** Where a check gets a user's session, and leaves it as its browser then holds it. */
export interface Lender {
  take(user: string, need: Need): Promise<Loan>;
  giveBack(user: string, state: BrowserState): Promise<void>;
}

/** For Playwright's processes. `Sessions.serve` gives the address. */
export function lenderAt(url: string): Lender {
  const ask = async <Answer>(query: Record<string, string>, state?: BrowserState): Promise<Answer> => {
    const response = await fetch(`${url}?${new URLSearchParams(query)}`, {
      method: 'POST',
      body: JSON.stringify(state),
    });
    if (!response.ok) throw new Error(await response.text());
    return response.json() as Promise<Answer>;
  };
  return { take: (user, need) => ask({ user, need }), giveBack: (user, state) => ask({ user }, state) };
}

export function renewalWarning(user: string): string {
  return `The session of "${user}" had ended since an earlier check, so the user logged in again.`;
}
