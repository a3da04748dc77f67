import { STRING, unquote } from './code.js';

const CALL = new RegExp(String.raw`(\w+)\(((?:${STRING}|[^()'"])*)\)`, 'g');
const TEXT = new RegExp(String.raw`${STRING}|/.+/\w*`, 'g');
/** The roles whose names a reader may not know. */
const ROLES: Record<string, string> = {
  listitem: 'list item',
  textbox: 'field',
  searchbox: 'search field',
  spinbutton: 'number field',
  combobox: 'dropdown',
  menuitem: 'menu item',
  columnheader: 'column header',
  img: 'image',
};

/** An element or several, as code and in plain words. In a template it is its code. */
export class Target {
  readonly words: string;

  /** `source` is a locator or a CSS selector. */
  constructor(
    readonly code: string,
    readonly source: string,
  ) {
    this.words = describeLocator(source.trim().replace(/^page\./, ''));
  }

  /** `the list items in the region "Done"` */
  get plural(): string {
    const role = /^the [a-z]+( item| field| header)?(?=$| in | with )/.exec(this.words)?.[0];
    return role ? this.words.replace(role, role + (/[sxh]$/.test(role) ? 'es' : 's')) : `the matches of ${this.words}`;
  }

  toString(): string {
    return this.code;
  }
}

/** A locator that does not read well as words stays as it is. */
function describeLocator(source: string): string {
  const isChain = /^(getBy|locator\()/.test(source) && /^[.\s]*$/.test(source.replace(CALL, ''));
  if (!isChain || /\b(hasNot|checked|disabled|expanded|pressed|selected)/.test(source.replace(TEXT, ''))) return source;
  return [...source.matchAll(CALL)].reduce((outer, [, method, args = '']) => {
    const [first = '', second] = (args.match(TEXT) ?? []).map((text) => (text.startsWith('/') ? text : unquote(text)));
    if (method === 'first' || method === 'last') return `${outer} (the ${method})`;
    if (method === 'nth') return `${outer} (number ${Number(args) + 1})`;
    if (method === 'filter') return first ? `${outer} with "${first}"` : outer;
    const own =
      {
        getByRole: `the ${ROLES[first] ?? first}${second === undefined ? '' : ` "${second}"`}`,
        getByText: `the text "${first}"`,
        locator: `${first}${second === undefined ? '' : ` with "${second}"`}`,
      }[method!] ?? `"${first}"`;
    return outer ? `${own} in ${outer}` : own;
  }, '');
}
