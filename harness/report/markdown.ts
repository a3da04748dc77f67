import { clip, indent, oneLine, plain } from '../system/text.js';

/** One line that Markdown shows as it is. */
export function literal(text: string): string {
  return oneLine(text, 300).replace(/[\\`*_[\]<>&|~]/g, '\\$&');
}

/** Text from a user, an app or an agent, as a code block that nothing in it can end. */
export function codeBlock(text: string, maxBytes: number): string {
  return indent(clip(plain(text).trim(), maxBytes));
}
