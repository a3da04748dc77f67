import type { HTMLElement } from 'node-html-parser';

/** The parser is loaded when it is first needed, which most runs are spared. */
export async function parseHtml(html: string): Promise<HTMLElement> {
  const { parse } = await import('node-html-parser');
  return parse(html);
}
