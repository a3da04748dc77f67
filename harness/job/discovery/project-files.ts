import { readFile } from 'node:fs/promises';
import path from 'node:path';
import * as jsonc from 'jsonc-parser';
import { z } from 'zod';
import { splitPaths, type Git } from '../../workspace/git.js';
import { shippedFiles } from '../../workspace/shipped-files.js';

/** A project as a commit or a folder has it. A file that is not there reads as empty. */
export interface ProjectFiles {
  files: string[];
  read(file: string): Promise<string>;
}

const texts = z.record(z.string(), z.string()).catch({});
const manifestSchema = z.object({ scripts: texts, dependencies: texts, devDependencies: texts });

export type Package = z.output<typeof manifestSchema> & { folder: string };

export async function filesAt(git: Git, commit: string): Promise<ProjectFiles> {
  const files = splitPaths(await git(['ls-tree', '-r', '-z', '--name-only', commit]));
  return { files, read: (file) => git(['cat-file', 'blob', `${commit}:./${file}`]).catch(() => '') };
}

export async function filesIn(folder: string): Promise<ProjectFiles> {
  return {
    files: await shippedFiles(folder),
    read: (file) => readFile(path.join(folder, file), 'utf8').catch(() => ''),
  };
}

export async function packageIn(project: ProjectFiles, folder: string): Promise<Package> {
  const text = await project.read(path.join(folder, 'package.json'));
  return { ...manifestSchema.parse({ ...jsonc.parse(text.trim()) }), folder };
}
