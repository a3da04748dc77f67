import { existsSync, rmSync } from 'node:fs';
import path from 'node:path';
import type { HcpAgentConfig } from '../../spec/schemas/agent.js';
import { commandLine, MODEL_LOGIN, requireInstalled, type AcpLaunch } from '../acp/launch.js';
import { runAcpTurn } from '../acp/turn.js';
import type { Agent, AgentSession, AgentSettings, Turn } from '../agent.js';
import { isolated, minimalEnvironment } from '../containment.js';
import { redactFiles, textFile, writeTree } from './files.js';
import { piErrors } from './pi.js';
import { loadRuntime, type Runtime } from './runtime.js';
import { copyOfSession } from './session.js';

const INSTALL_PI = 'On Node 22.19 or later, run: npm install -g @earendil-works/pi-coding-agent pi-acp';
const STAGED_MARK = 'hcp-staged';
const NO_NAME = /^$/;

/** Prepares the runtime that an HCP file describes, and runs it over ACP. */
export function loadHcpAgent(config: HcpAgentConfig, settings: AgentSettings): Agent {
  const runtimeOf = loadRuntime(config, settings);

  function launchOf(turn: Turn, runtime: Runtime): AcpLaunch {
    turn.redactor.add(runtime.secrets);
    const { program, model, mcpServers, hcpFile } = runtime;
    // A file that names its model's key needs no other.
    const login = hcpFile.hcp.model.api_key_env ? NO_NAME : MODEL_LOGIN;
    return {
      ...commandLine(program, config.args ?? [], { root: settings.root, workspace: turn.workspace, model }),
      env: isolated({ ...minimalEnvironment(turn, login), ...runtime.env }, turn),
      timeoutMs: config.timeoutMs,
      idleMs: settings.idleMs,
      permissions: config.permissions,
      mcpServers,
      hiddenError: () => piErrors(runtime.agentFolder).modelError,
    };
  }

  return {
    async probe(env) {
      const runtime = runtimeOf({ env, stateFolder: '' });
      const { program, pi } = runtime;
      for (const needed of pi ? [program, pi] : [program]) {
        await requireInstalled(needed, { ...env, ...runtime.env }, pi && INSTALL_PI);
      }
    },

    async plan(turn) {
      const runtime = runtimeOf(turn);
      const { argv, env } = launchOf(turn, runtime);
      const files = [
        ...[...runtime.files.keys()].map((file) => path.join(runtime.agentFolder, file)),
        ...(isStaged(turn) ? [] : [...runtime.hcpFile.staged.keys()]).map((file) => path.join(turn.workspace, file)),
      ];
      return { argv, cwd: turn.workspace, variables: Object.keys(env), files };
    },

    async work(turn) {
      const runtime = runtimeOf(turn);
      const { agentFolder, hcpFile } = runtime;
      const launch = launchOf(turn, runtime);
      const warn = (message: string): void => turn.onEvent({ type: 'warning', message });
      rmSync(agentFolder, { recursive: true, force: true });
      writeTree(agentFolder, runtime.files);
      if (!isStaged(turn)) {
        writeTree(turn.workspace, hcpFile.staged);
        const { agent_dir: named } = hcpFile.hcp.run;
        if (named && hcpFile.inputs.exists(named))
          warn(`What ${named} holds is not used: the agent's folder is ${agentFolder}.`);
      }
      const sandbox = turn.sandbox && { ...turn.sandbox, hidden: [...turn.sandbox.hidden, ...hcpFile.hidden] };
      try {
        const result = await runAcpTurn({ ...turn, sandbox, resume: sessionToResume(turn, runtime) }, launch);
        // Only now: the workspace of an aborted turn may be reset.
        writeTree(turn.stateFolder, new Map([[STAGED_MARK, textFile('')]]));
        return hcpFile.hcp.session.mode === 'in_memory' ? { ...result, session: undefined } : result;
      } finally {
        // Pi's session and logs keep whatever a tool printed.
        for (const folder of [agentFolder, runtime.sessionsFolder]) redactFiles(folder, turn.redactor);
        piErrors(agentFolder).hookFailures.forEach(warn);
      }
    },
  };
}

/** Entries are copied once, so that a repair keeps the agent's changes to them. */
function isStaged({ stateFolder }: Turn): boolean {
  return existsSync(path.join(stateFolder, STAGED_MARK));
}

function sessionToResume(turn: Turn, { hcpFile, sessionsFolder }: Runtime): AgentSession | undefined {
  if (turn.resume || !hcpFile.savedSession) return turn.resume;
  const { id, files } = copyOfSession(hcpFile.savedSession, turn.workspace);
  rmSync(sessionsFolder, { recursive: true, force: true });
  writeTree(sessionsFolder, files);
  return { id };
}
