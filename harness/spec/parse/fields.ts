import path from 'node:path';
import { closest, distance } from 'fastest-levenshtein';
import { z } from 'zod';
import type { Source } from '../../model/check.js';
import { messageOf } from '../../system/abort.js';
import { originOf } from './document.js';
import { isMisplacedCheck, isNearMiss, simplified, standsForAssertions } from './own-keys.js';

/** The longest delay that Node's timers take. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

/** What a field takes besides its plain form, for its JSON Schema. */
export const OTHER_FORMS = z.registry<{ types: ('string' | 'number' | 'boolean' | 'array')[] }>();
/** The mappings whose keys are all known, and those of their keys that are ours and not the user's. */
export const SECTIONS = z.registry<{ internal: string[] }>();

export function mistake(context: z.RefinementCtx, message: string, remedy: string, key?: string): never {
  context.addIssue({ code: 'custom', message, params: { remedy }, path: key ? [key] : [] });
  return z.NEVER;
}

export function nearest(word: string, candidates: string[]): string | undefined {
  if (candidates.length === 0 || word.length > 200) return undefined;
  const match = closest(simplified(word), candidates.map(simplified));
  const near = distance(simplified(word), match) <= Math.max(2, word.length / 3);
  return near ? candidates.find((candidate) => simplified(candidate) === match) : undefined;
}

/**
 * Corrects a mapping's keys to the schema's spelling, in place. A misspelt key is reported and then read as the key that
 * was meant, so that the mistakes beneath it show up in the same pass.
 */
function normaliseKeys(raw: unknown, known: string[], nullable: string[] = []): unknown {
  const origin = originOf(raw);
  if (!origin || Array.isArray(raw)) return raw;
  const mapping = raw as Record<string, unknown>;
  for (const [key, value] of Object.entries(mapping)) {
    const blank = value === null && !nullable.includes(key);
    if (!known.includes(key) || blank) delete mapping[key];
    if (known.includes(key) || /^(x-|\$schema$)/i.test(key)) continue;
    const line = origin.lines.get(key) ?? origin.line;
    if (origin.ignored && known.includes('assertions') && !mapping.assertions && standsForAssertions(key, value)) {
      origin.ignored.push({
        file: origin.file,
        line,
        message: `"${key}" is read as "assertions".`,
        remedy: 'Rename it.',
      });
      mapping.assertions = value;
      origin.lines.set('assertions', line);
      continue;
    }
    const meant = nearest(key, known);
    const free = meant !== undefined && !(meant in mapping);
    if (!free || meant.toLowerCase() !== key.toLowerCase()) {
      const absent = known.filter((name) => !(name in mapping));
      if (origin.ignored && !isNearMiss(key, meant, !free) && !isMisplacedCheck(key, value, absent)) {
        const remedy = 'Start a key of your own with "x-".';
        origin.ignored.push({ file: origin.file, line, message: `The key "${key}" is ignored.`, remedy });
        continue;
      }
      const remedy = meant
        ? `Did you mean "${meant}"?`
        : `The keys here are ${known.join(', ')}. Start a key of your own with "x-".`;
      origin.problems.push({ file: origin.file, line, message: `Unknown key "${key}".`, remedy });
    }
    if (free && !blank) {
      mapping[meant] = value;
      origin.lines.set(meant, line);
    }
  }
  return raw;
}

/** A mapping with known keys. A key with no value counts as left out. */
export function section<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  return z.preprocess(
    (raw) => normaliseKeys(raw, Object.keys(shape)),
    z.object(shape).register(SECTIONS, { internal: [] }),
  );
}

export type Located<Value> = Value & { source: Source };

/** A section that remembers its file and line, for mistakes that show only later. */
export function entry<Shape extends z.ZodRawShape>(
  shape: Shape,
  nullable: string[] = [],
): z.ZodType<Located<z.output<z.ZodObject<Shape>>>> {
  const withSource = (raw: unknown): unknown => {
    const origin = originOf(normaliseKeys(raw, Object.keys(shape), nullable));
    if (!origin || Array.isArray(raw)) return raw;
    return { ...(raw as object), source: { file: origin.file, line: origin.line } };
  };
  const schema = z.preprocess(
    withSource,
    z.object({ ...shape, source: z.custom<Source>() }).register(SECTIONS, { internal: ['source'] }),
  );
  return schema as unknown as z.ZodType<Located<z.output<z.ZodObject<Shape>>>>;
}

/** A list that may be absent. Empty entries are dropped, and a single string is a list of one. */
export function list<Item>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  const isBlank = (raw: unknown): boolean => typeof raw === 'string' && raw.trim() === '';
  const slot = z.preprocess((raw) => (isBlank(raw) ? null : raw), item.nullable());
  return z
    .preprocess(
      (raw) => (typeof raw === 'string' ? [raw] : raw),
      z.array(slot).register(OTHER_FORMS, { types: ['string'] }),
    )
    .transform((items) => items.filter((value): value is Item => value !== null))
    .prefault([]);
}

/** A list whose absence differs from an empty one. */
export function optionalList<Item>(item: z.ZodType<Item>): z.ZodOptional<z.ZodType<Item[]>> {
  return z.preprocess((raw) => raw, list(item)).optional();
}

/** A mapping whose keys the user chooses. They become parts of ids and file names. */
export function byName<Value>(value: z.ZodType<Value>): z.ZodType<Record<string, Value>> {
  return z.record(z.string(), value).transform((entries, context) => {
    for (const name of Object.keys(entries).filter((key) => !/^\w[\w.-]{0,39}$/.test(key)))
      mistake(context, 'is not a usable name', 'Use up to 40 letters, digits, dots and dashes.', name);
    return entries;
  });
}

/** Any text, the empty one included. */
export const verbatim = z.preprocess(
  (raw) => (typeof raw === 'number' || typeof raw === 'boolean' ? String(raw) : raw),
  z.string().register(OTHER_FORMS, { types: ['number', 'boolean'] }),
);

export const text = verbatim.transform((value, context) =>
  value.trim() === '' ? mistake(context, 'is empty', 'Give it a value, or remove it.') : value,
);

const FLAG_WORDS: Record<string, boolean> = { true: true, yes: true, on: true, false: false, no: false, off: false };

export const flag = z.preprocess(
  (raw) => (typeof raw === 'string' ? (FLAG_WORDS[raw.toLowerCase()] ?? raw) : raw),
  z.boolean(),
);

export function numeric(schema: z.ZodNumber): z.ZodType<number> {
  const isNumeral = (raw: unknown): raw is string => typeof raw === 'string' && /^-?\d[\d_]*(\.\d+)?(e\d+)?$/.test(raw);
  return z.preprocess((raw) => (isNumeral(raw) ? Number(raw.replaceAll('_', '')) : raw), schema);
}

export const positiveInteger = numeric(z.number().int().min(1));
export const milliseconds = numeric(z.number().int().min(1).max(MAX_TIMEOUT_MS));

export function choice<const Value extends string>(values: readonly Value[]): z.ZodType<Value> {
  const inAnyCase = (raw: unknown): unknown =>
    (typeof raw === 'string' && values.find((value) => value.toLowerCase() === raw.trim().toLowerCase())) || raw;
  return z.preprocess(inAnyCase, z.enum(values));
}

export const workspacePath = text.transform((value, context) => {
  const clean = path.posix.normalize(value.trim().replaceAll('\\', '/')).replace(/(.)\/$/, '$1');
  const outside = clean === '.' || /^(\/|\.\.(\/|$)|[a-z]:\/)/i.test(clean);
  if (!outside) return clean;
  return mistake(context, `is "${value}", which is not inside the workspace`, "Give a path from the workspace's root.");
});

export const regularExpression = text.transform((value, context) => {
  try {
    if (!new RegExp(value, 'm').test('')) return value;
    return mistake(context, 'matches the empty text, and so every text', 'Make it require at least one character.');
  } catch (error) {
    const remedy = 'Use JavaScript syntax, without slashes or flags.';
    return mistake(context, `is not a valid regular expression (${messageOf(error)})`, remedy);
  }
});

/** A section that may be written as just the value of its main key. */
export function shorthand<Value>(key: string, schema: z.ZodType<Value>): z.ZodType<Value> {
  return z
    .preprocess((raw) => (typeof raw === 'string' ? { [key]: raw } : raw), schema)
    .register(OTHER_FORMS, { types: ['string'] });
}
