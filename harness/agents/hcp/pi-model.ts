import { nearest } from '../../spec/parse/fields.js';
import type { HcpRequest } from './target.js';

/** The APIs that Pi 1.10 has a client for. */
const APIS = [
  'openai-completions',
  'openai-responses',
  'openai-codex-responses',
  'azure-openai-responses',
  'anthropic-messages',
  'bedrock-runTurn-stream',
  'google-generative-ai',
  'google-interactions',
  'google-vertex',
  'mistral-conversations',
  'pi-messages',
];

/** Pi's flags for the model, and the `providers` of its models.json. */
export function piModel({ hcpFile, known, model: id, report }: HcpRequest): { flags: string[]; providers: object } {
  const { model } = hcpFile.hcp;
  const { provider, api, thinking_level: thinking } = model;
  const baseUrl = model.base_url_env ? known[model.base_url_env] : model.base_url;
  if (baseUrl && !isPlainUrl(baseUrl)) {
    const key = ['model', model.base_url_env ? 'base_url_env' : 'base_url'];
    const remedy = 'Write it like https://host/v1; a key goes in "api_key_env".';
    report(key, 'is not an HTTP address without a password', remedy);
  }
  if (api && !APIS.includes(api)) {
    const meant = nearest(api, APIS);
    const remedy = meant ? `Did you mean "${meant}"?` : `Use one of: ${APIS.join(', ')}.`;
    report(['model', 'api'], 'is unknown to Pi', remedy);
  }
  const { id: _id, id_env: _idEnv, thinking_level: _thinking, ...endpoint } = model;
  if (Object.keys(endpoint).length > 0) {
    if (!provider) report(['model', 'provider'], 'is missing', "Name one of Pi's, or make one up for your endpoint.");
    if (!id && !model.id_env) report(['model', 'id'], 'is missing', 'Add "id" or "id_env".');
  }
  const flags = Object.entries({ provider, model: id, thinking }).flatMap(([flag, value]) =>
    value ? [`--${flag}`, value] : [],
  );
  if (!provider || !id) return { flags, providers: {} };

  const traits = {
    contextWindow: model.context_window,
    maxTokens: model.max_tokens,
    compat: model.compat && camelCased(model.compat),
  };
  const apiKey = model.api_key_env && `$${model.api_key_env}`;
  // An entry in `models` would replace all that Pi knows of one of its own models.
  if (!baseUrl && !api) return { flags, providers: { [provider]: { apiKey, modelOverrides: { [id]: traits } } } };
  const reasoning = thinking !== undefined && thinking !== 'off';
  const thinkingLevelMap = thinking === 'xhigh' || thinking === 'max' ? { [thinking]: thinking } : undefined;
  const settings = {
    baseUrl,
    api: api ?? 'openai-completions',
    // Pi offers no model that lacks a key, even on an endpoint that needs none.
    apiKey: apiKey ?? (baseUrl && 'none'),
    models: [{ id, reasoning, thinkingLevelMap, ...traits }],
  };
  return { flags, providers: { [provider]: settings } };
}

function isPlainUrl(url: string): boolean {
  return /^https?:\/\//.test(url) && URL.canParse(url) && !new URL(url).password;
}

function camelCased(table: Record<string, unknown>): Record<string, unknown> {
  const camel = (key: string): string => key.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
  return Object.fromEntries(Object.entries(table).map(([key, value]) => [camel(key), value]));
}
