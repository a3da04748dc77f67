import type { CallToolResult, Tool as ToolDefinition } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import type { AssertionSession } from '../session/assertion-session.js';
import { ToolError } from '../steps/code.js';
import type { Target } from '../steps/target.js';

export type ToolResult = CallToolResult;
type Args<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>>;
export type Handler<Shape extends z.ZodRawShape, Result> = (
  args: Args<Shape>,
  session: AssertionSession,
) => Promise<Result>;

/** A step in plain words, and as code, with the elements that it checks. */
export type Described = [words: string, code: string, subject?: Target];

export interface Tool {
  definition: ToolDefinition;
  schema: z.ZodObject;
  /** It is in no recording, so a pass loses nothing if it goes wrong. */
  onlyReads?: true;
  call(args: unknown, session: AssertionSession | undefined): Promise<ToolResult>;
}

export function textResult(text: string, isError = false): ToolResult {
  return { content: [{ type: 'text', text }], isError };
}

/** Only the arguments that the shape names get through, so none such as `filename` or `_meta` reaches the browser. */
export function tool<Shape extends z.ZodRawShape>(
  name: string,
  description: string,
  shape: Shape,
  work: (args: Args<Shape>, session: AssertionSession | undefined) => Promise<ToolResult>,
): Tool {
  const schema = z.object(shape);
  const { $schema: _dialect, ...inputSchema } = z.toJSONSchema(schema, { io: 'input' });
  return {
    definition: { name, description, inputSchema: inputSchema as ToolDefinition['inputSchema'] },
    schema,
    async call(args, session): Promise<ToolResult> {
      const parsed = schema.safeParse(args ?? {});
      if (!parsed.success) throw new ToolError(z.prettifyError(parsed.error));
      return work(parsed.data, session);
    },
  };
}

/** A tool that works on the current assertion. */
export function sessionTool<Shape extends z.ZodRawShape>(
  name: string,
  description: string,
  shape: Shape,
  work: Handler<Shape, ToolResult>,
): Tool {
  return tool(name, description, shape, (args, session) => {
    if (!session) throw new ToolError('Call start_assertion first.');
    return work(args, session);
  });
}

/** One that only shows the judge something. */
export function readingTool<Shape extends z.ZodRawShape>(...parts: Parameters<typeof sessionTool<Shape>>): Tool {
  return { ...sessionTool(...parts), onlyReads: true };
}

export const target = z.string().min(1);
export const valueName = z.string().regex(/^[a-z][a-zA-Z\d]{0,30}$/, 'Use one word, such as noteId');
