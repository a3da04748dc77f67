// A planner reads one commit through these tools, and hands in its plan through them. It can change no file.
import type { Tool } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { filesAt } from '../../job/discovery/project-files.js';
import { RECIPE_FOLDER } from '../../model/workspace-layout.js';
import { pathMatcher } from '../../spec/parse/path-pattern.js';
import { infrastructure, messageOf } from '../../system/abort.js';
import { MCP_NAME, serveTools } from '../../system/mcp-server.js';
import type { Redactor } from '../../system/redactor.js';
import { firstLines } from '../../system/text.js';
import type { Git } from '../../workspace/git.js';

/** The first, and two after its mistakes. */
const MAX_SUBMISSIONS = 3;
const MAX_LINES = 600;
const MAX_REPLY_BYTES = 40_000;

export interface Project {
  /** Other checks lie in the recipe's folder, and may be hidden from the builder. */
  files: string[];
  read(file: string): Promise<string>;
  search(text: string): Promise<string[]>;
}

export interface Planning<Plan> {
  project: Project;
  redactor: Redactor;
  schema: z.ZodType<Plan>;
  mistakesIn(plan: Plan): Promise<string[]>;
  /** Has the planner work with this server. `summary` completes a sentence about how it ended. */
  ask(mcp: { name: string; url: string }): Promise<{ summary: string; output: string }>;
}

export async function projectAt(
  git: Git,
  commit: string,
  isWithheld = (_file: string): boolean => false,
): Promise<Project> {
  const { files: all, read } = await filesAt(git, commit);
  const files = all.filter((file) => !file.startsWith(`${RECIPE_FOLDER}/`) && !isWithheld(file));
  const shown = new Set(files);
  async function search(text: string): Promise<string[]> {
    // Git fails if it finds nothing.
    const found = await git(['grep', '-z', '-n', '-I', '-i', '-F', '-e', text, commit, '--']).catch(() => '');
    return found.split('\n').flatMap((hit) => {
      const [file = '', line, content = ''] = hit.slice(commit.length + 1).split('\0');
      return shown.has(file) ? `${file}:${line}: ${content.trim().slice(0, 200)}` : [];
    });
  }
  return { files, search, read: (file) => (shown.has(file) ? read(file) : Promise.reject(new Error('No such file.'))) };
}

/** Aborts unless the planner hands in a plan with no mistake. */
export async function askPlanner<Plan>({ project, redactor, schema, mistakesIn, ask }: Planning<Plan>): Promise<Plan> {
  let accepted: Plan | undefined;
  const refusals: string[] = [];
  async function submit(args: unknown): Promise<string> {
    if (accepted || refusals.length === MAX_SUBMISSIONS) throw new Error('No further plan is taken. Stop now.');
    const { data, error } = schema.safeParse(args);
    const mistakes = error ? [z.prettifyError(error)] : await mistakesIn(data);
    if (mistakes.length === 0) accepted = data;
    if (accepted) return 'The plan is accepted. Stop now.';
    refusals.push(mistakes.join('\n'));
    const next = refusals.length < MAX_SUBMISSIONS ? 'Correct these, and submit the whole plan again.' : 'Stop now.';
    throw new Error(`${refusals.at(-1)}\n${next}`);
  }

  const tools = [
    ...readingTools(project),
    { ...described('submit_plan', 'Hand in the whole plan.', schema), call: submit },
  ];
  const server = await serveTools(
    tools.map(({ call: _call, ...tool }) => tool),
    async (name, args) => {
      const reply = (
        text: string,
        isError: boolean,
      ): { content: [{ type: 'text'; text: string }]; isError: boolean } => ({
        content: [{ type: 'text', text: redactor.excerpt(text, MAX_REPLY_BYTES) }],
        isError,
      });
      const tool = tools.find((each) => each.name === name);
      if (!tool) return reply(`There is no tool "${name}".`, true);
      return tool.call(args ?? {}).then(
        (text) => reply(text, false),
        (error: unknown) => reply(messageOf(error), true),
      );
    },
  );
  const { summary, output } = await ask({ name: MCP_NAME, url: server.url }).finally(() => server.close());
  if (accepted) return accepted;
  const cause =
    refusals.length > 0 ? "The planner's plan still has mistakes." : `The planner ${summary}, with no plan.`;
  throw infrastructure(cause, 'Try again, or with another agent.', redactor.redact(refusals.at(-1) ?? output));
}

function described(name: string, description: string, schema: z.ZodType): Tool {
  return { name, description, inputSchema: z.toJSONSchema(schema, { io: 'input' }) as Tool['inputSchema'] };
}

function readingTools({ files, read, search }: Project): (Tool & { call(args: unknown): Promise<string> })[] {
  const tool = <Args>(
    name: string,
    description: string,
    schema: z.ZodType<Args>,
    linesFor: (args: Args) => Promise<string[]> | string[],
  ): Tool & { call(args: unknown): Promise<string> } => ({
    ...described(name, description, schema),
    call: async (args) => firstLines(await linesFor(schema.parse(args)), MAX_LINES) || 'Nothing.',
  });
  const place = z.object({ path: z.string(), fromLine: z.number().int().min(1).default(1) });
  return [
    tool('list_files', "List the project's files.", z.object({ glob: z.string().default('**') }), ({ glob }) =>
      files.filter(pathMatcher([glob])),
    ),
    tool('read_file', `Read up to ${MAX_LINES} lines of a file.`, place, async ({ path, fromLine }) =>
      (await read(path)).split('\n').slice(fromLine - 1),
    ),
    tool('search', 'Find the lines that hold a text.', z.object({ text: z.string().min(1) }), ({ text }) =>
      search(text),
    ),
  ];
}
