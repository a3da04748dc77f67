import path from 'node:path';
import { checkId, failed, notRun, outcomeOf, type Check, type Outcome } from '../../model/check.js';
import type { SetupCommand } from '../../spec/schemas/commands.js';
import type { PluginTier } from '../plugin.js';
import { chainIn } from './set-up.js';
import { chainOf } from './settings.js';
import { fillRoot, sourceOfKey, type Spec } from '../../spec/spec.js';
import { describeEnd, exitCodeOf, runProcess, shell } from '../../system/process.js';
import { slug } from '../../system/text.js';
import { COMMAND_NOT_FOUND, requireProgram } from '../../tiers/programs.js';
import type { TierContext, TierResult } from '../../tiers/tier.js';
import type { Chain } from './chain.js';
import { deployVariables } from './exposure.js';
import { describeActions } from './proof.js';

type Deployment = SetupCommand & { name: string; id: string };

function deploymentsOf(spec: Spec): Deployment[] {
  return (chainOf(spec)?.deploy.commands ?? []).map((command, index) => {
    const name = command.name ?? String(index + 1);
    return { ...command, name, id: checkId('chain-deploy', name) };
  });
}

/** It runs before the server starts, since an app needs what was deployed in order to load. */
export const deployTier: PluginTier = {
  name: 'chain',
  plan: (spec): Check[] =>
    deploymentsOf(spec).map(({ id, command }, ordinal) => ({
      id,
      tier: 'chain',
      description: `\`${command}\` exits with code 0, given the test signer's variables.`,
      ordinal,
      prepares: true,
      source: sourceOfKey(spec, 'chainValidation'),
    })),

  async run(context): Promise<TierResult> {
    const chain = chainIn(context);
    if (!chain) return { outcomes: [] };
    await chain.topUp();
    const outcomes: Outcome[] = [];
    for (const deployment of deploymentsOf(context.spec)) {
      const failure = outcomes.find(failed);
      outcomes.push(failure ? notRun(deployment.id, `${failure.id} failed`) : await deploy(deployment, chain, context));
    }
    return { outcomes };
  },
};

async function deploy(
  { id, name, command, timeoutMs }: Deployment,
  chain: Chain,
  context: TierContext,
): Promise<Outcome> {
  const { tree, redactor, signal } = context;
  context.onStep(`deploy ${name}`);
  const log = path.join(context.logs, `chain-deploy-${slug(name)}.log`);
  const env = { ...context.env, ...deployVariables(chain) };
  const startedAt = new Date().toISOString();
  const result = await runProcess({
    argv: shell(fillRoot(command, context.spec)),
    cwd: tree.folder,
    env,
    timeoutMs,
    log,
    redactor,
    signal,
    sandbox: context.sandbox,
    onProgress: context.onProgress,
  });
  if (exitCodeOf(result) === COMMAND_NOT_FOUND) requireProgram(command, env);

  // This also waits for the mirror, from which the app will read what was deployed.
  const actions = await chain.activity({ startedAt, endedAt: new Date().toISOString() });
  if (exitCodeOf(result) === 0) return outcomeOf(id, undefined, result.durationMs);
  if (actions.length === 0) await chain.requireNode();
  const defect = {
    message: `\`${command}\` ${describeEnd(result)}.`,
    details: `${result.output}\n${describeActions(actions, redactor)}`,
    attachments: [{ name: 'full output', path: log }],
  };
  return outcomeOf(id, defect, result.durationMs);
}
