import { oneLine } from '../system/text.js';

/** One line that Markdown shows as it is. */
export function literal(text: string): string {
  return oneLine(text, 300).replace(/[\\`*_[\]<>&|~]/g, '\\$&');
}
