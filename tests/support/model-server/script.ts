/** What a request held, in the same form for every API. */
export interface Conversation {
  model: string;
  /** The user's texts, oldest first. A CLI adds texts of its own. */
  prompts: string[];
  /** The user's texts since the model last ended a turn. */
  prompt: string;
  /** What the tools returned since then. */
  toolResults: string[];
  /** How many turns the model has ended: more than 0 in a resumed conversation. */
  earlierTurns: number;
  /** The names of the tools on offer. A CLI's side requests, such as for a title, offer none. */
  tools: string[];
}

export type ToolUse =
  | { write: string; content: string }
  | { shell: string }
  /** The tool's own name, without the prefix that a CLI gives it. */
  | { mcp: string; input?: object }
  /** A tool by its exact name. */
  | { tool: string; input: object };

export type Reply = { text: string } | ToolUse | { status: 400 | 401 | 429 | 500 | 529 };
export type Script = (conversation: Conversation) => Reply | Promise<Reply>;

/** What every answer reports. The input includes the cached part. */
export const TOKENS = { input: 1000, cached: 400, output: 50 };

export type Message = { role: 'user' | 'tool'; text: string } | { role: 'model'; endsTurn: boolean };
export type Answer = { text: string } | { id: string; name: string; input: object };

/** One provider's wire format. */
export interface Api {
  path: RegExp;
  read(body, url: string): { model: string; messages: Message[]; tools: string[] };
  /** The server-sent events of an answer. */
  events(answer: Answer, model: string): object[];
  error(status: number, message: string): object;
  /** The line that ends the stream, if any. */
  last?: string;
}

export function conversationOf({ model, messages, tools }: ReturnType<Api['read']>): Conversation {
  const endsTurn = (message: Message) => message.role === 'model' && message.endsTurn;
  const recent = messages.slice(messages.findLastIndex(endsTurn) + 1);
  const texts = (list: Message[], role: string) =>
    list.flatMap((message) => (message.role === role && 'text' in message ? [message.text] : []));
  return {
    model,
    prompts: texts(messages, 'user'),
    prompt: texts(recent, 'user').join('\n'),
    toolResults: texts(recent, 'tool'),
    earlierTurns: messages.filter(endsTurn).length,
    tools,
  };
}

/** A message's content is a text or a list of parts. */
export function textOf(content): string {
  return typeof content === 'string' ? content : (content ?? []).map((part) => part.text ?? '').join('\n');
}

/** Makes these calls one after another, then ends the turn. */
export function inOrder({ toolResults }: Conversation, ...calls: Reply[]): Reply {
  return calls[toolResults.length] ?? { text: 'Done.' };
}
