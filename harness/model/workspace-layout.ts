/** The harness's own files in a workspace. They are never checked, committed or delivered. */
export const CONTEXT_FOLDER = '.harness-context';
export const SKILLS_FOLDER = '.harness-skills';
export const BLOCKED_FILE = 'HARNESS_BLOCKED.md';
/** Where the agent says why the task needs a change to the original tests. */
export const TEST_CHANGES_FILE = 'HARNESS_TEST_CHANGES.md';
/** Where it says which assertions the judge got wrong. */
export const DISPUTES_FILE = 'HARNESS_DISPUTES.md';
export const HARNESS_PATHS = [CONTEXT_FOLDER, SKILLS_FOLDER, BLOCKED_FILE, TEST_CHANGES_FILE, DISPUTES_FILE];

export const VENDORED_PRD = `${CONTEXT_FOLDER}/prd.md`;
export const VENDORED_CONTRACT = `${CONTEXT_FOLDER}/acceptance-contract.json`;
export const VENDORED_FAILURES = `${CONTEXT_FOLDER}/failures.md`;
export const VENDORED_EVIDENCE = `${CONTEXT_FOLDER}/evidence`;
export const CHECK_COMMAND = `${CONTEXT_FOLDER}/check`;

/** Where the agent is told to write its decisions. */
export const NOTES_FILE = 'GENERATION_NOTES.md';

/** The notes are delivered only where the spec asks for them by name. */
export function requiresNotes(checkIds: string[]): boolean {
  return checkIds.includes(`required-file:${NOTES_FILE}`);
}

/** In a project that keeps its own spec. */
export const RECIPE_FOLDER = '.harness';
export const JOURNEYS_FOLDER = `${RECIPE_FOLDER}/journeys`;

/** Beside the specs' folder, or in the recipe's. */
export const RUNS_FOLDER = 'runs';
export const SKILL_CACHE_FOLDER = '.skill-cache';
