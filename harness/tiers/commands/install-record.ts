import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { LOCKFILES } from '../../spec/package-managers.js';
import { pathMatcher } from '../../spec/path-pattern.js';
import { fileDigest } from '../../system/file-digest.js';
import type { Tree } from '../tree.js';

const MANIFESTS = [
  ...Object.values(LOCKFILES).flat(),
  '{package.json,deno.json,pnpm-workspace.yaml,.npmrc,.yarnrc,.yarnrc.yml,.pnpmfile.cjs,bunfig.toml}',
  '{requirements*.txt,pyproject.toml,setup.py,Pipfile,*.lock,Cargo.toml,go.mod,go.sum,Gemfile,composer.json}',
  '{pom.xml,*.gradle,*.gradle.kts,mix.exs,foundry.toml,*.csproj,*.patch,*.prisma}',
];
const INSTALLED = ['node_modules', '.venv', 'venv', 'vendor', '.pnp.cjs'];

const isManifest = pathMatcher(MANIFESTS);

/** Remembers the state in which `install` last succeeded, so that it need not run in that state again. */
export class InstallRecord {
  readonly #file: string;

  constructor(
    cache: string,
    private readonly tree: Tree,
    private readonly command: string,
  ) {
    this.#file = path.join(cache, 'install-fingerprint');
  }

  isCurrent(): boolean {
    return existsSync(this.#file) && readFileSync(this.#file, 'utf8') === this.#fingerprint();
  }

  forget(): void {
    rmSync(this.#file, { force: true });
  }

  remember(): void {
    const fingerprint = this.#fingerprint();
    if (fingerprint === undefined) return;
    mkdirSync(path.dirname(this.#file), { recursive: true });
    writeFileSync(this.#file, fingerprint);
  }

  /** None where no manifest is known: then nothing says what the command depends on. */
  #fingerprint(): string | undefined {
    const entries = this.tree.walk().toSorted();
    const onDisk = (file: string): string => path.join(this.tree.folder, file);
    const isFile = (file: string): boolean => existsSync(onDisk(file)) && statSync(onDisk(file)).isFile();
    const hasFolder = (file: string): boolean => this.tree.holds(file) && !isFile(file);
    const manifests = entries.filter((file) => isManifest(path.basename(file)) && isFile(file));
    if (manifests.length === 0) return undefined;
    // A script that the command names, as in `sh install.sh`, is an input too.
    const scripts = this.command
      .split(/[\s;&|]+/)
      .filter((word) => entries.includes(path.normalize(word)) && isFile(word));

    const hash = createHash('sha256').update(this.command);
    for (const file of [...manifests, ...scripts]) hash.update(`\0${file}\0`).update(fileDigest(onDisk(file)));
    // An agent's `git clean` removes the packages and leaves the manifests. Dotted entries are tools' caches.
    for (const file of entries.filter((entry) => INSTALLED.includes(path.basename(entry)))) {
      const packages = hasFolder(file) ? readdirSync(onDisk(file)).filter((name) => !name.startsWith('.')) : [file];
      if (packages.length > 0) hash.update(`\0${file}\0${packages.join('/')}`);
    }
    return hash.digest('hex');
  }
}
