import { createReadStream, existsSync, statSync } from 'node:fs';
import path from 'node:path';
import { text as readStream } from 'node:stream/consumers';
import type { AgentConfig } from '../../spec/schemas/agent.js';
import { latestFailures, openDisputes } from '../../store/assertions.js';
import { usageInBudget } from '../../store/state.js';
import { DigestCache } from '../../system/disk.js';
import { remove, withScratch } from '../../system/scratch.js';
import type { JudgeAnswer, JudgeAdapter } from '../../tiers/tier.js';
import { capReached } from '../budget.js';
import type { CheckContext } from '../context.js';
import { RunWorkspace } from '../files/workspace.js';

const MAX_PRINTED_BYTES = 4 * 1024 * 1024;
/** Written for a Cursor judge that works in the workspace, and removed again. */
const OWN_SETTINGS = '.cursor/mcp.json';

/** Dotted folders are left out: dev servers keep their caches there. */
const BUILT_CODE = /^(?!(.*\/)?\.).*\.(html|css|[cm]?[jt]sx?|vue|svelte|py)$/;

/** What is judged in place of the workspace. */
interface JudgedCheckout {
  folder: string;
  written(): Promise<Map<string, string>>;
}

/** All that Tier 3 needs from the run: its agent, its recordings and a view of the workspace. */
export function judgeAdapter(context: CheckContext, checkout?: JudgedCheckout): JudgeAdapter | undefined {
  const { job, recorder, workspace, resources } = context;
  const { validator } = job.spec;
  if (!validator) return undefined;
  const digests = new DigestCache();
  // A command judge works in the workspace, where it could also edit served files that git ignores.
  let built: string[] | undefined = validator.provider === 'command' ? undefined : [];
  return {
    mode: job.judging ?? 'replay',
    recordings: resources.recordings,
    failures: latestFailures(recorder.state),
    disputes: openDisputes(recorder.state),
    // What one trial's judge saw must not grade another's app.
    recordsTo: job.trial && recorder.path('recordings'),
    ask: (prompt, mcp, appUrl) =>
      withScratch('judge', (scratch) => ask(context, validator, { prompt, mcp, appUrl, scratch, checkout })),
    async fingerprint(): Promise<Map<string, string>> {
      if (checkout) return new Map([...(await checkout.written())].filter(([file]) => file !== OWN_SETTINGS));
      built ??= workspace.treeOf(workspace.folder, []).entries.filter((file) => BUILT_CODE.test(file));
      const files = [...(await workspace.shippedFiles()).files, ...built].filter((file) => file !== OWN_SETTINGS);
      return new Map(files.map((file) => [file, digests.of(path.join(workspace.folder, file))]));
    },
    async restore(files): Promise<void> {
      const { head } = recorder.state;
      if (checkout || !head || !(workspace instanceof RunWorkspace)) return;
      const changes = await workspace.history.changes(head, await workspace.snapshot());
      const written = changes.filter(({ file }) => files.includes(file));
      const committed = written.filter(({ kind }) => kind !== 'added').map(({ file }) => file);
      for (const { file } of written) await remove(path.join(workspace.folder, file));
      await workspace.history.restore(head, committed);
    },
  };
}

interface Call {
  prompt: string;
  mcp: { name: string; url: string };
  appUrl: string;
  scratch: string;
  checkout?: JudgedCheckout;
}

async function ask(
  { job, recorder, workspace, agents }: CheckContext,
  config: AgentConfig,
  { prompt: text, mcp, appUrl, scratch, checkout }: Call,
): Promise<JudgeAnswer | undefined> {
  const { attempt, state } = recorder;
  if (capReached(job.spec.budget, usageInBudget(state), recorder.msInBudget)) return undefined;
  const earlier = state.agentCalls.filter((call) => call.role === 'judge' && call.attempt === attempt).length;
  const name = `validator-attempt-${attempt}${earlier > 0 ? `-${earlier + 1}` : ''}`;
  const { prompt, promptFile, log } = agents.savePrompt(name, text);

  // An existing validator command expects to be in the workspace. Any other judge gets an empty folder.
  const folder = config.provider === 'command' ? (checkout ?? workspace).folder : scratch;
  const { ending, summary, output } = await agents.ask({
    role: 'judge',
    config,
    turn: { prompt, promptFile, workspace: folder, log, model: config.model, mcp },
    env: { HARNESS_APP_URL: appUrl },
    visible: [],
  });
  const printed = existsSync(log)
    ? await readStream(createReadStream(log, { start: Math.max(0, statSync(log).size - MAX_PRINTED_BYTES) }))
    : '';
  return { finished: ending === 'finished', summary, output, printed };
}
