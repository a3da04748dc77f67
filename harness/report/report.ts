import path from 'node:path';
import { checkId, evidenceOf, failed, holds, isFinalCheck, type Outcome } from '../model/check.js';
import type { CommandResult, Coverage, PlaywrightGate, SemanticResult, TestChange } from '../model/results.js';
import { totalUsage, type Usage } from '../model/usage.js';
import { EXIT_CODES, FORMAT_VERSION, type AuditFinding, type Ending, type EventOf } from '../store/events.js';
import { EMPTY_PLAN, type Plan } from '../store/plan.js';
import { pluginPartsOf, type PluginSummary } from './plugin-parts.js';
import { proofReportOf, type ProofReport } from './proof.js';
import { stateOf } from '../store/reduce.js';
import {
  attemptsSpent,
  deliveredBranch,
  isDone,
  lastAllowedAttempt,
  latestOutcomes,
  type RunState,
} from '../store/state.js';
import { compare, type Compared } from '../verdict/comparison.js';

export interface Finding {
  id: string;
  /** `files`, `static`, `secret`, `commands`, `playwright`, `semantic` or `eval`, or the name of a plugin's tier. */
  category: string;
  message: string;
  details: string;
  contractAssertion?: string;
}

/** An attempt that was aborted has what it used, and null for what it never reached. */
export interface AttemptReport {
  attempt: number;
  cycle: number;
  increment: number;
  provider: string | null;
  model: string | null;
  /** As the agent reported it, which only some do. */
  modelUsed: string | null;
  /** How the agent's turn ended. */
  agent: string | null;
  commit: string | null;
  changed: boolean | null;
  rolledBack: boolean;
  failing: string[] | null;
  usage: Usage;
  warnings: string[];
}

/** `reports/report.json`. */
export interface Report {
  formatVersion: number;
  specName: string;
  specPath: string;
  runDirectory: string;
  workspacePath: string;
  seedRepo: string | null;
  seedRef: string | null;
  seedCommitSha: string | null;
  attempts: number;
  maxAttempts: number;
  /** The number of the last attempt that the budget allows. Attempts are numbered through the whole run. */
  lastAllowedAttempt: number;
  cycle: number;
  attemptsThisCycle: number;
  increments: { file: string; title: string; done: boolean }[];
  /** The history's latest commit: on a pass, the one that passed. */
  commit: string | null;
  /** In the user's repository, where the seed is their project. */
  branch: string | null;
  /** What `validate --base` compared with. */
  base: string | null;
  approval: { by: string; at: string; tree: string } | null;
  passed: boolean;
  /** Null if none was looked for: under `validate`, or while another check fails. */
  proof: ProofReport | null;
  /** Each check before and after the change. Null under `validate`, which has no starting tree. */
  comparison: Compared[] | null;
  /** What no check has looked at, and why. */
  notChecked: string[];
  /** Null unless the clean room passed a change to source files. */
  coverage: Coverage | null;
  /** A change to the original tests that needs, or has, a person's approval. */
  testChange: TestChange | null;
  ending: Ending;
  exitCode: number;
  /** `passed` is null where the agent's tool calls were not audited. */
  blindIntegrity: { passed: boolean | null; findings: AuditFinding[]; scannedLogs: string[] };
  startedAt: string;
  finishedAt: string;
  /** Excludes the time during which the run was stopped. */
  durationMs: number;
  validation: {
    passed: boolean;
    findings: Finding[];
    commandResults: CommandResult[];
    playwrightGate: PlaywrightGate | null;
  };
  semanticValidation: (SemanticResult & { passed: boolean; findings: Finding[] }) | null;
  /** The same, under the name that scripts for version 3 recipes read. */
  evaluation: Report['semanticValidation'];
  /** A line from each plugin. Its data is under its name, beside these keys. */
  plugins: PluginSummary[];
  /** Every check, with the last attempt's outcome. */
  checks: Outcome[];
  history: AttemptReport[];
  /** From every attempt, not only the last. */
  replacedRecordings: { id: string; attempt: number; file: string; diff?: string; replayFailure?: string }[];
  usage: Usage;
  warnings: string[];
}

const CATEGORIES: Record<string, string> = {
  'required-file': 'files',
  'forbidden-file': 'files',
  'secret-file': 'secret',
  'secret-pattern': 'secret',
  command: 'commands',
  test: 'commands',
  harness: 'commands',
  service: 'commands',
  reset: 'playwright',
  login: 'playwright',
  request: 'playwright',
  playwright: 'playwright',
};

export function reportOf(state: RunState, finished: EventOf<'run-finished'>): Report {
  const { started, plan, seeded } = state;
  const checks = latestOutcomes(state);
  const semantic = checks.filter(({ id }) => id.startsWith('semantic:'));
  const validation = state.verdict?.validation;
  const approval = state.approvals.findLast(({ tree }) => tree === state.verdict?.tree);
  const findingsOf = (some: Outcome[]): Finding[] => some.filter(failed).map((each) => findingOf(each, plan));
  const plugins = pluginPartsOf(state);
  const judged = validation?.semantic
    ? { passed: semantic.every(holds), findings: findingsOf(semantic), ...validation.semantic }
    : null;
  return {
    ...plugins.data,
    formatVersion: FORMAT_VERSION,
    specName: started.spec,
    specPath: plan.specPath,
    runDirectory: plan.runDirectory,
    workspacePath: plan.workspace,
    seedRepo: seeded?.repo ?? null,
    seedRef: seeded?.ref ?? null,
    seedCommitSha: seeded?.commit ?? null,
    attempts: attemptsSpent(state),
    maxAttempts: plan.maxAttempts,
    lastAllowedAttempt: lastAllowedAttempt(state),
    cycle: finished.cycle,
    attemptsThisCycle: attemptsSpent({ attempts: state.attempts.filter(({ turn }) => turn.cycle === finished.cycle) }),
    increments: plan.increments.map((each) => ({ file: each.file, title: each.title, done: isDone(state, each) })),
    commit: state.head ?? null,
    branch: deliveredBranch(state) ?? null,
    base: plan.branch?.base ?? null,
    approval: approval ? { by: approval.by, at: approval.at, tree: approval.tree } : null,
    passed: finished.ending.kind === 'passed',
    proof: validation?.proof ? proofReportOf(validation.proof) : null,
    comparison: plan.mode === 'run' ? checks.filter((check) => !isFinalCheck(check)).map(compare) : null,
    notChecked: [...(validation?.notChecked ?? []), ...state.guardPasses.flatMap((pass) => pass.notChecked)],
    coverage: validation?.coverage ?? null,
    testChange: validation?.testChange ?? null,
    ending: finished.ending,
    exitCode: EXIT_CODES[finished.ending.kind],
    blindIntegrity: auditOf(state),
    startedAt: started.at,
    finishedAt: finished.at,
    durationMs: state.activeMs,
    validation: {
      passed: checks.length > 0 && checks.every(holds),
      findings: findingsOf(checks),
      commandResults: validation?.commandResults ?? [],
      playwrightGate: validation?.playwrightGate ?? null,
    },
    semanticValidation: judged,
    evaluation: judged,
    plugins: plugins.summaries,
    checks,
    history: historyOf(state),
    replacedRecordings: state.validations.flatMap(({ attempt, validation: { semantic: graded } }) =>
      (graded?.assertions ?? []).flatMap(({ id, recording, replayFailure }) =>
        recording?.state === 'replaced'
          ? [{ id, attempt, file: recording.file, diff: recording.diff, replayFailure }]
          : [],
      ),
    ),
    usage: totalUsage(state.agentCalls.map(({ usage }) => usage)),
    warnings: [...new Set(state.warnings.map(({ message }) => message)), ...plugins.warnings],
  };
}

/** How far a run has got, as in "attempt 5 of 6". */
export function describeAttempt(report: Pick<Report, 'attempts' | 'lastAllowedAttempt'>): string {
  return `${report.attempts} of ${report.lastAllowedAttempt}`;
}

/** The report of a run that ended before it had a directory. Its paths are empty. */
export function unstartedReport(specPath: string, ending: Ending): Report {
  const key = {
    formatVersion: FORMAT_VERSION,
    at: new Date().toISOString(),
    spec: path.parse(specPath).name,
    trial: 1,
    increment: 1,
    cycle: 1,
    attempt: 0,
  } as const;
  const state = stateOf([{ ...key, ...EMPTY_PLAN, type: 'run-started', specPath, inProject: [] }]);
  return reportOf(state, { ...key, type: 'run-finished', ending });
}

function historyOf({ attempts, agentCalls, warnings }: RunState): AttemptReport[] {
  const inAttempts = agentCalls.filter(({ role, attempt }) => role !== 'planner' || attempt > 0);
  return [...new Set(inAttempts.map(({ attempt }) => attempt))].map((attempt) => {
    const { turn, checked, rolledBack } = attempts.find(({ number }) => number === attempt) ?? {};
    const calls = agentCalls.filter((call) => call.attempt === attempt);
    const generator = calls.findLast(({ role }) => role === 'generator');
    return {
      attempt,
      cycle: calls[0]!.cycle,
      increment: calls[0]!.increment,
      provider: generator?.provider ?? null,
      model: generator?.model ?? null,
      modelUsed: generator?.modelUsed ?? null,
      agent: turn?.summary ?? null,
      commit: turn?.commit ?? null,
      changed: turn?.changed ?? null,
      rolledBack: rolledBack !== undefined,
      failing: checked?.validation.outcomes.filter(failed).map(({ id }) => id) ?? null,
      usage: totalUsage(calls.map(({ usage }) => usage)),
      warnings: warnings.filter((warning) => warning.attempt === attempt).map(({ message }) => message),
    };
  });
}

function auditOf({ agentCalls }: RunState): Report['blindIntegrity'] {
  const turns = agentCalls.filter(({ role }) => role === 'generator');
  const audited = turns.filter(({ findings }) => findings !== null);
  const findings = audited.flatMap((turn) => turn.findings ?? []);
  const leftWorkspace = findings.some((finding) => finding.path !== undefined);
  const isComplete = turns.length > 0 && audited.length === turns.length;
  return { passed: leftWorkspace ? false : isComplete || null, findings, scannedLogs: audited.map(({ log }) => log) };
}

function findingOf({ id, message = '', ...evidence }: Outcome, plan: Plan): Finding {
  const { pluginTiers = {}, statements = {}, judgeCategory = 'semantic' } = plan;
  const [kind = '', assertion] = id.split(/:(.+)/);
  const isOfAssertion =
    kind === 'semantic' || (id in pluginTiers && checkId('semantic', assertion ?? '') in statements);
  return {
    id,
    category: pluginTiers[id] ?? { ...CATEGORIES, semantic: judgeCategory }[kind] ?? 'static',
    message,
    details: evidenceOf({ ...evidence, message: '' }),
    contractAssertion: isOfAssertion ? assertion : undefined,
  };
}
