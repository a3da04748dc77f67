import fs from 'node:fs';
import path from 'node:path';
import { Project, REPO } from './project.js';

/** A project with this repository's examples in it. */
export function exampleProject() {
  const project = new Project();
  for (const folder of ['specs', 'validators', 'contracts', 'examples']) {
    fs.cpSync(path.join(REPO, folder), project.path(folder), { recursive: true });
  }
  fs.symlinkSync(
    path.join(REPO, 'node_modules/@modelcontextprotocol'),
    project.path('node_modules/@modelcontextprotocol'),
  );
  // Their installs need this machine's npm settings and cache. Their agents are scripts, and no agent's CLI runs.
  const npmSettings = /^(HOME|NODE_EXTRA_CA_CERTS|(HTTPS?|NO)_PROXY|npm_config_registry)$/i;
  Object.assign(
    project.env,
    Object.fromEntries(Object.entries(process.env).filter(([name]) => npmSettings.test(name))),
  );
  return project;
}
