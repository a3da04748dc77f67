import { homedir } from 'node:os';
import path from 'node:path';
import { z } from 'zod';
import { foldersAbove } from '../../system/disk.js';
import type { Environment } from '../../system/environment.js';
import { bestEffort, readJson } from '../../system/errors.js';
import { shellWord } from '../../system/text.js';
import type { Turn } from '../agent.js';
import { claudeParser } from './claude-stream.js';
import { anyOf, AWS_LOGIN, CHECK_TIMEOUT_MS, GOOGLE_CLOUD_LOGIN, option, type Preset } from './preset.js';

const HEADLESS = ['-p', '--output-format', 'stream-json', '--verbose'];
const GOOGLE_LOGIN = String.raw`${GOOGLE_CLOUD_LOGIN}|CLOUD_ML_REGION|VERTEX_REGION_\w+`;
/** What each CLAUDE_CODE_USE_… needs. */
const CLOUD_LOGINS = {
  BEDROCK: AWS_LOGIN,
  MANTLE: AWS_LOGIN,
  ANTHROPIC_AWS: AWS_LOGIN,
  VERTEX: GOOGLE_LOGIN,
  ANTHROPIC_GOOGLE_CLOUD: GOOGLE_LOGIN,
  FOUNDRY: String.raw`AZURE_\w+|IDENTITY_(ENDPOINT|HEADER)|MSI_(ENDPOINT|SECRET)`,
};

/** Even under acceptEdits it asks before it writes such files as .npmrc and .husky/. This answers for the workspace. */
const ALLOW_WRITE = `
const { tool_input } = JSON.parse(fs.readFileSync(0, "utf8"));
const file = path.relative(process.argv[1], path.resolve(tool_input.file_path ?? tool_input.notebook_path));
if (!/^(\\.\\.|\\.git)(\\/|$)/.test(file))
  console.log(JSON.stringify({ hookSpecificOutput: { hookEventName: "PermissionRequest", decision: { behavior: "allow" } } }));`;

export const claude: Preset = {
  title: 'Claude Code',
  programs: ['claude'],
  remedies: {
    install: 'Install it: npm install -g @anthropic-ai/claude-code',
    login: 'Run "claude" and use /login, or set ANTHROPIC_API_KEY.',
  },
  login(turn, env) {
    const all = { ...env, ...variablesInSettings(turn, env) };
    return anyOf(
      String.raw`ANTHROPIC_\w+|CLAUDE_CONFIG_DIR|CLAUDE_CODE_(OAUTH_TOKEN|(USE|SKIP|CLIENT|DISABLE)_\w+)`,
      'DISABLE_(TELEMETRY|ERROR_REPORTING|AUTOUPDATER)',
      ...Object.entries(CLOUD_LOGINS).map(([cloud, login]) => Boolean(all[`CLAUDE_CODE_USE_${cloud}`]) && login),
    );
  },
  invocation: (turn, { args }) => ({
    args: [
      ...HEADLESS,
      ...(turn.mcp ? judgeArgs(turn.mcp) : builderArgs(turn)),
      ...option('--model', turn.model),
      ...option('--resume', turn.resume?.id),
      ...args,
    ],
  }),
  parser: claudeParser,
};

/** Only the user's own settings count: the agent can write the workspace's, and could ask for any cloud's keys. */
function variablesInSettings({ home }: Turn, env: Environment): Record<string, unknown> | undefined {
  if (home) return undefined;
  const file = path.join(env.CLAUDE_CONFIG_DIR ?? path.join(env.HOME ?? homedir(), '.claude'), 'settings.json');
  return bestEffort(() => readJson(file, z.object({ env: z.record(z.string(), z.unknown()) })))?.env;
}

/** Permission is given tool by tool, since the flag that skips it altogether is refused for root. */
function builderArgs(turn: Turn): string[] {
  const { workspace, checkTool } = turn;
  const command = [process.execPath, '-e', ALLOW_WRITE.replaceAll('\n', ''), workspace].map(shellWord).join(' ');
  const hooks = { PermissionRequest: [{ matcher: 'Write|Edit|NotebookEdit', hooks: [{ type: 'command', command }] }] };
  const tools = ['Bash', 'WebFetch', 'WebSearch', ...(checkTool ? [`mcp__${checkTool.name}`] : [])];
  return [
    ...option('--mcp-config', checkTool && serverConfig(checkTool, CHECK_TIMEOUT_MS)),
    ...option('--settings', JSON.stringify({ hooks, claudeMdExcludes: outerInstructions(turn) })),
    ...option('--permission-mode', 'acceptEdits'),
    ...option('--allowedTools', tools.join(',')),
  ];
}

/** It reads these in every folder above the workspace, and so would read the user's project's. Their own ~/.claude stays. */
function outerInstructions({ workspace, env, home }: Turn): string[] {
  return foldersAbove(workspace).flatMap((folder) => {
    const isOwn = !home && folder === (env.HOME ?? homedir());
    const names = [
      'CLAUDE.md',
      'CLAUDE.local.md',
      'AGENTS.md',
      ...(isOwn ? [] : ['.claude/CLAUDE.md', '.claude/rules/**']),
    ];
    // The entries are globs, in which a backslash does not escape.
    return names.map((name) => path.join(folder.replace(/[\\*?[\]{}()!+@|]/g, '?'), name));
  });
}

function judgeArgs(mcp: NonNullable<Turn['mcp']>): string[] {
  return [
    '--tools',
    '',
    '--strict-mcp-config',
    '--mcp-config',
    serverConfig(mcp),
    '--allowedTools',
    `mcp__${mcp.name}`,
  ];
}

function serverConfig({ name, url }: NonNullable<Turn['mcp']>, timeout?: number): string {
  // Otherwise the model has to search for a tool before it can call it.
  return JSON.stringify({ mcpServers: { [name]: { type: 'http', url, timeout, alwaysLoad: true } } });
}
