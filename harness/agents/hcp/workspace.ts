import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { isInside } from '../../system/scratch.js';
import { under, type Tree } from './files.js';
import { checkDigest, type Inputs } from './inputs.js';
import type { Hcp } from './schema.js';
import type { ReportProblem, KeyPath } from './toml.js';

const LOCAL = 'local:';

type Entry = Hcp['workspace']['entries'][number][1];

/** The real paths of what the agent must not get: the verifier's entries and the env files. */
export function privatePaths({ workspace, env }: Hcp, inputs: Inputs): string[] {
  const verifiers = workspace.entries.filter(([, entry]) => entry.visibility === 'verifier');
  return [...verifiers.map(([, { source }]) => source.slice(LOCAL.length)), ...env.files.map(([, file]) => file)]
    .map((file) => inputs.resolve(file))
    .flatMap((file) => (existsSync(file) ? [realpathSync(file)] : []));
}

/** Refuses a folder that would carry a private file to the agent. */
export function refusePrivateFiles(key: KeyPath, tree: Tree, hidden: string[], report: ReportProblem): void {
  const origins = [...tree.values()].flatMap(({ origin }) => origin ?? []);
  const exposed = hidden.find((secret) => origins.some((origin) => isInside(secret, origin)));
  if (exposed) report(key, `holds ${exposed}, which is a verifier's entry or an env file`, 'Keep the two apart.');
}

/** The files to put in the workspace, by their path from its root. */
export function stagedFiles(hcp: Hcp, inputs: Inputs, hidden: string[], report: ReportProblem): Tree {
  const staged: Tree = new Map();
  const names = new Set<string>();
  const root = inputs.resolve(hcp.workspace.root);
  for (const [index, entry] of hcp.workspace.entries) {
    const at = (name: keyof Entry): KeyPath => ['workspace', 'entries', index, name];
    if (names.has(entry.name)) report(at('name'), `repeats "${entry.name}"`, 'Give each entry a name of its own.');
    names.add(entry.name);
    if (entry.mode !== 'copy') report(at('mode'), `is "${entry.mode}", which is not supported`, 'Use "copy".');
    const target = path.relative(root, path.resolve(root, entry.target ?? entry.name));
    if (/^\.\.(\/|$)|(^|\/)\.git(\/|$)/i.test(target)) {
      report(at('target'), 'is outside "workspace.root", or in .git', 'Give a path from that root.');
    }
    const tree = readEntry(entry, at, inputs, report);
    if (!tree) continue;
    if (entry.visibility === 'verifier') {
      if (inputs.embeddedPath(entry.source.slice(LOCAL.length))) {
        report(at('source'), 'is an embedded resource, which the agent can read', "Keep a verifier's files on disk.");
      }
      continue;
    }
    refusePrivateFiles(at('source'), tree, hidden, report);
    if (tree.has('') && target === '') report(at('target'), 'is the root, but the source is a file', 'Name the file.');
    for (const [file, content] of under(target, tree)) {
      if (staged.has(file)) report(at('target'), `would overwrite an earlier entry's ${file}`, 'Choose another.');
      staged.set(file, content);
    }
  }
  return staged;
}

function readEntry(
  entry: Entry,
  at: (name: keyof Entry) => KeyPath,
  inputs: Inputs,
  report: ReportProblem,
): Tree | undefined {
  if (!entry.source.startsWith(LOCAL)) {
    const scheme = /^[\w+]+:/.exec(entry.source)?.[0];
    const message = scheme ? `is a "${scheme}" source, which is not supported` : 'does not say what kind it is';
    return report(at('source'), message, 'Use "local:PATH", for a file or folder on this machine.');
  }
  const source = entry.source.slice(LOCAL.length);
  if (!entry.required && !inputs.exists(source)) return undefined;
  const tree = inputs.tree(at('source'), source);
  const file = tree?.get('');
  if (file) checkDigest(at('sha256'), entry.sha256, file.bytes, report);
  else if (tree && entry.sha256) report(at('sha256'), 'is set for a folder', 'Remove it: only a file has a digest.');
  return tree;
}
