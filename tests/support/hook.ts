import { expect } from 'vitest';
import { REPO, type Project } from './project.js';

/** Calls the hook as an agent does, from a folder of the project. */
export function startStop(project: Project, agent: string, input: object = { session_id: 'one' }, env = {}) {
  const line = 'cd seed && exec node "$0" hook --agent "$1" specs/x.yaml <<END\n$2\nEND';
  return project.start(['sh', '-c', line, `${REPO}/dist/harness/cli/main.js`, agent, JSON.stringify(input)], env);
}

export async function stop(...args: Parameters<typeof startStop>) {
  const { code, stdout, output } = await startStop(...args).done;
  expect(code, output).toBe(0);
  return JSON.parse(stdout);
}
