import { setTimeout as sleep } from 'node:timers/promises';
import type { CDPSession, Frame, Page } from '@playwright/test';

/** What a page says: first with what CSS and form fields add, then without, since those may interrupt a sentence. */
export type PageText = string[];

const STYLES = ['display', 'visibility', 'opacity', 'content-visibility'];
const NEVER_TEXT = /^(::marker|script|style|template|noscript|defs|symbol|title|desc|metadata)$/;
const WITHOUT_TEXT = /^(password|hidden|checkbox|radio|file|range|color|image)$/i;
const ICON_GLYPHS = /[\uE000-\uF8FF]/g;
const FRAME_TIMEOUT_MS = 2000;

export function shows(texts: PageText, needle: string): boolean {
  const wanted = needle.replace(/\s+/g, ' ').trim().toLowerCase();
  return texts.some((text) => text.toLowerCase().includes(wanted));
}

/**
 * The text that a person could read, from Chromium's own layout: through shadow roots (closed ones too), slots and
 * frames. A transparent element is unreadable only within the first screen: below it, pages fade content in.
 */
export async function readPageText(page: Page, devtools?: CDPSession, withHints = false): Promise<PageText> {
  const session = devtools ?? (await page.context().newCDPSession(page));
  try {
    const height = page.viewportSize()?.height ?? Infinity;
    const remote = page.frames().filter((frame) => /^https?:/.test(frame.url()) && frame.parentFrame());
    const parts = await Promise.all([
      textsIn(session, height, withHints),
      ...remote.map((frame) => remoteTexts(frame, height, withHints)),
    ]);
    return [0, 1].map((variant) =>
      parts
        .map((texts) => texts[variant] ?? '')
        .join(' ')
        .replace(ICON_GLYPHS, '')
        .replace(/\s+/g, ' ')
        .trim(),
    );
  } finally {
    if (!devtools) await session.detach().catch(() => {});
  }
}

/** A frame of another site is in a process of its own, and only such a frame has a session. */
function remoteTexts(frame: Frame, height: number, withHints: boolean): Promise<string[]> {
  const read = async (): Promise<string[]> => {
    const session = await frame.page().context().newCDPSession(frame);
    try {
      return (await (await frame.frameElement()).isVisible()) ? await textsIn(session, height, withHints) : [];
    } finally {
      await session.detach();
    }
  };
  return Promise.race([read().catch(() => []), sleep(FRAME_TIMEOUT_MS, [], { ref: false })]);
}

// Playwright does not export the protocol's types.
declare const send: CDPSession['send'];
type Snapshot = Awaited<ReturnType<typeof send<'DOMSnapshot.captureSnapshot'>>>;

async function textsIn(session: CDPSession, height: number, withHints: boolean): Promise<string[]> {
  const snapshot = await session.send('DOMSnapshot.captureSnapshot', { computedStyles: STYLES });
  const [first, second] = [true, false].map((withExtras) => textOfDocument(snapshot, 0, height, withExtras));
  return [withHints ? `${first} ${hintsIn(snapshot)}` : first!, second!];
}

/** Placeholders and alternative texts, which a picture may show though they are no text of the page. */
function hintsIn({ documents, strings }: Snapshot): string {
  const pairs = documents.flatMap(({ nodes }) => nodes.attributes ?? []).flat();
  const isHint = (at: number): boolean => at % 2 === 1 && /^(placeholder|alt)$/.test(strings[pairs[at - 1]!]!);
  return pairs.flatMap((value, at) => (isHint(at) ? [strings[value]] : [])).join(' ');
}

function textOfDocument(snapshot: Snapshot, index: number, height: number, withExtras: boolean): string {
  const { nodes, layout, documentURL, scrollOffsetY = 0 } = snapshot.documents[index]!;
  const string = (at = -1): string => snapshot.strings[at] ?? '';
  // The document's own box is its viewport.
  const [, , ...size] = layout.bounds[layout.nodeIndex.indexOf(0)] ?? [];
  if (string(documentURL).startsWith('chrome-error:') || size.some((side) => side <= 1)) return '';
  const sparse = (data?: { index: number[]; value: number[] }): Map<number, number> =>
    new Map(data?.index.map((node, at) => [node, data.value[at]!]));
  const [frames, inputs, areas] = [nodes.contentDocumentIndex, nodes.inputValue, nodes.textValue].map(sparse);
  const group = (keys: number[] = []): number[][] =>
    keys.reduce<number[][]>((groups, key, at) => (key >= 0 && (groups[key] ??= []).push(at), groups), []);
  const [children, boxes] = [group(nodes.parentIndex), group(layout.nodeIndex)];
  const nameOf = (node: number): string => string(nodes.nodeName?.[node]).toLowerCase();
  const attribute = (node: number, name: string): string | undefined => {
    const pairs = nodes.attributes?.[node] ?? [];
    const at = pairs.findIndex((each, position) => position % 2 === 0 && string(each) === name);
    return at < 0 ? undefined : string(pairs[at + 1]);
  };
  const sourceText = (node: number): string =>
    nameOf(node) === '#text' ? string(nodes.nodeValue?.[node]) : (children[node] ?? []).map(sourceText).join(' ');

  const textOf = (node: number): string => {
    const name = nameOf(node);
    const [box = -1] = boxes[node] ?? [];
    const [display = '', visibility, opacity, contentVisibility] = (layout.styles[box] ?? []).map(string);
    const isFaded = opacity === '0' && (layout.bounds[box]?.[1] ?? 0) - scrollOffsetY < height;
    if (NEVER_TEXT.test(name) || isFaded || contentVisibility === 'hidden') return '';
    const ifVisible = (text: string): string => (visibility === 'visible' ? text : '');
    const own = (boxes[node] ?? []).map((each) => string(layout.text[each])).join('');
    if (name === '#text') return ifVisible(own);
    if (name === 'br') return ' ';
    if (name === 'select') return ifVisible(` ${sourceText(node)} `);
    if (frames!.has(node)) return ifVisible(` ${textOfDocument(snapshot, frames!.get(node)!, height, withExtras)} `);
    if (name === 'input' || name === 'textarea') {
      if (!withExtras || WITHOUT_TEXT.test(attribute(node, 'type') ?? '')) return '';
      return ifVisible(` ${string(inputs!.get(node) ?? areas!.get(node))} `);
    }
    // The first letter is laid out apart from its text, and is no addition.
    if (name.startsWith('::') && name !== '::first-letter' && !withExtras) return '';

    const isClosed = name === 'details' && attribute(node, 'open') === undefined;
    const shown = (children[node] ?? []).filter((child) => !isClosed || nameOf(child) === 'summary');
    const isAfter = (child: number): number => Number(nameOf(child) === '::after');
    const inner = shown.toSorted((a, b) => isAfter(a) - isAfter(b)).map(textOf);
    const text = ifVisible(own) + inner.join('');
    return box < 0 || /^(inline|contents|ruby)/.test(display) || name === '::first-letter' ? text : ` ${text} `;
  };
  return textOf(0);
}
