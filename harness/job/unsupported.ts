import path from 'node:path';
import { RECIPE_FOLDER } from '../model/workspace-layout.js';
import type { Problem } from '../spec/parse/problems.js';
import { DEFAULT_PRD } from '../spec/recipe.js';
import { neverReportsCost } from '../spec/schemas/presets.js';
import type { SpecFile } from '../spec/schemas/spec.js';
import { sourceOfKey, type Spec } from '../spec/spec.js';

/** What a run cannot do with a spec that is otherwise valid. A key that would not be enforced is refused by name. */
export function refusedForRun(spec: Spec): Problem[] {
  const problems: Problem[] = [];
  const refuse = (key: keyof SpecFile, message: string, remedy: string): void =>
    void problems.push({ ...sourceOfKey(spec, key), message, remedy });

  if (!spec.lines.prd && spec.prd.length === 0) {
    const tried = path.join(spec.root, RECIPE_FOLDER, DEFAULT_PRD);
    if (spec.schemaVersion < 2) refuse('prd', '"prd" is missing.', 'Name the Markdown file that says what to build.');
    else refuse('prd', `There is no PRD at ${tried}.`, 'Write there what to build, or name another file in "prd".');
  }
  if (!spec.lines.seed && !spec.seed)
    refuse('seed', '"seed" is missing.', 'Give it a "repo" or a "path"; an empty folder will do.');
  if (spec.generator.enabled === false)
    refuse('generator', '"generator" is disabled.', 'Enable it, or use `harness validate`.');
  if (spec.budget.costUsd !== undefined && neverReportsCost(spec.generator.provider)) {
    refuse(
      'budget',
      `"budget.costUsd" cannot be kept: ${spec.generator.provider} reports no cost.`,
      'Use "budget.tokens" instead.',
    );
  }
  if (new Set(spec.prd.map(({ file }) => file)).size < spec.prd.length)
    refuse('prd', '"prd" lists a file twice.', 'Give each increment a file of its own.');
  return problems;
}
