export type { Finding, Report } from './report/report.js';
export type { Outcome } from './spec/check.js';
export { harness, type HarnessOptions } from './vitest/plugin.js';
