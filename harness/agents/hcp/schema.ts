import { z } from 'zod';

/** The error of an unknown key is the list of the known ones. */
function table<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  const known = Object.keys(shape).join(', ');
  return z.strictObject(shape, { error: ({ code }) => (code === 'unrecognized_keys' ? known : undefined) });
}

/** Items keep their index, which leads to their line. A wrong item is reported and then nulled, so none moves up. */
function list<Item>(item: z.ZodType<Item>): z.ZodPrefault<z.ZodType<[index: number, item: Item][], unknown[]>> {
  return z
    .array(item.nullable())
    .transform((items) => [...items.entries()].filter((entry): entry is [number, Item] => entry[1] !== null))
    .prefault([]);
}

const text = z.string().regex(/\S/, 'Give it a value, or remove it.');
const variable = z.string().regex(/^[A-Za-z_]\w*$/, "Give a variable's name, such as OPENAI_API_KEY, not its value.");
const values = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]).transform(String)).default({});
const digest = z.string().regex(/^[\da-f]{64}$/i, 'Give 64 hexadecimal digits.');
const off = z.boolean().default(false);
const on = z.boolean().default(true);

export const mcpServerSchema = table({
  type: z.enum(['stdio', 'http']).optional(),
  command: text.optional(),
  args: z.array(z.string()).default([]),
  cwd: text.optional(),
  env: values,
  url: text.optional(),
  headers: values,
});

const hookSchema = table({
  matcher: z.string().optional(),
  command: text,
  timeout: z.number().positive().max(86_400).default(60),
  run_async: off,
});

export const hcpSchema = table({
  version: z.number().optional(),
  run: table({ cwd: text.default('.'), agent_dir: text.optional(), offline: off, verbose: off }).prefault({}),
  env: table({
    files: list(text),
    override: off,
    required: list(variable),
    optional: list(variable),
    passthrough: list(variable),
    set: values,
  }).prefault({}),
  model: table({
    provider: text.optional(),
    id: text.optional(),
    id_env: variable.optional(),
    api: text.optional(),
    base_url: text.optional(),
    base_url_env: variable.optional(),
    api_key_env: variable.optional(),
    context_window: z.int().positive().optional(),
    max_tokens: z.int().positive().optional(),
    thinking_level: z.enum(['off', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max']).optional(),
    compat: z.record(z.string(), z.unknown()).optional(),
  }).prefault({}),
  tools: table({ allow: list(text), enabled: on, builtin: on }).prefault({}),
  skills: table({ enabled: on, paths: list(text) }).prefault({}),
  resources: table({
    system_prompt: text.optional(),
    system_prompt_path: text.optional(),
    append_system_prompt_paths: list(text),
    agents_files: list(text),
    context_files: list(text),
    embedded_dir: text.default('.'),
    embedded: list(
      table({
        kind: text.optional(),
        path: text,
        encoding: text.default('utf-8'),
        content: z.string(),
        sha256: digest.optional(),
      }),
    ),
  }).prefault({}),
  mcp: table({
    config_path: text.optional(),
    servers: z.record(z.string(), mcpServerSchema).default({}),
    settings: z.record(z.string(), z.unknown()).default({}),
    imports: list(z.unknown()),
  }).prefault({}),
  hooks: z.record(z.string(), z.record(z.string(), hookSchema)).default({}),
  session: table({
    mode: z.enum(['create', 'continue_recent', 'open', 'in_memory']).default('create'),
    path: text.optional(),
    snapshot_path: text.optional(),
    snapshot_json: text.optional(),
  }).prefault({}),
  workspace: table({
    root: text.default('.'),
    entries: list(
      table({
        name: text,
        source: text,
        target: text.optional(),
        mode: text.default('copy'),
        required: on,
        visibility: z.enum(['agent', 'verifier']).optional(),
        sha256: digest.optional(),
      }),
    ),
  }).prefault({}),
});

export type Hcp = z.output<typeof hcpSchema>;
export type McpServerEntry = z.output<typeof mcpServerSchema>;
