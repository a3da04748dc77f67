import { evidenceOf, failed, holds, type Outcome } from '../spec/check.js';
import type { CommandResult, PlaywrightGate } from '../spec/results.js';
import { EXIT_CODES, FORMAT_VERSION, type Ending, type EventOf } from './events.js';
import { attemptsSpent, latestOutcomes, type RunState } from './state.js';

export interface Finding {
  id: string;
  category: 'files' | 'static' | 'secret' | 'commands' | 'playwright' | 'agent';
  message: string;
  details: string;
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
  blindIntegrity: { passed: boolean | null; findings: unknown[]; scannedLogs: string[] };
  startedAt: string;
  finishedAt: string;
  durationMs: number;
  validation: {
    passed: boolean;
    findings: Finding[];
    commandResults: CommandResult[];
    playwrightGate: PlaywrightGate | null;
  };
  semanticValidation: null;
  /** Every check, with the last attempt's outcome. */
  checks: Outcome[];
  history: { attempt: number; commit: string; agent: string; failing: string[] | null }[];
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
};

export function reportOf(state: RunState, finished: EventOf<'run-finished'>): Report {
  const { started, seeded } = state;
  const checks = latestOutcomes(state);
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
    blindIntegrity: { passed: null, findings: [], scannedLogs: [] },
    startedAt: started.at,
    finishedAt: finished.at,
    durationMs: Date.parse(finished.at) - Date.parse(started.at),
    validation: {
      passed: checks.every(holds),
      findings: checks.filter(failed).map(findingOf),
      commandResults: validation?.commandResults ?? [],
      playwrightGate: validation?.playwrightGate ?? null,
    },
    semanticValidation: null,
    checks,
    history: state.attempts.flatMap(({ number, turn, checked }) => {
      const failing = checked?.validation.outcomes.filter(failed).map(({ id }) => id) ?? null;
      return turn ? [{ attempt: number, commit: turn.commit, agent: turn.summary, failing }] : [];
    }),
    warnings: state.warnings,
  };
}

function findingOf({ id, message = '', ...evidence }: Outcome): Finding {
  return {
    id,
    category: CATEGORIES[id.split(':')[0]!] ?? 'static',
    message,
    details: evidenceOf({ ...evidence, message: '' }),
  };
}
