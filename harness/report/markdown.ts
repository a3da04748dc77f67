import { clip, firstLines, indent, oneLine, plain } from '../system/text.js';

const MAX_LISTED = 100;

/** One line that Markdown shows as it is. */
export function literal(text: string): string {
  return oneLine(text, 300).replace(/[\\`*_[\]<>&|~]/g, '\\$&');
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
