import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import type { Turn } from '../../agents/agent.js';
import { CHECK_COMMAND } from '../../model/workspace-layout.js';
import { messageOf } from '../../system/abort.js';
import { MCP_NAME, serveTools } from '../../system/mcp-server.js';
import { remove } from '../../system/scratch.js';
import { shellWord } from '../../system/text.js';
import { checkDuringTurn, type CheckReply } from '../checks/during-turn.js';
import type { Run } from '../context.js';

const argumentsSchema = z.object({ ids: z.array(z.string()).default([]) });
const TOOL = {
  name: 'check',
  description: `Run the checks on the workspace as it is, and get the evidence of each failure. The same as ${CHECK_COMMAND}.`,
  inputSchema: {
    type: 'object' as const,
    properties: {
      ids: { type: 'array', items: { type: 'string' }, description: 'Only these checks. By default, all' },
    },
  },
};

/** Calls the tool. It uses `node:http`, since `fetch` gives up after five minutes. */
const CLIENT = `
const [url, ...ids] = process.argv.slice(1);
const headers = { "content-type": "application/json", accept: "application/json, text/event-stream" };
const fail = (error) => console.log("The harness cannot be reached (" + error.message + "). Use its MCP tool check, if you have it.");
process.exitCode = 1;
require("node:http").request(url, { method: "POST", headers }, (response) => {
  require("node:stream/consumers").json(response).then(({ result }) => {
    console.log(result.content[0].text);
    process.exitCode = result._meta.passed ? 0 : 1;
  }).catch(fail);
}).on("error", fail).end(JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "check", arguments: { ids } } }));
`;

/** Lets the agent run the checks while `use` lasts, by a command and by an MCP tool. `name` is the turn's. */
export async function withCheckTool<Result>(
  run: Run,
  name: string,
  use: (tool: Turn['checkTool']) => Promise<Result>,
): Promise<Result> {
  const { job, host, recorder, workspace } = run;
  if (job.spec.checkDuringTurn === false) return use(undefined);
  const turnEnded = new AbortController();
  let [calls, isRunning] = [0, false];
  const check = async (args: unknown, abandoned: AbortSignal): Promise<CheckReply> => {
    const signal = AbortSignal.any([host.signal, turnEnded.signal, abandoned]);
    signal.throwIfAborted();
    const logs = recorder.path('logs', `${name}-check-${++calls}`);
    // The logs of an earlier try at this turn would be added to.
    await remove(logs);
    return checkDuringTurn(run, argumentsSchema.parse(args ?? {}).ids, logs, signal);
  };
  const server = await serveTools([TOOL], async (_tool, args, abandoned) => {
    isRunning = true;
    const { passed, text } = await check(args, abandoned).catch((error: unknown) => ({
      passed: false,
      text: recorder.redactor.redact(`The checks could not run. ${messageOf(error)}`),
    }));
    isRunning = false;
    return { content: [{ type: 'text', text }], _meta: { passed } };
  });
  const command = path.join(workspace.folder, CHECK_COMMAND);
  const line = [process.execPath, '-e', CLIENT, '--', server.url].map(shellWord).join(' ');
  try {
    await writeFile(command, `#!/bin/sh\nexec ${line} "$@"\n`, { mode: 0o755 });
    return await use({ name: MCP_NAME, url: server.url, isRunning: () => isRunning });
  } finally {
    turnEnded.abort();
    await server.close();
  }
}
