import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { Project, REPO } from './project.js';

/** A project with this repository's examples in it. */
export function exampleProject() {
  const project = new Project();
  for (const folder of ['specs', 'validators', 'contracts', 'examples', 'templates/next/seeds']) {
    fs.cpSync(path.join(REPO, folder), project.path(folder), { recursive: true });
  }
  for (const scope of ['node_modules/@modelcontextprotocol', 'node_modules/@hashgraph'])
    fs.symlinkSync(path.join(REPO, scope), project.path(scope));
  return withNpmSettings(project);
}

/** Installs need this machine's npm settings and cache. The agents are scripts, and no agent's CLI runs. */
export function withNpmSettings(project: Project) {
  const npmSettings = /^(HOME|NODE_EXTRA_CA_CERTS|(HTTPS?|NO)_PROXY|npm_config_registry)$/i;
  Object.assign(
    project.env,
    Object.fromEntries(Object.entries(process.env).filter(([name]) => npmSettings.test(name))),
  );
  return project;
}

export type Edit = [file: string, from: string, to: string];

/** The checks that fail while these edits are in the workspace. No judge is asked. */
export async function failingWith(project: Project, workspace: string, command: string[], edits: Edit[]) {
  const originals = Object.fromEntries(edits.map(([file]) => [`${workspace}/${file}`, project.read(workspace, file)]));
  for (const [file, from, to] of edits) {
    expect(project.read(workspace, file)).toContain(from);
    project.write({ [`${workspace}/${file}`]: project.read(workspace, file).replace(from, () => to) });
  }
  const { code, output } = await project.harness([...command, '--workspace', workspace, '--frozen']);
  project.write(originals);
  expect(code, output).toBe(project.failing.length > 0 ? 1 : 0);
  expect(project.report.semanticValidation?.judgeCalls ?? 0).toBe(0);
  return project.failing;
}
