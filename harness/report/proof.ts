import type { Proof, TestChange } from '../model/results.js';
import { clip, firstFew, indent, oneLine } from '../system/text.js';
import type { RunState } from '../store/state.js';

const MAX_DIFF_BYTES = 12_000;

export const UNPROVEN = 'none, so this is unproven: no check was found that fails without the change';

const BASES: Record<Proof['basis'], string> = {
  'contract-assertion': 'asserted by the contract',
  'paid-transaction': 'left its transaction on a real network',
  'fails-on-starting-tree': 'failed on the starting tree',
  'new-tests-fail-on-original-code': "failed with the agent's tests on the original code",
};

export interface ProofReport {
  proven: boolean;
  checks: Proof[];
  summary: string;
}

export function proofReportOf(checks: Proof[], statements: Record<string, string> = {}): ProofReport {
  const nameOf = ({ id }: Proof): string => (statements[id] ? `${id} “${oneLine(statements[id], 80)}”` : id);
  const namesOn = (basis: Proof['basis']): string[] => checks.filter((each) => each.basis === basis).map(nameOf);
  const bases = [...new Set(checks.map(({ basis }) => basis))];
  const summary = bases.map((basis) => `${firstFew(namesOn(basis), 5)} (${BASES[basis]})`).join('; ') || UNPROVEN;
  return { proven: checks.length > 0, checks, summary };
}

export function latestTestChange({ validations }: RunState): TestChange | undefined {
  return validations.findLast(({ validation }) => validation.testChange)?.validation.testChange;
}

export function describeTestChange({ files, reason, diff }: TestChange): string {
  return [
    `The agent has changed what the original tests check, so a person must approve that: ${firstFew(files, 10)}`,
    `The agent's reason:\n${indent(reason)}`,
    clip(diff, MAX_DIFF_BYTES),
  ].join('\n\n');
}
