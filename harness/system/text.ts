import { stripVTControlCharacters } from 'node:util';

/** Drops colours and control characters, which would corrupt a terminal, an XML file or a command's argument. */
export function plain(text: string): string {
  if (!/\p{Cc}/u.test(text)) return text;
  return stripVTControlCharacters(text)
    .replace(/\r\n?/g, '\n')
    .replace(/(?![\n\t])\p{Cc}/gu, '');
}

export function oneLine(text: string, maxLength: number): string {
  const line = plain(text).replace(/\s+/g, ' ').trim();
  return line.length > maxLength ? `${line.slice(0, maxLength - 1)}…` : line;
}

const PLACEHOLDER = /\{([\w.-]+)\}/g;
/** A variable of the shell's, which lines have that were written before `{root}` was filled in. */
const SHELL_ROOT = '${root}';
const GAP = '\n[…]\n';

/** Keeps the start and the end, within a size in UTF-8 bytes. */
export function clip(text: string, maxBytes: number): string {
  if (3 * text.length <= maxBytes || Buffer.byteLength(text) <= maxBytes) return text;
  const bytes = Buffer.from(text);
  // Each cut may split a character, whose replacement is up to two bytes longer.
  const room = maxBytes - Buffer.byteLength(GAP) - 8;
  if (room <= 0) return '';
  const tail = Math.floor(room / 4);
  return `${bytes.subarray(0, room - tail).toString()}${GAP}${bytes.subarray(bytes.length - tail).toString()}`;
}

export function indent(text: string, spaces = 4): string {
  return text.replace(/^(?=.)/gm, ' '.repeat(spaces));
}

/** A name that is safe as one segment of a path. */
export function slug(text: string): string {
  return (
    text
      .replace(/[^\w.-]+/g, '-')
      .replace(/^[.-]+|-+$/g, '')
      .slice(0, 60) || 'unnamed'
  );
}

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  const seconds = Math.round(ms / 1000);
  return seconds < 120 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

/** The first few lines of a list, and how many were left out. */
export function firstLines(lines: string[], most: number): string {
  const rest = lines.length - most;
  return [...lines.slice(0, most), ...(rest > 0 ? [`… and ${rest} more`] : [])].join('\n');
}

/** The same, on one line. */
export function firstFew(items: string[], most: number): string {
  return firstLines(items, most).replaceAll('\n', ', ');
}

/** A word that a shell reads back as it is. */
export function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** Replaces each `{name}` in one pass, so that a value which itself holds a placeholder stays as it is. */
export function fillPlaceholders(
  text: string,
  values: Record<string, string>,
  escape = (value: string): string => value,
): string {
  return text.replace(PLACEHOLDER, (whole, name: string) =>
    Object.hasOwn(values, name) ? escape(values[name]!) : whole,
  );
}

export function placeholdersIn(text: string): string[] {
  return [...text.matchAll(PLACEHOLDER)].map(([, name = '']) => name);
}

/** As `fillPlaceholders`. A value stays one word, whether its placeholder is bare or within quotes of either kind. */
export function fillShellLine(line: string, values: Record<string, string>): string {
  const escapes: Record<string, (value: string) => string> = {
    "'": (value) => value.replaceAll("'", "'\\''"),
    '"': (value) => value.replace(/["$`\\]/g, '\\$&'),
  };
  return line.replace(/'[^']*'|"(?:[^"\\]|\\.)*"|\\.|\$?\{[\w.-]+\}/g, (token) =>
    token
      .split(SHELL_ROOT)
      .map((part) => fillPlaceholders(part, values, escapes[token[0]!] ?? shellWord))
      .join(SHELL_ROOT),
  );
}

/** For a terminal: each path below the working folder, from that folder. */
export function withRelativePaths(text: string, folder = process.cwd()): string {
  const [first, ...rest] = folder === '/' ? [text] : text.split(`${folder}/`);
  // Within a longer path or an address, it stays.
  return rest.reduce((done, part) => `${done}${/[\w./-]$/.test(done) ? `${folder}/` : ''}${part}`, first!);
}
