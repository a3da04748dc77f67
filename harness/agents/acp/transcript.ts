import { appendFileSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import type { SessionUpdate, ToolCallUpdate } from '@agentclientprotocol/sdk';
import type { Turn } from '../agent.js';
import { toolCallEvent } from './tool-call.js';

/** Turns one prompt's updates into events, and into the lines of the turn's log. */
export class Transcript {
  /** The session's whole cost, if the agent reports it. */
  sessionCostUsd: number | null = null;
  /** A greeting that the agent sends as a message, though no model wrote it. */
  banner: string | undefined;
  #hasText = false;
  #unfinished = '';
  readonly #calls = new Map<string, ToolCallUpdate>();
  readonly #reported = new Map<string, string>();

  constructor(private readonly turn: Turn) {
    mkdirSync(path.dirname(turn.log), { recursive: true });
    appendFileSync(turn.log, '');
  }

  get usedTools(): boolean {
    return this.#calls.size > 0;
  }

  get isEmpty(): boolean {
    return !this.#hasText && !this.usedTools;
  }

  add(update: SessionUpdate): void {
    switch (update.sessionUpdate) {
      case 'agent_message_chunk':
        if (update.content.type === 'text' && update.content.text !== this.banner) this.#addText(update.content.text);
        break;
      case 'tool_call':
      case 'tool_call_update':
        this.addCall(update);
        break;
      case 'usage_update':
        // Its token figures are the context's size, not what was spent. Agents without a price list send a cost of 0.
        if (update.cost?.currency === 'USD' && update.cost.amount > 0) this.sessionCostUsd = update.cost.amount;
        break;
    }
  }

  /** An update holds only the fields that changed. Returns all that is known of the call. */
  addCall(update: ToolCallUpdate): ToolCallUpdate {
    const changes = Object.entries(update).filter(([, value]) => (value ?? null) !== null);
    const call = { ...this.#calls.get(update.toolCallId), ...(Object.fromEntries(changes) as ToolCallUpdate) };
    this.#calls.set(call.toolCallId, call);
    // The input of a pending call may still be streaming in.
    if (call.status && call.status !== 'pending') this.#report(call);
    return call;
  }

  warn(text: string): void {
    const message = this.turn.redactor.redact(text);
    this.#log(`[warning] ${message}`);
    this.turn.onEvent({ type: 'warning', message });
  }

  finish(): void {
    for (const call of this.#calls.values()) this.#report(call);
    this.#flushText();
  }

  /** Passes on whole lines only, so that the redactor sees a secret in one piece. */
  #addText(chunk: string): void {
    this.#hasText ||= chunk.trim() !== '';
    const end = chunk.lastIndexOf('\n') + 1;
    this.#unfinished += chunk.slice(0, end);
    if (end > 0) this.#flushText();
    this.#unfinished += chunk.slice(end);
  }

  #flushText(): void {
    const text = this.turn.redactor.redact(this.#unfinished).trimEnd();
    this.#unfinished = '';
    if (!text) return;
    this.#log(text);
    this.turn.onEvent({ type: 'text', text });
  }

  #report(call: ToolCallUpdate): void {
    const event = toolCallEvent(call, this.turn.workspace);
    const subject = [event.command ?? [], event.paths].flat().join(' ');
    const before = this.#reported.get(call.toolCallId);
    if (before === subject) return;
    if (before === undefined) this.#flushText();
    this.#reported.set(call.toolCallId, subject);
    this.#log(`[${event.name}] ${subject}`);
    this.turn.onEvent(event);
  }

  #log(line: string): void {
    appendFileSync(this.turn.log, `${line}\n`);
  }
}
