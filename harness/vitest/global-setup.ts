import type { TestProject } from 'vitest/node';
import { ANSWER_KEY } from '../suite/protocol.js';
import type { Session } from './session.js';
import { serveAnswers } from '../suite/socket.js';

export const SUITES_PLUGIN = 'vitest-harness:suites';

/** Opens the socket on which a suite's request seeds, generates and repairs. Until one comes, nothing starts. */
export default async function setup(project: TestProject): Promise<() => Promise<void>> {
  const session = project.vite.config.plugins.find(({ name }) => name === SUITES_PLUGIN)?.api as Session;
  // Were this to throw, no test would report it. With no socket, `harness:run` fails and says so.
  const server = await serveAnswers((question, onOutcomes) =>
    session.answer(question, project.vitest, onOutcomes),
  ).catch(() => undefined);
  project.provide(ANSWER_KEY, server?.path ?? '');
  return async () => {
    await session.close();
    server?.close();
  };
}
