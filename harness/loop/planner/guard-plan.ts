// Has the planner read a change that has passed, and say what else it could have broken.
import { z } from 'zod';
import { describeCoverage } from '../../report/coverage.js';
import { isQuoteOf } from '../../spec/quotes.js';
import { fillOwnPrompt } from '../../spec/resources/templates.js';
import { withScratch } from '../../system/scratch.js';
import { clip, indent } from '../../system/text.js';
import { gitIn } from '../../workspace/git.js';
import { isDependencyFile } from '../../workspace/test-setup/file-kinds.js';
import type { Run } from '../context.js';
import { invented, plannedAssertion, unknownUsers } from './assertion.js';
import { askPlanner, projectAt } from './tools.js';

export const MAX_GUARDS = 10;
const MAX_DIFF_BYTES = 60_000;
const MAX_SECTION_BYTES = 20_000;

const CLAIMS = `- \`claimed\`: what the description says that the change does. Give its words as \`quote\`. It must hold now.`;

const guardSchema = plannedAssertion.extend({
  kind: z.enum(['older', 'added', 'claimed']),
  quote: z.string().optional().describe('Of a claim: the words of the description that make it.'),
});

export type PlannedGuard = z.output<typeof guardSchema>;

/** Cuts the longest patches first, so that one large file hides no other. Each keeps the line that names its file. */
export function clipEach(patches: string[], maxBytes: number): string[] {
  const sizes = patches.map((patch) => Buffer.byteLength(patch)).toSorted((a, b) => a - b);
  let room = maxBytes;
  while (sizes.length > 0 && sizes[0]! <= room / sizes.length) room -= sizes.shift()!;
  const share = sizes.length > 0 ? Math.floor(room / sizes.length) : maxBytes;
  return patches.map((patch) => {
    const [name, kept] = [patch.slice(0, patch.indexOf('\n') + 1), clip(patch, share)];
    return kept.startsWith(name) ? kept : name;
  });
}

export async function planGuards({ job, recorder, workspace, agents }: Run): Promise<PlannedGuard[]> {
  const { spec, branch } = job;
  const { history } = workspace;
  const { current, head, verdict } = recorder.state;
  const git = gitIn(history.gitDir, history.gitDir);
  const project = await projectAt(git, head!);
  const brief = current!.started.prd;
  const users = Object.keys(spec.users ?? {});
  const { coverage } = verdict!.validation;
  const patches = (await history.patch(current!.startCommit, head!)).split(/^(?=diff --git )/m);
  const ownCode = patches.filter((patch) => !isDependencyFile(/ b\/(.*)/.exec(patch)?.[1] ?? ''));
  const diff = clipEach(
    ownCode.map((patch) => recorder.redactor.redact(patch)),
    MAX_DIFF_BYTES,
  );
  const section = (lines: string[]): string =>
    indent(clip(recorder.redactor.redact(lines.join('\n')), MAX_SECTION_BYTES) || '(nothing)');
  const text = fillOwnPrompt('guard', {
    brief: section([brief]),
    diff: indent(diff.join('') || '(nothing)'),
    unrun: section(coverage ? describeCoverage(coverage) : []),
    checked: section(
      job.checks.filter(({ tier, hidden }) => tier === 'semantic' && !hidden).map((each) => each.description),
    ),
    users: users.join(', ') || 'none',
    claims: branch ? CLAIMS : '',
    most: String(MAX_GUARDS),
  });
  const prompt = agents.savePrompt(`planner-attempt-${recorder.attempt}`, text);
  const config = spec.planner!;

  const { assertions } = await askPlanner({
    project,
    redactor: recorder.redactor,
    schema: z.object({ assertions: z.array(guardSchema).max(MAX_GUARDS) }),
    mistakesIn: async ({ assertions: planned }) => [
      ...unknownUsers(planned, users),
      ...(await invented(
        planned.map(({ route }) => route),
        brief,
        project,
      )),
      ...planned
        .filter(({ kind, quote = '' }) => kind === 'claimed' && !isQuoteOf(brief, quote))
        .map(({ id }) => `The "quote" of ${id} is not in the description.`),
    ],
    ask: (mcp) =>
      withScratch('planner', (folder) =>
        agents.ask({
          role: 'planner',
          config,
          turn: { ...prompt, workspace: folder, model: config.model, mcp },
          visible: [],
        }),
      ),
  });
  return assertions;
}
