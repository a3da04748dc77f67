import path from 'node:path';
import { Project, type Files } from './project.js';

/** A git repository with a committed recipe, in `folder`. */
export async function recipeProject(recipe: object, files: Files = {}, folder = '.') {
  const own: Files = {
    '.harness/spec.yaml': { schemaVersion: 3, name: 'shop', skills: [], ...recipe },
    '.harness/prd.md': 'Add a page.',
    ...files,
  };
  const project = new Project({
    '.gitignore': 'node_modules\n.env*\nlocal/\n',
    ...Object.fromEntries(Object.entries(own).map(([file, content]) => [path.join(folder, file), content])),
  });
  project.runs = path.join(folder, '.harness/runs');
  await project.git('.', 'init', '-q', '-b', 'main');
  await project.git('.', 'add', '.');
  await project.git('.', 'commit', '-qm', 'Start');
  return project;
}
