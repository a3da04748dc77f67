import type { CallToolResult, Tool as ToolDefinition } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { ToolError } from './code.js';

export type ToolResult = CallToolResult;

export interface Tool {
  definition: ToolDefinition;
  call(args: unknown): Promise<ToolResult>;
}

export function say(text: string, isError = false): ToolResult {
  return { content: [{ type: 'text', text }], isError };
}

/** Only the arguments that the shape names get through, so none such as `filename` or `_meta` reaches the browser. */
export function tool<Shape extends z.ZodRawShape>(
  name: string,
  description: string,
  shape: Shape,
  work: (args: z.output<z.ZodObject<Shape>>) => Promise<ToolResult>,
): Tool {
  const schema = z.object(shape);
  const { $schema: _dialect, ...inputSchema } = z.toJSONSchema(schema, { io: 'input' });
  return {
    definition: { name, description, inputSchema: inputSchema as ToolDefinition['inputSchema'] },
    async call(args): Promise<ToolResult> {
      const parsed = schema.safeParse(args ?? {});
      if (!parsed.success) throw new ToolError(z.prettifyError(parsed.error));
      return work(parsed.data);
    },
  };
}

export const target = z
  .string()
  .min(1)
  .describe("A ref from the snapshot (e12), a locator (getByRole('button', { name: 'Send' })) or a CSS selector");
