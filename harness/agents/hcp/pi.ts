import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { Environment } from '../../system/environment.js';
import { unlessMissing } from '../../system/errors.js';
import { shellWord } from '../../system/text.js';
import { jsonFile, textFile } from './files.js';
import { HOOK_FAILURES_FILE, HOOKS_FILE, MODEL_ERROR_FILE } from './pi-extension.js';
import { piModel } from './pi-model.js';
import { piToolFlags } from './pi-tools.js';
import type { Settings, HcpRequest } from './target.js';

const LAUNCHER = 'start-pi';
/** The adapter's setting for the program that it starts. */
const PI_COMMAND = 'PI_ACP_PI_COMMAND';

export function isPi(argv: string[]): boolean {
  return argv.some((arg) => /(^|\/)pi-acp(@[^/]+|\/dist\/index\.js)?$/.test(arg));
}

/** Pi itself, which the adapter starts. */
export function piProgram(adapter: string, env: Environment): string {
  const beside = path.join(path.dirname(adapter), 'pi');
  return env[PI_COMMAND] ?? (path.isAbsolute(beside) && existsSync(beside) ? beside : 'pi');
}

export function piSettings(request: HcpRequest, program: string): Settings {
  const { hcpFile, agentFolder, sessionsFolder, resumes } = request;
  const { run, skills, session } = hcpFile.hcp;
  const model = piModel(request);
  const mcp = piMcp(request);
  const switches = {
    // A .pi folder in the workspace, which the agent can write, would override these settings.
    '--no-approve': true,
    '--verbose': run.verbose,
    '--no-skills': !skills.enabled,
    '--no-session': session.mode === 'in_memory',
    '--continue': session.mode === 'continue_recent' && !resumes,
  };
  const flags = Object.entries(switches).flatMap(([flag, isOn]) => (isOn ? [flag] : []));
  const words = [program, ...model.flags, ...piToolFlags(request), ...flags];
  const settings = { quietStartup: !run.verbose, sessionDir: sessionsFolder, enableAnalytics: false };
  return {
    env: { ...mcp.env, PI_CODING_AGENT_DIR: agentFolder, [PI_COMMAND]: path.join(agentFolder, LAUNCHER) },
    mcpServers: [],
    files: new Map([
      // The adapter passes no arguments on to Pi.
      [LAUNCHER, textFile(`#!/bin/sh\nexec ${words.map(shellWord).join(' ')} "$@"\n`)],
      ['settings.json', jsonFile(settings)],
      ['models.json', jsonFile({ providers: model.providers })],
      ['mcp.json', jsonFile({ mcpServers: mcp.servers })],
      [HOOKS_FILE, jsonFile(request.hooks)],
      ['extensions/harness.js', textFile(readFileSync(new URL('pi-extension.js', import.meta.url), 'utf8'))],
      ...hcpFile.instructions,
      ...hcpFile.skills,
    ]),
  };
}

/** What the extension noted during the turn. */
export function piErrors(agentFolder: string): { modelError: string | undefined; hookFailures: string[] } {
  const read = (name: string): string => unlessMissing(() => readFileSync(path.join(agentFolder, name), 'utf8')) ?? '';
  const hookFailures = [...new Set(read(HOOK_FAILURES_FILE).split('\n').filter(Boolean))];
  return { modelError: read(MODEL_ERROR_FILE) || undefined, hookFailures };
}

/** Any value of a server's env or headers may be a secret, so each is passed in a variable. */
function piMcp({ hcpFile, mcpServers }: HcpRequest): { servers: object; env: Environment } {
  const env: Environment = {};
  const variableFor = (value: string): string => {
    const name = `HCP_MCP_VALUE_${Object.keys(env).length + 1}`;
    env[name] = value;
    return value && `\${${name}}`;
  };
  const byVariable = (values: Record<string, string>): Record<string, string> =>
    Object.fromEntries(Object.entries(values).map(([key, value]) => [key, variableFor(value)]));
  const entries = mcpServers.map(({ name, command, args, cwd, url, ...server }) => {
    const reach = url
      ? { url, headers: byVariable(server.headers) }
      : { command, args, cwd: cwd && hcpFile.inputs.resolve(cwd), env: byVariable(server.env) };
    return [name, { ...reach, exposure: 'direct' }] as const;
  });
  return { servers: Object.fromEntries(entries), env };
}
