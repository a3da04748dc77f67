export type { AgentEvent } from './agents/agent.js';
export type { HarnessEvent } from './loop/surroundings.js';
export type { AttemptReport, Finding, Report } from './report/report.js';
export type { CellSummary, MatrixSummary } from './report/matrix-summary.js';
export type { Outcome } from './spec/check.js';
export type { Usage } from './spec/usage.js';
export { harness, type HarnessOptions } from './vitest/plugin.js';
export { run, type RunError, type RunOptions, type RunResult } from './vitest/run.js';
