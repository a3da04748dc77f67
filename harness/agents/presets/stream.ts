import { z } from 'zod';
import type { Usage } from '../../model/usage.js';
import type { AgentEvent } from '../agent.js';

/** An error of the CLI's own, never one of a tool that it ran. */
export interface Failure {
  message: string;
  /** The model provider's HTTP status, where the CLI gives it. */
  status?: number;
}

/** What a CLI's stream says: the events that every agent has, and what only the runner needs. */
export type Fact =
  | AgentEvent
  | { type: 'session'; id: string; model?: string }
  /** The conversation's totals, which the next turn subtracts from its own. */
  | { type: 'totals'; totals: Usage }
  /** A piece of a text, which may end within a word. */
  | { type: 'text-piece'; text: string }
  | { type: 'retry'; failure: Failure }
  | { type: 'end'; failure?: Failure };

/** Reads one turn's events in order. Gives `undefined` for one that it does not know. */
export type Parser = (event: unknown) => Fact[] | undefined;

export function parserOf<Event>(schema: z.ZodType<Event>, read: (event: Event) => Fact[]): Parser {
  return (event) => {
    const parsed = schema.safeParse(event);
    return parsed.success ? read(parsed.data) : undefined;
  };
}

export function jsonOf(line: string): unknown {
  try {
    return line.startsWith('{') ? JSON.parse(line) : undefined;
  } catch {
    return undefined;
  }
}

/** For a detail whose new shape must not cost us the event that holds it. */
export function ifValid<Value>(schema: z.ZodType<Value>): z.ZodType<Value | undefined> {
  return schema.optional().catch(undefined);
}

export const amount = z.number().nonnegative();
/** It becomes an argument, so it must not look like a flag. */
export const sessionId = z.string().regex(/^\w[\w-]*$/);

export function sum(amounts: number[]): number {
  return amounts.reduce((total, each) => total + each, 0);
}

/** This turn's part of a conversation's total. A total that fell was counted from nothing again. */
export function since(earlier: number | null | undefined, total: number | null): number | null {
  return total === null || total < (earlier ?? 0) ? total : total - (earlier ?? 0);
}
