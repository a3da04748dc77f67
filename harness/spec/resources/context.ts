import path from 'node:path';
import { slug } from '../../system/text.js';
import type { TextFile } from '../spec.js';
import { CONTEXT_FOLDER } from '../../model/workspace-layout.js';

/** Where the agent finds its copy of a `context` file. The number keeps two README.md apart. */
export function vendoredContextFile({ file }: TextFile, index: number): string {
  return `${CONTEXT_FOLDER}/context-${index + 1}-${slug(path.basename(file))}`;
}
