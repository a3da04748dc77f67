import path from 'node:path';
import { evidenceOf, failed, holds, type Outcome } from '../spec/check.js';
import type { CommandResult, PlaywrightGate, SemanticResult } from '../spec/results.js';
import { totalUsage, type Usage } from '../spec/usage.js';
import { chainReportOf, unsweptWarnings, type ChainReport } from './chain.js';
import { EXIT_CODES, FORMAT_VERSION, type AuditFinding, type Ending, type EventOf } from './events.js';
import { attemptsSpent, latestOutcomes, stateOf, usageOfTurns, type RunState } from './state.js';

export interface Finding {
  id: string;
  category: 'files' | 'static' | 'secret' | 'commands' | 'playwright' | 'semantic' | 'chain';
  message: string;
  details: string;
  contractAssertion?: string;
}

/** An attempt that was aborted has what it used, and null for what it never reached. */
export interface AttemptReport {
  attempt: number;
  provider: string | null;
  model: string | null;
  /** How the agent's turn ended. */
  agent: string | null;
  commit: string | null;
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
  cycle: number;
  attemptsThisCycle: number;
  passed: boolean;
  ending: Ending;
  exitCode: number;
  /** `passed` is null where the agent's tool calls were not audited. */
  blindIntegrity: { passed: boolean | null; findings: AuditFinding[]; scannedLogs: string[] };
  startedAt: string;
  finishedAt: string;
  durationMs: number;
  validation: {
    passed: boolean;
    findings: Finding[];
    commandResults: CommandResult[];
    playwrightGate: PlaywrightGate | null;
  };
  semanticValidation: (SemanticResult & { passed: boolean; findings: Finding[] }) | null;
  chainValidation: ChainReport | null;
  /** Every check, with the last attempt's outcome. */
  checks: Outcome[];
  history: AttemptReport[];
  /** From every attempt, not only the last. */
  replacedRecordings: { id: string; attempt: number; file: string; diff?: string }[];
  usage: Usage;
  warnings: string[];
}

const CATEGORIES: Record<string, Finding['category']> = {
  'required-file': 'files',
  'forbidden-file': 'files',
  'secret-file': 'secret',
  'secret-pattern': 'secret',
  command: 'commands',
  test: 'commands',
  harness: 'commands',
  playwright: 'playwright',
  semantic: 'semantic',
  chain: 'chain',
  'chain-deploy': 'chain',
};

export function reportOf(state: RunState, finished: EventOf<'run-finished'>): Report {
  const { started, seeded } = state;
  const checks = latestOutcomes(state);
  const semantic = checks.filter(({ id }) => id.startsWith('semantic:'));
  const validation = state.attempts.at(-1)?.checked?.validation;
  return {
    formatVersion: FORMAT_VERSION,
    specName: started.spec,
    specPath: started.specPath,
    runDirectory: started.runDirectory,
    workspacePath: started.workspace,
    seedRepo: seeded?.repo ?? null,
    seedRef: seeded?.ref ?? null,
    seedCommitSha: seeded?.commit ?? null,
    attempts: attemptsSpent(state),
    maxAttempts: started.maxAttempts,
    cycle: finished.cycle,
    attemptsThisCycle: attemptsSpent(state),
    passed: finished.ending.kind === 'passed',
    ending: finished.ending,
    exitCode: EXIT_CODES[finished.ending.kind],
    blindIntegrity: auditOf(state),
    startedAt: started.at,
    finishedAt: finished.at,
    durationMs: Date.parse(finished.at) - Date.parse(started.at),
    validation: {
      passed: checks.length > 0 && checks.every(holds),
      findings: checks.filter(failed).map(findingOf),
      commandResults: validation?.commandResults ?? [],
      playwrightGate: validation?.playwrightGate ?? null,
    },
    semanticValidation: validation?.semantic
      ? { passed: semantic.every(holds), findings: semantic.filter(failed).map(findingOf), ...validation.semantic }
      : null,
    chainValidation: chainReportOf(state),
    checks,
    history: historyOf(state),
    replacedRecordings: state.attempts.flatMap(({ number, checked }) =>
      (checked?.validation.semantic?.assertions ?? []).flatMap(({ id, recording }) =>
        recording?.state === 'replaced' ? [{ id, attempt: number, file: recording.file, diff: recording.diff }] : [],
      ),
    ),
    usage: totalUsage(usageOfTurns(state)),
    warnings: [...new Set(state.warnings.map(({ message }) => message)), ...unsweptWarnings(state)],
  };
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
  const state = stateOf([
    {
      ...key,
      type: 'run-started',
      mode: 'run',
      specPath,
      runDirectory: '',
      workspace: '',
      maxAttempts: 0,
      checkIds: [],
    },
  ]);
  return reportOf(state, { ...key, type: 'run-finished', ending });
}

function historyOf({ attempts, agentCalls, warnings }: RunState): AttemptReport[] {
  return [...new Set(agentCalls.map(({ attempt }) => attempt))].map((attempt) => {
    const { turn, checked } = attempts.find(({ number }) => number === attempt) ?? {};
    const calls = agentCalls.filter((call) => call.attempt === attempt);
    const generator = calls.findLast(({ role }) => role === 'generator');
    return {
      attempt,
      provider: generator?.provider ?? null,
      model: generator?.model ?? null,
      agent: turn?.summary ?? null,
      commit: turn?.commit ?? null,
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
  const reachedOut = findings.some((finding) => finding.path !== undefined);
  const isComplete = turns.length > 0 && audited.length === turns.length;
  return { passed: reachedOut ? false : isComplete || null, findings, scannedLogs: audited.map(({ log }) => log) };
}

function findingOf({ id, message = '', ...evidence }: Outcome): Finding {
  return {
    id,
    category: CATEGORIES[id.split(':')[0]!] ?? 'static',
    message,
    details: evidenceOf({ ...evidence, message: '' }),
    contractAssertion: /^(?:semantic|chain):(.+)/.exec(id)?.[1],
  };
}
