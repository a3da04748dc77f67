import path from 'node:path';
import type { Defect } from '../../model/check.js';
import { SKILL_ID, skillFaults } from '../../spec/lint/skill-faults.js';
import type { Spec } from '../../spec/spec.js';
import { firstLines } from '../../system/text.js';
import { deliverable } from './output-policy.js';
import type { StaticCheck } from './static-check.js';

export function skillChecks(spec: Spec): StaticCheck[] {
  if (!spec.skill) return [];
  const { folder, maxLines, maxFiles } = spec.skill;
  // The workspace's own name means nothing: `promote` gives it its final one.
  const name = spec.skill.name ?? (folder ? path.basename(folder) : null);
  const prefix = folder ? `${folder}/` : '';
  return [
    {
      id: SKILL_ID,
      description: `${prefix}SKILL.md is an Agent Skill${name ? ` named ${name}` : ''}: valid YAML frontmatter with a name and a description, at most ${maxLines} lines, and a Markdown link to every file in references/. The skill has at most ${maxFiles} files.`,
      inspect(tree): Defect | undefined {
        const files = deliverable(spec, tree)
          .filter((file) => file.startsWith(prefix) && tree.contains(file))
          .map((file) => file.slice(prefix.length));
        const faults = skillFaults(path.join(tree.folder, prefix), { name, maxLines, maxFiles, files });
        if (faults.length === 0) return undefined;
        return { message: `${folder ?? 'The result'} is not a valid skill.`, details: firstLines(faults, 20) };
      },
    },
  ];
}
