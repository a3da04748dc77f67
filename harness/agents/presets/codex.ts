import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Turn } from '../agent.js';
import { codexParser } from './codex-stream.js';
import { anyOf, CHECK_TIMEOUT_MS, option, type Preset } from './preset.js';

const HEADLESS = ['exec', '--json', '--skip-git-repo-check'];
const PACKAGE_CACHES = ['.npm', '.yarn', '.cache', '.local/share/pnpm', 'Library/Caches', 'Library/pnpm'];
const FEATURES_WITH_TOOLS = ['shell_tool', 'view_image', 'multi_agent', 'goals', 'apps', 'plugins', 'image_generation'];

export const codex: Preset = {
  title: 'Codex',
  programs: ['codex'],
  remedies: {
    install: 'Install it: npm install -g @openai/codex',
    login: 'Run "codex login", or set CODEX_API_KEY.',
  },
  login: () => anyOf(String.raw`OPENAI_\w+|AZURE_OPENAI_\w+|CODEX_(API_KEY|ACCESS_TOKEN|HOME|CA_CERTIFICATE)`),
  promptLimit: { most: 1_048_576, unit: 'characters' },
  invocation(turn, { args }) {
    const settings = ['approval_policy="never"', ...(turn.mcp ? judgeSettings(turn.mcp) : builderSettings(turn))];
    if (turn.checkTool) settings.push(serverSetting(turn.checkTool, `tool_timeout_sec=${CHECK_TIMEOUT_MS / 1000}`));
    return {
      args: [
        ...HEADLESS,
        ...settings.flatMap((setting) => ['-c', setting]),
        ...option('--model', turn.model),
        // `resume` takes only some of the flags of `exec`, so they all come before it.
        ...args,
        ...option('resume', turn.resume?.id),
        '-',
      ],
    };
  },
  parser: codexParser,
};

function builderSettings({ sandbox, home, env }: Turn): string[] {
  // Codex's own sandbox cannot start inside the harness's, which confines the same writes.
  if (sandbox) return ['sandbox_mode="danger-full-access"'];
  // An app's packages cannot be installed without the network and the package manager's cache.
  const caches = PACKAGE_CACHES.flatMap((cache) => (env.HOME ? path.join(env.HOME, cache) : [])).filter(existsSync);
  return [
    'sandbox_mode="workspace-write"',
    'sandbox_workspace_write.network_access=true',
    `sandbox_workspace_write.writable_roots=${JSON.stringify(home ? [home] : caches)}`,
  ];
}

function judgeSettings(mcp: NonNullable<Turn['mcp']>): string[] {
  return [
    'sandbox_mode="read-only"',
    'web_search="disabled"',
    ...FEATURES_WITH_TOOLS.map((feature) => `features.${feature}=false`),
    serverSetting(mcp, 'required=true'),
  ];
}

/** Without the approval, each call is cancelled and Codex still exits 0. */
function serverSetting({ name, url }: NonNullable<Turn['mcp']>, own: string): string {
  return `mcp_servers.${name}={url=${JSON.stringify(url)},${own},default_tools_approval_mode="approve"}`;
}
