import { jsonSchemas, type JsonSchema } from './json-schemas.js';

const INTRODUCTION = `# Spec keys

Every key of every file. \`npm run generate\` writes this page and the [JSON Schemas](spec-files.md#in-your-editor) from
the schemas that read those files. [Spec files](spec-files.md) says how they are read.

A key that is **required** is so only if its parent is there. \`a[].b\` is the key \`b\` of each entry of the list \`a\`. A
mapping that may be a text takes that text as its main key. Times are in milliseconds.`;

const TYPES: Record<string, string> = { string: 'text', integer: 'whole number', boolean: 'true, false' };
const TABLE_HEAD = '| Key | Value | Default | Meaning |\n| --- | --- | --- | --- |';

/** Each generated file's path in the package, and its text. */
export function generatedFiles(): [string, string][] {
  const schemas = jsonSchemas();
  const tableOf = (schema: JsonSchema): string =>
    [`## ${schema.title}\n`, TABLE_HEAD, ...rowsOf(schema, '', new Map())].join('\n');
  const tables = schemas.map(([, schema]) => tableOf(schema));
  const files = schemas.map(([name, schema]): [string, string] => [
    `schemas/${name}.json`,
    `${JSON.stringify(schema, null, 2)}\n`,
  ]);
  return [...files, ['docs/reference/spec.md', `${[INTRODUCTION, ...tables].join('\n\n')}\n`]];
}

/** `seen` has the first place of each set of keys, so that a repeated one is listed once. */
function rowsOf(schema: JsonSchema, prefix: string, seen: Map<string, string>): string[] {
  return Object.entries(schema.properties as Record<string, JsonSchema>).flatMap(([key, field]) => {
    const [inner, step] = innerOf(field);
    const name = `${prefix}${key}`;
    const keys = JSON.stringify(inner.properties);
    const earlier = seen.get(keys);
    if (inner.properties && !earlier) seen.set(keys, name + step);
    const defaultValue = field.default === undefined ? '' : `\`${field.default}\``;
    const fallback = schema.required?.includes(key) ? 'required' : defaultValue;
    const meaning = `${field.description}${earlier ? ` It has the keys of \`${earlier}\`.` : ''}`;
    const row = `| \`${name}\` | ${valueOf(field)} | ${fallback} | ${meaning.replaceAll('|', '\\|')} |`;
    return [row, ...(inner.properties && !earlier ? rowsOf(inner, `${name}${step}.`, seen) : [])];
  });
}

function innerOf(field: JsonSchema): [JsonSchema, string] {
  if (field.items) return [field.items as JsonSchema, '[]'];
  return field.additionalProperties ? [field.additionalProperties as JsonSchema, '.*'] : [field, ''];
}

function valueOf(field: JsonSchema): string {
  if (field.enum) return field.enum.map((value) => `\`${value}\``).join(', ');
  const [type = 'any', other] = [field.type ?? []].flat().filter((each) => each !== 'null');
  if (type === 'array') return `list of ${valueOf(field.items as JsonSchema)}`;
  if (type === 'object') return other ? `mapping or ${other === 'array' ? 'list' : TYPES[other]}` : 'mapping';
  return TYPES[type] ?? type;
}
