import { z } from 'zod';
import type { Usage } from '../../model/usage.js';
import { bestEffort } from '../../system/errors.js';
import type { AgentEvent } from '../agent.js';

/** An error of the CLI's own, never one of a tool that it ran. */
export interface Failure {
  message: string;
  /** The model provider's HTTP status, where the CLI gives it. */
  status?: number;
}

/** What a CLI's stream is parsed into: the events that every agent has, and those that only the runner needs. */
export type StreamEvent =
  | AgentEvent
  | { type: 'session'; id: string; model?: string }
  /** The conversation's totals, which the next turn subtracts from its own. */
  | { type: 'totals'; totals: Usage }
  /** A piece of a text, which may end within a word. */
  | { type: 'text-piece'; text: string }
  | { type: 'retry'; failure: Failure }
  | { type: 'end'; failure?: Failure };

/** Reads one turn's events in order. Returns `undefined` for one that it does not know. */
export type Parser = (event: unknown) => StreamEvent[] | undefined;

export function parserOf<Event>(schema: z.ZodType<Event>, read: (event: Event) => StreamEvent[]): Parser {
  return (event) => {
    const parsed = schema.safeParse(event);
    return parsed.success ? read(parsed.data) : undefined;
  };
}

export function jsonOf(line: string): unknown {
  return line.startsWith('{') ? bestEffort((): unknown => JSON.parse(line)) : undefined;
}

/** Drops a field of an unexpected shape, so that the rest of its event still parses. */
export function ifValid<Value>(schema: z.ZodType<Value>): z.ZodType<Value | undefined> {
  return schema.optional().catch(undefined);
}

export const amount = z.number().nonnegative();
/** It becomes an argument, so it must not look like a flag. */
export const sessionId = z.string().regex(/^\w[\w-]*$/);
/** Cursor and Claude Code begin and end their streams with these two events. */
export const initEvent = z.object({
  type: z.literal('system'),
  subtype: z.literal('init'),
  session_id: sessionId,
  model: ifValid(z.string()),
});
export const resultEvent = z.object({
  type: z.literal('result'),
  subtype: z.string().default('success'),
  is_error: z.boolean().default(false),
  result: ifValid(z.string()),
});

export function sum(amounts: number[]): number {
  return amounts.reduce((total, each) => total + each, 0);
}

/** This turn's part of a conversation's total. A total that went down was reset to zero. */
export function since(earlier: number | null | undefined, total: number | null): number | null {
  return total === null || total < (earlier ?? 0) ? total : total - (earlier ?? 0);
}
