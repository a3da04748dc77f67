import type { Job } from '../../job/job.js';
import { failed, holds, type Outcome, type TierName } from '../../model/check.js';
import { SKILLS_FOLDER, VENDORED_CONTRACT, VENDORED_PRD } from '../../model/workspace-layout.js';
import { pluginsOf } from '../../plugins/index.js';
import { fillTemplate, type TemplateValues } from '../../spec/resources/templates.js';
import type { Spec } from '../../spec/spec.js';
import { editedByUser, lastAllowedAttempt, lastAttemptNumber, type RunState } from '../../store/state.js';
import { clip, count, firstFew, indent, oneLine } from '../../system/text.js';
import { describeDisputing, disputableIds } from '../agent/disputes.js';
import { describeBoundaries } from './boundaries.js';
import { describeChanges } from './brief-diff.js';
import { describeChecks } from './check-list.js';
import { describeFailures } from './failure-list.js';
import { forAgent } from './hide-checks.js';
import { recipePreamble, recipePrompt } from './recipe-prompt.js';

/** Well under the 128 KiB that Linux allows one argument of a command. */
const MAX_PROMPT_BYTES = 64_000;
const MAX_BRIEF_BYTES = 36_000;
const MAX_CHECKS_BYTES = 16_000;
const MAX_SECTION_BYTES = 4000;

const SCOPES = {
  semantic:
    'Scope: semantic. The app builds and loads, but does not behave as its contract says. Change that behaviour, and little else.',
  static:
    'Scope: static. Only checks on files failed. Change what they name, and leave the behaviour of the app alone.',
  runtime:
    'Scope: runtime. The checks below fail. Reproduce each failure, find its cause, and fix that.',
};

export const TURN_AGAIN =
  'An earlier try at this very turn was interrupted. What it wrote is still in the folder, and may be unfinished.';

/** Whether the next turn is the first of a later cycle. */
export function opensLaterCycle({ plan, attempts }: RunState): boolean {
  return plan.cycle > 1 && attempts.at(-1)?.turn.cycle !== plan.cycle;
}

export function generatorPrompt(job: Job, state: RunState): string {
  const { prompts, recipePrompts } = job.spec;
  const [own, values] = [recipePrompts?.generator, sharedValues(job, state)];
  const prompt = own ? recipePrompt(own, job, values) : fillTemplate<'generate'>(prompts.generate, values);
  return prompt + describeBoundaries(job.spec, state);
}

export function continuePrompt(job: Job, state: RunState, failures: Outcome[]): string {
  const values = { ...sharedValues(job, state), changes: describeChanges(state) };
  const own = job.spec.recipePrompts?.['generator-continue'];
  const fill = (list: string): string =>
    own
      ? recipePrompt(own, job, { ...values, failures: list }, failures)
      : fillTemplate<'continue'>(job.spec.prompts.continue, { ...values, failures: list });
  if (failures.length > 0) return withFailures(fill, failures, job, state);
  return fill('The checks have not run on this brief yet.') + describeBoundaries(job.spec, state);
}

export function repairPrompt(job: Job, state: RunState, failures: Outcome[], outcomes: Outcome[]): string {
  // A repair prompt counts on a turn that has just read the brief.
  if (state.current?.attempts.length === 0) return continuePrompt(job, state, failures);
  const tiers = new Map(job.checks.map(({ id, tier }) => [id, tier]));
  const isOnly = (tier: TierName): boolean => failures.every(({ id }) => tiers.get(id) === tier);
  const values = {
    ...sharedValues(job, state),
    scope: SCOPES[isOnly('static') ? 'static' : isOnly('semantic') ? 'semantic' : 'runtime'],
    progress: describeProgress(job, state, outcomes),
  };
  const { prompts, recipePrompts = {} } = job.spec;
  const isBroad = failures.some(({ id }) => tiers.get(id) === 'static');
  const own = recipePrompts[isOnly('semantic') ? 'repair-eval' : isBroad ? 'repair-broad' : 'repair-runtime'];
  const preamble = recipePrompts['repair-preamble'];
  const fill = (list: string): string =>
    own
      ? recipePrompt(own, job, { ...values, failures: list }, failures)
      : fillTemplate<'repair'>(prompts.repair, { ...values, failures: list });
  const start = preamble ? `${recipePreamble(preamble, job, values)}\n` : '';
  return withFailures((list) => start + fill(list), failures, job, state);
}

/** The failures get the room that the rest of the prompt leaves, however often a template has them. */
function withFailures(fill: (list: string) => string, failures: Outcome[], job: Job, state: RunState): string {
  const end = describeDisputing(disputableIds(job, state, failures)) + describeBoundaries(job.spec, state);
  const size = (list: string): number => Buffer.byteLength(fill(list) + end);
  const uses = Math.max(1, size('--') - size('-'));
  const room = Math.max(MAX_SECTION_BYTES, Math.floor((MAX_PROMPT_BYTES - size('-')) / uses));
  return fill(describeFailures(forAgent(failures, job.checks), room)) + end;
}

function sharedValues({ spec, checks, skills, part }: Job, state: RunState): TemplateValues<'generate'> & { cycle: number } {
  const brief = spec.prd[0]?.text.trim() ?? '';
  return {
    name: oneLine(spec.name, 200),
    brief:
      Buffer.byteLength(brief) <= MAX_BRIEF_BYTES
        ? brief
        : `The brief is too long to repeat here. Read all of ${VENDORED_PRD}.`,
    rules: clip(describePart(part) + describeRules(spec, skills), MAX_SECTION_BYTES),
    checks: clip(describeChecks(checks), MAX_CHECKS_BYTES),
    attempt: String(lastAttemptNumber(state) + 1),
    maxAttempts: String(lastAllowedAttempt(state)),
    cycle: state.plan.cycle,
  };
}

function describePart(part: Job['part']): string {
  if (!part) return '';
  const done = part.done.length > 0 ? ` These are built, and must keep working: ${part.done.join('; ')}` : '';
  return `- The brief is increment ${part.number} of ${part.of}. Build that alone.${done}\n`;
}

function describeRules(spec: Spec, skills: Job['skills']): string {
  const { constraints, templateMetadata, contract, protectedPaths } = spec;
  const rule = (text: string, ...values: (string | undefined)[]): string[] =>
    values.some(Boolean) ? [`- ${text}: ${values.join(', ')}`] : [];
  return [
    ...rule('The brief is in', VENDORED_PRD),
    ...rule('The acceptance contract is in', contract && VENDORED_CONTRACT),
    ...skills.flatMap(({ name, description }) =>
      rule(
        `Read this skill first${description ? ` (${oneLine(description, 120)})` : ''}`,
        `${SKILLS_FOLDER}/${name}/SKILL.md`,
      ),
    ),
    ...pluginsOf(spec).flatMap((plugin) => plugin.rules?.(spec) ?? []).map((text) => `- ${text}`),
    ...rule('Do not change', ...protectedPaths),
    ...rule('Package manager', constraints.packageManager),
    ...rule('Workspaces that must exist', ...constraints.workspaces),
    ...rule('Workspaces that must not exist', ...constraints.forbiddenWorkspaces),
    ...rule('Never run', ...constraints.forbiddenCommands),
    ...rule('Template name', templateMetadata.name),
    ...rule('Frontend', templateMetadata.frontend),
    ...rule('Solidity framework', templateMetadata.solidityFramework),
  ].join('\n');
}

function describeProgress({ checks }: Job, { current, edits }: RunState, all: Outcome[]): string {
  const hidden = new Set(checks.filter((check) => check.hidden).map(({ id }) => id));
  const outcomes = all.filter(({ id }) => !hidden.has(id));
  const { turn, checked, rolledBack } = current?.attempts.at(-1) ?? {};
  const before = checked ? undefined : current?.validations.at(-1);
  const earlier = new Map(before?.validation.outcomes.map((outcome) => [outcome.id, outcome]));
  const edited = editedByUser(edits, turn?.at);
  const moved = (from: (outcome: Outcome) => boolean, to: (outcome: Outcome) => boolean): string[] =>
    outcomes
      .filter((outcome) => to(outcome) && earlier.has(outcome.id) && from(earlier.get(outcome.id)!))
      .map(({ id }) => id);
  const list = (label: string, ids: string[]): string[] =>
    earlier.size > 0 ? [`- ${label}: ${clip(firstFew(ids, 20), 1200) || 'nothing'}`] : [];
  const visibleBroken = rolledBack?.broke.filter((id) => !hidden.has(id)) ?? [];
  const broken = clip(firstFew(visibleBroken, 20), 1200) || 'a check that is not shown to you';
  const waiting = outcomes.filter(({ status }) => status === 'not-run').length;
  return [
    `- ${outcomes.filter(holds).length} of ${count(outcomes.length, 'listed check')} pass.`,
    ...(waiting > 0
      ? [`- ${count(waiting, 'check')} could not run yet, and will once the failures below are fixed.`]
      : []),
    ...list('The last attempt fixed', moved(failed, holds)),
    ...list('The last attempt broke', moved(holds, failed)),
    ...(rolledBack ? [`- The last attempt was undone, so find another way. It broke: ${broken}`] : []),
    ...(edited.length > 0 ? [`- A person has since edited these files. Keep that work: ${firstFew(edited, 30)}`] : []),
    ...(turn && turn.ending !== 'finished'
      ? [`- In the last attempt the agent ${turn.summary}, so its work may be unfinished.`]
      : []),
    ...(turn?.changed === false ? ['- The last attempt changed no file that would be committed.'] : []),
    ...(turn?.lastWords ? [`- Its last message was:\n\n${indent(turn.lastWords, 6)}`] : []),
  ].join('\n');
}
