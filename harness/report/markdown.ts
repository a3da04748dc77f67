import { clip, firstLines, indent, oneLine, plain } from '../system/text.js';

const MAX_LISTED = 100;

const MARKS = /[\\`*_[\]<>&|~]/g;
/** What GitHub makes a mention, a link, a formula or an emoji of, whatever is escaped. */
const ACTIVE_WORD = /[@#$]|:\/\/|www\.|GH-\d|:[\w+-]+:/i;

/** One line that Markdown shows as it is. */
export function literal(text: string): string {
  return oneLine(text, 300).replace(MARKS, '\\$&');
}

/** The same, and on GitHub it notifies nobody and links nowhere. */
export function inert(text: string): string {
  return oneLine(text, 1000).replace(/\S+/g, (word) =>
    ACTIVE_WORD.test(word) ? codeSpan(word) : word.replace(MARKS, '\\$&'),
  );
}

export function codeSpan(text: string): string {
  const line = oneLine(text, 300);
  const fence = '`'.repeat(Math.max(0, ...(line.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return fence.length > 1 ? `${fence} ${line} ${fence}` : `${fence}${line}${fence}`;
}

/** Text from a user, an app or an agent, as a code block that nothing in it can end. */
export function codeBlock(text: string, maxBytes: number): string {
  return indent(clip(plain(text).trim(), maxBytes));
}

export function bullets(items: string[]): string {
  const lines = items.map((item) => `- ${item}`);
  return firstLines(lines, MAX_LISTED);
}

/** Each title with its blocks. */
export function sectionsOf(sections: Record<string, string[]>): string[] {
  return Object.entries(sections).flatMap(([title, body]) => [
    `## ${title}`,
    body.filter(Boolean).join('\n\n') || 'Nothing.',
  ]);
}
