import { z } from 'zod';
import { BUILT_IN, keysOf } from '../plugins/index.js';
import { OTHER_FORMS, SECTIONS } from '../spec/parse/fields.js';
import { commandsSchema } from '../spec/schemas/commands.js';
import { contractSchema } from '../spec/schemas/contract.js';
import { skillsIndexSchema } from '../spec/schemas/skills-index.js';
import { smokeSchema } from '../spec/schemas/smoke.js';
import { specSchema } from '../spec/schemas/spec.js';
import { staticSchema } from '../spec/schemas/static.js';

export type JsonSchema = z.core.JSONSchema.BaseSchema;

const FORMATS = {
  spec: ['Spec', specSchema('.', keysOf(BUILT_IN, 'keys'))],
  static: ['Static validator', staticSchema],
  commands: ['Commands validator', commandsSchema],
  smoke: ['Smoke file', smokeSchema],
  contract: ['Contract', contractSchema(keysOf(BUILT_IN, 'assertionKeys'))],
  'skills-index': ['Skills index', skillsIndexSchema],
} as const;

/** The JSON Schema of each file that a user writes, by its name in `schemas/`. */
export function jsonSchemas(): [string, JsonSchema][] {
  return Object.entries(FORMATS).map(([name, [title, schema]]) => {
    const json = z.toJSONSchema(schema, { target: 'draft-7', io: 'input', unrepresentable: 'any', override });
    return [name, JSON.parse(JSON.stringify({ title, ...json }), withNullAsType) as JsonSchema];
  });
}

/** Editors explain a mistake better against one schema than against "this or null". */
function withNullAsType(_: string, value: JsonSchema | null): unknown {
  if (!value?.anyOf) return value;
  const { anyOf, ...rest } = value;
  const json = { ...anyOf[0], ...rest };
  allow(json, ['null']);
  return json;
}

/** Adds what the fields do by preprocessing, which zod cannot see. */
function override({ zodSchema, jsonSchema: json }: { zodSchema: z.core.$ZodTypes; jsonSchema: JsonSchema }): void {
  const { def } = zodSchema._zod;
  if (def.type === 'default' && typeof def.defaultValue !== 'object') json.default = def.defaultValue;
  if (typeof json.default === 'object') delete json.default;
  if (json.maximum === Number.MAX_SAFE_INTEGER) delete json.maximum;
  allow(json, OTHER_FORMS.get(zodSchema)?.types ?? []);
  const section = SECTIONS.get(zodSchema);
  if (!section || def.type !== 'object') return;
  const keys = Object.entries(def.shape).filter(([key]) => !section.internal.includes(key));
  const required = keys.filter(([, field]) => !z.safeParse(field, undefined).success).map(([key]) => key);
  json.properties = Object.fromEntries(keys.map(([key]) => [key, json.properties![key]!]));
  json.required = required.length > 0 ? required : undefined;
  json.patternProperties = { '^(x-|\\$schema$)': {} };
  json.additionalProperties = false;
}

function allow(json: JsonSchema, types: string[]): void {
  if (json.type && types.length > 0) Object.assign(json, { type: [...new Set([json.type, types].flat())] });
}
