import fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { REPO } from './project.js';

export const REAL_AGENTS = ['claude', 'codex', 'gemini', 'opencode', 'opencode2'] as const;
export type RealAgent = (typeof REAL_AGENTS)[number];

export const DUMMY_KEY = 'dummy-key-for-the-scripted-model';
const AGENTS_FOLDER = path.resolve(REPO, process.env.HARNESS_AGENTS_DIR || '.agents');

/** A program that scripts/install-agents.js installed. Tests never run one from PATH. */
export function agentPath(agent: string, program = agent) {
  const file = path.join(AGENTS_FOLDER, agent, 'node_modules/.bin', program);
  if (!fs.existsSync(file)) throw new Error(`${file} is missing. Run: node scripts/install-agents.js ${agent}`);
  return file;
}

/** Gemini takes these settings only from a file, and a system file only if root owns it. */
function geminiHome() {
  const home = fs.realpathSync(fs.mkdtempSync(path.join(tmpdir(), 'vh-gemini-')));
  onTestFinished(() => fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
  fs.cpSync(
    path.join(import.meta.dirname, 'model-server/gemini-settings.json'),
    path.join(home, '.gemini/settings.json'),
  );
  return home;
}

const SETTINGS = {
  claude: (url: string) => ({
    model: 'claude-sonnet-4-5',
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: DUMMY_KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_AUTOUPDATER: '1',
    },
  }),
  codex: (url: string) => ({
    model: 'scripted-model',
    env: { SCRIPTED_API_KEY: DUMMY_KEY },
    args: [
      'model_provider="scripted"',
      `model_providers.scripted={name="scripted",base_url="${url}/v1",wire_api="responses",env_key="SCRIPTED_API_KEY"}`,
      'analytics.enabled=false',
      'check_for_update_on_startup=false',
      'features.plugins=false',
    ].flatMap((setting) => ['-c', setting]),
  }),
  gemini: (url: string) => ({
    model: 'gemini-2.5-pro',
    env: {
      GOOGLE_GEMINI_BASE_URL: url,
      GEMINI_API_KEY: DUMMY_KEY,
      GEMINI_CLI_TRUST_WORKSPACE: 'true',
      GEMINI_CLI_HOME: geminiHome(),
    },
  }),
  opencode: (url: string) => ({
    model: 'scripted/first',
    env: {
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        model: 'scripted/first',
        provider: {
          scripted: {
            npm: '@ai-sdk/openai-compatible',
            options: { baseURL: `${url}/v1`, apiKey: DUMMY_KEY },
            models: { first: {}, second: {} },
          },
        },
      }),
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
      OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
      // It asks npm for a plugin at each start. The model server answers 404, which is harmless.
      npm_config_registry: url,
    },
  }),
};

/** A spec's `generator` block: the real CLI, with no telemetry or update check, on the model server at `url`. */
export function realAgent(agent: RealAgent, url: string) {
  const provider = agent === 'opencode2' ? 'opencode' : agent;
  return { provider, command: agentPath(agent, provider), args: [] as string[], ...SETTINGS[provider](url) };
}
