import type { ShownStep } from './results.js';

/** `As ada, clicked the button "Send"` */
export function sentenceOf({ text, user }: ShownStep): string {
  return user ? `As ${user}, ${text}` : text.replace(/^./, (letter) => letter.toUpperCase());
}
