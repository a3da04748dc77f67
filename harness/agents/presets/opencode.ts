import { opencodeParser } from './opencode-stream.js';
import { anyOf, AWS_LOGIN, GOOGLE_CLOUD_LOGIN, option, type Preset } from './preset.js';
import { overlay } from './settings-files.js';

/** A title saves a call to the model. Only the log says why a call is being retried. */
const HEADLESS = ['run', '--format', 'json', '--auto', '--title', 'harness', '--print-logs', '--log-level', 'ERROR'];
const USUAL_PROVIDERS = ['anthropic', 'openai', 'google', 'openrouter'];
/** The providers whose variables are not just `<NAME>_API_KEY`. */
const LOGINS: Record<string, string> = {
  google: 'GOOGLE_GENERATIVE_AI_API_KEY|GEMINI_API_KEY',
  'google-vertex': `${GOOGLE_CLOUD_LOGIN}|VERTEX_LOCATION`,
  'amazon-bedrock': AWS_LOGIN,
  azure: 'AZURE_(API_KEY|RESOURCE_NAME)',
};

export const opencode: Preset = {
  title: 'OpenCode',
  programs: ['opencode'],
  remedies: {
    install: 'Install it: npm install -g opencode-ai',
    login: 'Run "opencode auth login", or set the key of the model\'s provider, such as ANTHROPIC_API_KEY.',
  },
  // It gets the key of the provider that its model names, and not every key that the user has.
  login: ({ model }) =>
    anyOf(
      String.raw`OPENCODE_(API_KEY|CONFIG\w*|DISABLE_\w+)`,
      ...(model ? model.split('/', 1) : USUAL_PROVIDERS).map(
        (provider) => LOGINS[provider] ?? `${provider.toUpperCase().replace(/\W/g, '_')}_(API_KEY|BASE_URL)`,
      ),
    ),
  // It has no final event, and after what looks like its last step it may compact the conversation and continue.
  graceMs: 60_000,
  invocation: ({ model, resume, mcp }, { args, env }) => ({
    args: [...HEADLESS, ...option('--model', model), ...option('--session', resume?.id), ...args],
    env: mcp && { OPENCODE_CONFIG_CONTENT: overlay(env.OPENCODE_CONFIG_CONTENT, judgeConfig(mcp)) },
  }),
  parser: opencodeParser,
};

function judgeConfig({ name, url }: { name: string; url: string }): object {
  return {
    mcp: { [name]: { type: 'remote', url, oauth: false } },
    permission: { '*': 'deny', [`${name}_*`]: 'allow' },
  };
}
