import { readFile, realpath, stat } from 'node:fs/promises';
import { SourceMap, type SourceMapPayload } from 'node:module';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { isOnApp } from '../../browser/addresses.js';
import { isInside } from '../../system/scratch.js';

const FRAME = /^(\s*(?:at|❯) (?:.* \()?(?:async )?)((?:https?:\/\/|file:\/\/|\/)\S+):(\d+):(\d+)(\)?)$/;
const FRAMEWORK = /^\s*(at|❯) .*(node_modules|\bnode:|<anonymous>\)$|ignore-listed frames)/;
const BUNDLER_PREFIX = /^(webpack(-internal)?:\/\/[^/]*\/(\([\w-]+\)\/)?(\.\/)?|turbopack:\/\/\/(\[project\]\/)?)/;
const MAX_MAPS = 20;
const MAX_FILE_BYTES = 32 * 1024 * 1024;
const FETCH_TIMEOUT_MS = 3000;

/** Makes stack traces point at the app's source files. It reads only the workspace and the app's own server. */
export class Stacks {
  readonly #maps = new Map<string, Promise<{ map: SourceMap; base: URL } | undefined>>();

  constructor(
    private readonly workspace: string,
    private readonly appUrl?: string,
  ) {}

  async readable(text: string): Promise<string> {
    return foldFrameworkFrames(await Promise.all(text.split('\n').map((line) => this.#mapped(line))));
  }

  async #mapped(frame: string): Promise<string> {
    const [, before, script, line, column, after] = (frame.length < 2000 && FRAME.exec(frame)) || [];
    if (!script || FRAMEWORK.test(frame)) return frame;
    if (!this.#maps.has(script) && this.#maps.size < MAX_MAPS)
      this.#maps.set(
        script,
        this.#mapOf(script).catch(() => undefined),
      );
    const { map, base } = (await this.#maps.get(script)) ?? {};
    const entry = map?.findEntry(Number(line) - 1, Number(column) - 1);
    if (!entry || !('originalSource' in entry) || !entry.originalSource) return frame;
    const { originalSource: source, originalLine, originalColumn } = entry;
    const isBundled = BUNDLER_PREFIX.test(source) || !URL.canParse(source, base!.href);
    const file = isBundled ? source.replace(BUNDLER_PREFIX, '') : new URL(source, base).pathname;
    const name = file.replace(`${pathToFileURL(this.workspace).pathname}/`, '').replace(/^\//, '');
    return `${before}${name}:${originalLine + 1}:${originalColumn + 1}${after}`;
  }

  async #mapOf(script: string): Promise<{ map: SourceMap; base: URL } | undefined> {
    const url = script.startsWith('/') ? pathToFileURL(script) : new URL(script);
    const reference = [...(await this.#read(url)).matchAll(/^\/\/[#@] sourceMappingURL=(\S+)/gm)].at(-1)?.[1];
    if (!reference) return undefined;
    const address = new URL(reference, url);
    const map = new SourceMap(JSON.parse(await this.#read(address)) as SourceMapPayload);
    return { map, base: address.protocol === 'data:' ? url : address };
  }

  async #read(url: URL): Promise<string> {
    if (url.protocol === 'file:') {
      const file = await realpath(fileURLToPath(url));
      const stats = await stat(file);
      return isInside(this.workspace, file) && stats.isFile() && stats.size < MAX_FILE_BYTES
        ? readFile(file, 'utf8')
        : '';
    }
    if (url.protocol !== 'data:' && !(this.appUrl && isOnApp(url.href, this.appUrl))) return '';
    return (await fetch(url, { redirect: 'error', signal: AbortSignal.timeout(FETCH_TIMEOUT_MS) })).text();
  }
}

/** Keeps a stack's first frame, which says who threw. */
function foldFrameworkFrames(lines: string[]): string {
  const runs: string[][] = [];
  for (const [index, line] of lines.entries()) {
    const isFolded = (at: number): boolean =>
      FRAMEWORK.test(lines[at] ?? '') && /^\s*(at|❯) /.test(lines[at - 1] ?? '');
    if (isFolded(index) && isFolded(index - 1)) runs.at(-1)!.push(line);
    else runs.push([line]);
  }
  return runs
    .map(([first = '', ...rest]) =>
      rest[0] ? `${/^\s*/.exec(first)![0]}… ${rest.length + 1} framework frames` : first,
    )
    .join('\n');
}
