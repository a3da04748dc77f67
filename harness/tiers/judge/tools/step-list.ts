import { z } from 'zod';
import type { TierContext } from '../../tier.js';
import type { Call } from '../session/run-steps.js';
import { ToolError } from '../steps/code.js';
import { BROWSER_TOOLS } from './browser-tools.js';
import { CONTEXT_TOOLS, userTool } from './context-tools.js';
import { FILE_TOOLS } from './file-tools.js';
import { MAIL_TOOLS } from './mail-tools.js';
import { SERVER_TOOLS } from './server-tools.js';
import type { Tool } from './tool.js';
import { VALUE_TOOLS } from './value-tools.js';
import { VERIFY_TOOLS } from './verify-tools.js';

const MAX_STEPS = 60;

export type StepList = Record<string, unknown>[];

/** What a step of a list can be. */
export function stepTools({ spec, services }: Pick<TierContext, 'spec' | 'services'>): Tool[] {
  return [
    ...BROWSER_TOOLS,
    ...CONTEXT_TOOLS,
    userTool(Object.keys(spec.users ?? {})),
    ...FILE_TOOLS,
    ...(services?.mailbox ? MAIL_TOOLS : []),
    ...VALUE_TOOLS,
    ...VERIFY_TOOLS,
    ...SERVER_TOOLS,
  ];
}

/** One object with the arguments of all steps. A union of forty would cost a judge several times the tokens. */
export function listSchema(tools: Tool[]): z.ZodType<StepList> {
  const properties: Record<string, object> = {
    do: { type: 'string', enum: tools.map(({ definition }) => definition.name) },
  };
  const all = tools.flatMap(({ definition }) => Object.entries(definition.inputSchema.properties ?? {}));
  for (const name of new Set(all.map(([each]) => each))) {
    const forms = all.filter(([each]) => each === name).map(([, schema]) => JSON.stringify(schema, onlyForm));
    const [first, ...others] = [...new Set(forms)].map((form) => JSON.parse(form) as object);
    properties[name] = others.length > 0 ? { anyOf: [first, ...others] } : first!;
  }
  const step = z.looseObject({}).meta({ properties, required: ['do'], additionalProperties: undefined });
  return z.array(step).min(1).max(MAX_STEPS);
}

/** Limits differ from step to step, and each step checks its own. */
function onlyForm(key: string, value: unknown): unknown {
  const isLimit = /^(description|default|pattern|format|contentEncoding|(exclusiveM|m)(in|ax)\w*)$/.test(key);
  return isLimit ? undefined : value;
}

/** Refuses the whole list for one mistake. An argument that was dropped in silence would be a check that never ran. */
export function callsOf(steps: StepList, tools: Tool[]): Call[] {
  return steps.map(({ do: name, ...given }, index) => {
    const tool = tools.find(({ definition }) => definition.name === name);
    const args = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null));
    const error = tool?.schema.strict().safeParse(args).error;
    if (tool && !error) return { tool, args };
    const mistake =
      tool && error
        ? `${z.prettifyError(error)}\n${signatureOf(tool)}`
        : `"do" is ${JSON.stringify(name)}, which names no step.`;
    throw new ToolError(`Nothing ran, since step ${index + 1} is wrong: ${mistake}`);
  });
}

/** A line for each step, for the prompt. Some CLIs cut a tool's description at 2 KB. */
export function describeSteps(tools: Tool[]): string {
  return tools.map((tool) => `- ${signatureOf(tool)} ${tool.definition.description}`).join('\n');
}

function signatureOf({ definition }: Tool): string {
  return `${definition.name} ${describeForm(definition.inputSchema as Form)}`;
}

interface Form {
  properties?: Record<string, Form>;
  required?: string[];
  items?: Form;
  enum?: string[];
  description?: string;
}

function describeForm({ properties, required = [], items, enum: choices }: Form): string {
  if (items) return `[${describeForm(items)}]`;
  if (!properties) return choices?.join('|') ?? '';
  const keys = Object.entries(properties).map(([name, form]) => {
    const [inner, words] = [describeForm(form), form.description ? ` (${form.description})` : ''];
    return `${name}${required.includes(name) ? '' : '?'}${inner && `: ${inner}`}${words}`;
  });
  return `{${keys.join(', ')}}`;
}
