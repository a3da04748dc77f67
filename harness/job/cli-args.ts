import path from 'node:path';
import { Abort } from '../system/abort.js';
import { MASK } from '../system/redactor.js';
import type { Job } from './job.js';

/** The arguments of `harness run` that repeat this job. */
export function argsOf({ spec, task, agent = {}, policy = {}, judging, maxAttemptsAsked, trials }: Job): string[] {
  const flags: [string, string | number | boolean | undefined][] = [
    ['task', task?.brief],
    ['workspace', task?.brief === undefined ? undefined : spec.root],
    ...(task?.commands ?? []).map((command): [string, string] => ['verify-cmd', command]),
    ['verify-plan', task?.plan],
    ['run-cmd', agent.command],
    ['agent', agent.command === undefined ? agent.agent && fromAnywhere(agent.agent) : undefined],
    ['max-attempts', maxAttemptsAsked],
    ['trials', trials],
    ['frozen', judging === 'frozen'],
    ['rollback', policy.rollback],
    ['escalate-after', policy.escalateAfter],
    ['stop-on-escalation', policy.stopOnEscalation],
    ['require-proof', policy.requireProof],
    ['allow-test-changes', policy.allowTestChanges],
  ];
  const words = flags.flatMap(([name, value]) => (value ? [value === true ? `--${name}` : `--${name}=${value}`] : []));
  return [...(task?.brief === undefined ? [spec.file] : []), ...words];
}

/** Stored arguments have their secrets masked, and a line with the mask in it is another command. */
export function refuseMaskedLines(job: Job): void {
  const masked = job.continue && argsOf(job).find((word) => /^--\w+-cmd=/.test(word) && word.includes(MASK));
  if (!masked) return;
  throw new Abort(
    'bad-spec',
    `A secret was not stored with the run: ${masked}\nGive that flag again. In single quotes, a $VARIABLE is stored by its name.`,
  );
}

function fromAnywhere(agent: string): string {
  if (/\.(toml|ya?ml)$/i.test(agent)) return path.resolve(agent);
  return agent.replace(/(?<=^replay:).+/, (folder) => path.resolve(folder));
}
