import fs from 'node:fs';
import { Project, type Files } from './project.js';

/** A folder with the packages installed, and only these files. */
export function emptyProject(files: Files = {}) {
  const project = new Project();
  for (const entry of fs.readdirSync(project.root).filter((name) => name !== 'node_modules'))
    fs.rmSync(project.path(entry), { recursive: true });
  project.write(files);
  return project;
}

/** With this, `init` starts no browser, and leaves Tier 2 out. */
export const NO_BROWSER = { HARNESS_CHROMIUM: '/nowhere/chromium' };

/** Every file and its text, but for the packages. */
export function contentsOf(project: Project) {
  const walk = (folder: string): [string, string][] =>
    fs.readdirSync(project.path(folder), { withFileTypes: true }).flatMap((entry) => {
      const file = `${folder}/${entry.name}`;
      if (entry.name === 'node_modules') return [];
      return entry.isDirectory() ? walk(file) : [[file, project.read(file)] as [string, string]];
    });
  return Object.fromEntries(walk('.'));
}

export async function review(project: Project, ...flags: string[]) {
  const { code, stdout } = await project.harness(['review', 'specs/x.yaml', '--json', ...flags]);
  const { findings, error } = JSON.parse(stdout);
  const at = (level: string) => findings.filter((finding) => finding.level === level);
  return { code, findings, error, at };
}
