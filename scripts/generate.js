// Writes the JSON Schemas and the spec reference from the built zod schemas.
import { mkdirSync, writeFileSync } from 'node:fs';
import { generatedFiles } from '../dist/harness/authoring/reference.js';

for (const [file, text] of generatedFiles()) {
  const target = new URL(`../${file}`, import.meta.url);
  mkdirSync(new URL('.', target), { recursive: true });
  writeFileSync(target, text);
}
