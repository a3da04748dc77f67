import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { z } from 'zod';
import type { Problem } from '../../spec/parse/problems.js';
import { readText } from '../../spec/parse/read-text.js';
import { messageOf } from '../../system/abort.js';
import { isInside } from '../../system/scratch.js';
import { sha256 } from '../../system/sha256.js';
import type { Tree } from './files.js';
import type { Hcp } from './schema.js';
import type { ReportProblem, KeyPath } from './toml.js';

const NO_SUCH_PATH = 'Correct the path: it starts from "run.cwd", which starts from this file\'s folder.';

/** Reads what an HCP file points at. Its embedded resources count as files in `embedded_dir`, and come first. */
export class Inputs {
  readonly cwd: string;
  readonly embedded: Tree = new Map();
  readonly #embeddedDir: string;

  constructor(
    file: string,
    hcp: Hcp,
    private readonly report: ReportProblem,
    private readonly problems: Problem[],
  ) {
    this.cwd = resolveFrom(path.dirname(file), hcp.run.cwd);
    this.#embeddedDir = this.resolve(hcp.resources.embedded_dir);
    if (!existsSync(this.cwd) || !statSync(this.cwd).isDirectory()) {
      report(['run', 'cwd'], `is ${this.cwd}, which is not a folder`, "Give a path from this file's folder.");
    }
    for (const [index, resource] of hcp.resources.embedded) this.#embed(['resources', 'embedded', index], resource);
  }

  resolve(file: string): string {
    return resolveFrom(this.cwd, file);
  }

  exists(file: string): boolean {
    return this.#embeddedAt(file).size > 0 || existsSync(this.resolve(file));
  }

  isFile(file: string): boolean {
    return existsSync(this.resolve(file)) && statSync(this.resolve(file)).isFile();
  }

  /** The embedded resource that a path names, if any. */
  embeddedPath(file: string): string | undefined {
    const relative = path.relative(this.#embeddedDir, this.resolve(file));
    return this.embedded.has(relative) ? relative : undefined;
  }

  text(key: KeyPath, file: string): string | undefined {
    if (!this.exists(file)) return this.#missing(key, file);
    return this.#embeddedAt(file).get('')?.bytes.toString() ?? readText(this.resolve(file), this.problems);
  }

  tree(key: KeyPath, source: string): Tree | undefined {
    if (!this.exists(source)) return this.#missing(key, source);
    const root = this.resolve(source);
    try {
      return new Map([...(existsSync(root) ? readTree(root, '') : []), ...this.#embeddedAt(source)]);
    } catch (error) {
      return this.report(key, `cannot be read (${messageOf(error)})`, 'Check its permissions and its links.');
    }
  }

  #missing(key: KeyPath, file: string): undefined {
    return this.report(key, `names ${this.resolve(file)}, which does not exist`, NO_SUCH_PATH);
  }

  #embeddedAt(source: string): Tree {
    const root = this.resolve(source);
    return new Map(
      [...this.embedded].flatMap(([file, content]) => {
        const place = path.join(this.#embeddedDir, file);
        return isInside(root, place) ? [[path.relative(root, place), content]] : [];
      }),
    );
  }

  #embed(key: KeyPath, resource: Hcp['resources']['embedded'][number][1]): void {
    const { report } = this;
    const file = path.normalize(resource.path.replaceAll('\\', '/'));
    const escapes = /^([/\\]|[a-z]:)|(^|[/\\])\.\.([/\\]|$)/i.test(resource.path) || /^\.$|\/$/.test(file);
    if (escapes) report([...key, 'path'], 'is not a file inside "embedded_dir"', 'Give a relative path, without "..".');
    if ([...this.embedded.keys()].some((other) => isInside(other, file) || isInside(file, other))) {
      report([...key, 'path'], "clashes with an earlier resource's", 'Give each resource a path of its own.');
    }
    const encoding = resource.encoding.toLowerCase();
    if (encoding !== 'utf-8' && encoding !== 'base64') {
      return report([...key, 'encoding'], `is "${resource.encoding}"`, 'Use utf-8 or base64.');
    }
    if (encoding === 'base64' && !z.base64().safeParse(resource.content.replace(/\s/g, '')).success) {
      return report([...key, 'content'], 'is not base64', 'Encode it again, with padding.');
    }
    const bytes = Buffer.from(resource.content, encoding);
    checkDigest([...key, 'sha256'], resource.sha256, bytes, report);
    if (!escapes) this.embedded.set(file, { bytes, executable: bytes.subarray(0, 2).toString() === '#!' });
  }
}

export function checkDigest(key: KeyPath, expected: string | undefined, bytes: Buffer, report: ReportProblem): void {
  if (expected === undefined || expected.toLowerCase() === sha256(bytes)) return;
  report(key, `does not match the content, whose digest is ${sha256(bytes)}`, 'Restore the content, or update it.');
}

function resolveFrom(folder: string, file: string): string {
  return path.resolve(folder, file.replace(/^~(?=\/|$)/, homedir));
}

/** Leaves out `.git`, whose other branches are not for the agent. */
function readTree(root: string, relative: string): Tree {
  const origin = realpathSync(path.join(root, relative));
  const stats = statSync(origin);
  if (stats.isFile()) {
    return new Map([[relative, { bytes: readFileSync(origin), executable: (stats.mode & 0o100) > 0, origin }]]);
  }
  const names = readdirSync(origin).filter((name) => name !== '.git');
  return new Map(names.flatMap((name) => [...readTree(root, path.join(relative, name))]));
}
