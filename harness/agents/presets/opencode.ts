import type { Turn } from '../agent.js';
import { opencodeParser } from './opencode-stream.js';
import { anyOf, AWS_LOGIN, CHECK_TIMEOUT_MS, GOOGLE_CLOUD_LOGIN, option, type Preset } from './preset.js';
import { overlay } from './settings-files.js';

/** A title saves a call to the model. Only the log says why a call is being retried. */
const HEADLESS = ['run', '--format', 'json', '--auto', '--title', 'harness', '--print-logs'];
const VERSION_1 = ['--log-level', 'ERROR'];
/** Its background service would outlive the turn, and has another environment. */
const VERSION_2 = ['--log-level', 'error', '--standalone'];
const USUAL_PROVIDERS = ['anthropic', 'openai', 'google', 'openrouter'];
/** The providers whose variables are not just `<NAME>_API_KEY`. */
const LOGINS: Record<string, string> = {
  google: 'GOOGLE_(GENERATIVE_AI_)?API_KEY|GEMINI_API_KEY',
  'google-vertex': `${GOOGLE_CLOUD_LOGIN}|(GOOGLE_)?VERTEX_(PROJECT|LOCATION)`,
  'amazon-bedrock': AWS_LOGIN,
  azure: 'AZURE_(COGNITIVE_SERVICES_)?(API_KEY|RESOURCE_NAME)',
  alibaba: 'DASHSCOPE_API_KEY',
  cloudflare: 'CLOUDFLARE_(API_(KEY|TOKEN)|(ACCOUNT|GATEWAY)_ID)',
  databricks: 'DATABRICKS_(HOST|TOKEN)',
  digitalocean: 'DIGITALOCEAN_ACCESS_TOKEN',
  'github-copilot': 'GITHUB_TOKEN',
  gitlab: 'GITLAB_TOKEN',
  huggingface: 'HF_TOKEN',
  moonshotai: 'MOONSHOT_API_KEY',
  togetherai: 'TOGETHER_API_KEY',
  vercel: 'AI_GATEWAY_API_KEY',
  zai: 'ZHIPU_API_KEY',
  zhipuai: 'ZHIPU_API_KEY',
};

/** A variant, such as `fireworks-ai` or `zai-coding-plan`, may use the variables of any start of its name. */
function loginOf(provider: string): string {
  const words = provider.split(/\W/);
  const names = words.map((_, index) => words.slice(0, index + 1).join('-')).toReversed();
  const known = names.find((name) => Object.hasOwn(LOGINS, name));
  const usual = names.map((name) => `${name.toUpperCase().replaceAll('-', '_')}_(API_KEY|BASE_URL)`);
  return (known ? [LOGINS[known], usual[0]] : usual).join('|');
}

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
      ...(model ? model.split('/', 1) : USUAL_PROVIDERS).map(loginOf),
    ),
  // It has no final event, and after what looks like its last step it may compact the conversation and continue.
  graceMs: 60_000,
  invocation({ model, resume, mcp, checkTool }, { args, env, version }) {
    const isVersion2 = /^opencode v[2-9]/.test(version());
    // It would offer a server's tools only to a script, which a judge may not run.
    const own = isVersion2 ? { codemode: false } : {};
    const config = mcp
      ? { ...serverConfig(mcp, own), permission: { '*': 'deny', [`${mcp.name}_*`]: 'allow' } }
      : checkTool && serverConfig(checkTool, { ...own, timeout: CHECK_TIMEOUT_MS });
    const flags = [...HEADLESS, ...(isVersion2 ? VERSION_2 : VERSION_1)];
    return {
      args: [...flags, ...option('--model', model), ...option('--session', resume?.id), ...args],
      env: {
        ...(isVersion2 && { OPENCODE_LOG_LEVEL: 'WARN' }),
        ...(config && { OPENCODE_CONFIG_CONTENT: overlay(env.OPENCODE_CONFIG_CONTENT, config) }),
      },
    };
  },
  parser: opencodeParser,
};

function serverConfig({ name, url }: NonNullable<Turn['mcp']>, settings: object): object {
  return { mcp: { [name]: { type: 'remote', url, oauth: false, ...settings } } };
}
