export type { AgentEvent } from './agents/agent.js';
export type { HarnessEvent } from './loop/host.js';
export type { AttemptReport, Finding, Report } from './report/report.js';
export type { CellSummary, MatrixSummary } from './report/matrix-summary.js';
export type { Outcome } from './model/check.js';
export type { Usage } from './model/usage.js';
export type { HarnessOptions } from './vitest/options.js';
export { harness } from './vitest/plugin.js';
export { run, type RunError, type RunOptions, type RunResult } from './runner/api.js';
