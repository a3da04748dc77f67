import { lstatSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { MARKUP, OTHER_CODE, SCRIPT } from './in-file.js';

const MAX_BYTES = 256 * 1024;

const TESTS =
  /(^|\/)(tests?|__tests__|__mocks__|e2e|specs?|fixtures|\.[^/]+)\/|(^|[/._-])(tests?|spec|stories)[._-][^/]*$/;
const NOT_WRITTEN = /(^|\/)(vendor|dist|build)\/|\.(min\.js|d\.[cm]?ts)$/;
const CONFIG = /(^|\/)(package\.json|Makefile|Procfile|Dockerfile|pyproject\.toml|[^/]+\.config\.\w+)$/;
/** What a framework, a compiler or a static server loads by its location, with no import. */
const BY_CONVENTION =
  /(^|\/)(index\.html?|(src\/)?(middleware|proxy)\.[jt]s|__(init|main)__\.py)$|(^|\/)(pages|routes|api)\/|(^|\/)app\/(.*\/)?(page|layout|route|root)\.\w+$|\.(go|rs|java|kt|cs|swift|c|cpp|sol|ex|php|erb)$/;

export function isPlainFile(root: string, file: string): boolean {
  return lstatSync(path.join(root, file), { throwIfNoEntry: false })?.isFile() ?? false;
}

/** An app's source files, and what a search for names shows about their use. */
export class Sources {
  readonly texts = new Map<string, string>();
  /** Those that the app's entry points lead to. */
  readonly reached = new Set<string>();
  readonly #mentions = new Map<string, number>();
  readonly #entries: Set<string>;

  /** `outside` is all that may name an entry point from beyond the app: the spec's commands, routes and tests. */
  constructor(root: string, files: string[], outside: string) {
    const isCode = (file: string): boolean => [SCRIPT, MARKUP, OTHER_CODE, CONFIG].some((kind) => kind.test(file));
    const own = files.filter((file) => !TESTS.test(file) && !NOT_WRITTEN.test(file) && isPlainFile(root, file));
    const hasCode = own.some((file) => isCode(file) && !CONFIG.test(file));
    for (const file of own.filter((each) => (hasCode ? isCode(each) : each.endsWith('.md')))) {
      const target = path.join(root, file);
      if (lstatSync(target).size <= MAX_BYTES) this.texts.set(file, readFileSync(target, 'utf8'));
    }
    const manifests = [...this.texts].flatMap(([file, text]) => (file.endsWith('package.json') ? [text] : []));
    this.#entries = new Set(this.#namedIn(manifests.join('\n')));
    const roots = [...this.texts.keys()].filter((file) => !hasCode || CONFIG.test(file) || BY_CONVENTION.test(file));
    for (const file of [...roots, ...this.#namedIn(outside)]) this.reached.add(file);
    for (const file of this.reached) for (const next of this.#namedIn(this.texts.get(file)!)) this.reached.add(next);
    // If no entry point is found, nothing can be called unused.
    if ([...this.reached].every((file) => CONFIG.test(file)))
      for (const file of this.texts.keys()) this.reached.add(file);
    for (const text of [outside, ...[...this.reached].map((file) => this.texts.get(file)!)])
      for (const [word] of text.matchAll(/[\w$]+/g)) this.#mentions.set(word, (this.#mentions.get(word) ?? 0) + 1);
  }

  isConfig(file: string): boolean {
    return CONFIG.test(file);
  }

  /** Whether a function of `file` is named anywhere but where it is defined, or is an export of an entry point. */
  isUsed(file: string, name: string): boolean {
    if ((this.#mentions.get(name) ?? 0) > 1) return true;
    const exported = new RegExp(`export (async )?(function|const) ${name.replaceAll('$', '\\$')}\\b`);
    return (this.#entries.has(file) || BY_CONVENTION.test(file)) && exported.test(this.texts.get(file)!);
  }

  #namedIn(text: string): string[] {
    const found = text.matchAll(/(?<=[/'"`]|\b(?:import|from|-m) [\w.]*?)[\w-]+|[\w-]+(?=\.\w+\b(?![.(]))/g);
    const names = new Set([...found].map(([name]) => name));
    return [...this.texts.keys()].filter((file) => {
      const stem = path.basename(file).split('.')[0]!;
      return names.has(stem) || (stem === 'index' && names.has(path.basename(path.dirname(file))));
    });
  }
}
