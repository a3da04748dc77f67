const JSON_ESCAPES: Record<string, string> = { '\t': 't', '\r': 'r', '\b': 'b', '\f': 'f' };
const HTML_ENTITIES: Record<string, string> = { '&': 'amp', '<': 'lt', '>': 'gt', '"': 'quot', "'": 'apos' };
/** `base64` and MIME wrap their lines, and a JSON stream escapes those line ends. */
const LINE_WRAP = String.raw`(?:\r?\n *|\\n)?`;

/** The most characters that one byte of a secret takes in any of the encodings. */
export const MAX_EXPANSION = 16;

export interface Encoding {
  pattern: RegExp;
  /** Every match has one of these. Looking for them is much cheaper than compiling and running the pattern. */
  fragments: string[];
}

/** A secret as it is, escaped for a URL, a form, JSON or HTML, and inside base64 or base64url. */
export function encodingsOf(secret: string): Encoding[] {
  // OAuth clients encode a secret for a form before they put it in a Basic header, and a JWT holds JSON.
  const inner = new Set([
    secret,
    encodeURIComponent(Buffer.from(secret).toString()),
    new URLSearchParams({ s: secret }).toString().slice(2),
    JSON.stringify(secret).slice(1, -1),
  ]);
  const plain = { pattern: new RegExp(Array.from(secret, anyEscape).join(''), 'g'), fragments: [fragmentOf(secret)] };
  return [plain, ...[...inner].flatMap(base64Alignments).map(base64Encoding)];
}

function base64Encoding(digits: string): Encoding {
  // A line wrap breaks at most one of the halves.
  const fragment = fragmentOf(digits);
  const middle = Math.floor(fragment.length / 2);
  return {
    pattern: new RegExp(Array.from(digits, base64Digit).join(LINE_WRAP), 'g'),
    fragments: [fragment.slice(0, middle), fragment.slice(middle)],
  };
}

/** The longest stretch that no encoder escapes, up to the length of a wrapped line. */
function fragmentOf(text: string): string {
  return text.match(/[a-z\d]{1,16}/gi)?.toSorted((a, b) => b.length - a.length)[0] ?? '';
}

/** For each of the three offsets in a base64 group, the digits that depend on the text alone. */
function base64Alignments(text: string): string[] {
  return [0, 1, 2].map((offset) => {
    const bytes = Buffer.concat([Buffer.alloc(offset), Buffer.from(text)]);
    return bytes.toString('base64').slice(Math.ceil((offset * 8) / 6), Math.floor((bytes.length * 8) / 6));
  });
}

function base64Digit(digit: string): string {
  if (digit === '+') return `(?:-|${anyEscape(digit)})`;
  return digit === '/' ? `(?:_|${anyEscape(digit)})` : digit;
}

/** Encoders disagree on which characters to escape, so each is matched on its own. Each may be escaped twice. */
function anyEscape(character: string): string {
  if (/[a-z\d]/i.test(character)) return character;
  const units = character.split('').map((unit) => unit.charCodeAt(0));
  const point = character.codePointAt(0)!;
  const literal = units.map((unit) => `\\u${unit.toString(16).padStart(4, '0')}`).join('');
  const forms = [
    Array.from(Buffer.from(character), (byte) => `%(?:25)?${hex(byte, 2)}`).join(''),
    units.map((unit) => String.raw`\\{1,2}u${hex(unit, 4)}`).join(''),
    `&#(?:0?${point}|x${hex(point, 2)});`,
    HTML_ENTITIES[character] && `&${HTML_ENTITIES[character]};`,
    JSON_ESCAPES[character] && String.raw`\\{1,2}${JSON_ESCAPES[character]}`,
    character === ' ' && String.raw`\+|%2[bB]`,
    character === '\\' && String.raw`\\{4}|\\{2}`,
    `"'/`.includes(character) && String.raw`\\{1,3}${literal}`,
    literal,
  ];
  return `(?:${forms.filter(Boolean).join('|')})`;
}

/** In either letter case. */
function hex(code: number, digits: number): string {
  return code
    .toString(16)
    .padStart(digits, '0')
    .replace(/[a-f]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);
}
