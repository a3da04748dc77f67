import { client, PROTOCOL_VERSION, RequestError } from '@agentclientprotocol/sdk';
import type { ClientContext, NewSessionRequest, Stream } from '@agentclientprotocol/sdk';
import { UNKNOWN_USAGE, type Usage } from '../../model/usage.js';
import { Abort, infrastructure } from '../../system/abort.js';
import type { AgentSession, Turn } from '../agent.js';
import { describeError, providerAbort } from './errors.js';
import type { AcpLaunch } from './launch.js';
import { answer, isAllowed } from './permissions.js';
import { initializedSchema, loadedSessionSchema, newSessionSchema, promptedSchema } from './responses.js';
import type { Initialized, OpenSession, Prompted } from './responses.js';
import type { Transcript } from './transcript.js';
import { costSince, usageOf } from './usage.js';

/** The client's side of one turn: initialize, open a session, prompt. */
export class Conversation {
  #agent: ClientContext | undefined;
  #agentName: string | undefined;
  /** Set once the prompt is sent. Updates before that replay the history of a loaded session. */
  #sessionId: string | undefined;
  #costBefore: number | null = 0;
  #response: Prompted | undefined;
  #cancelled = false;

  constructor(
    private readonly turn: Turn,
    private readonly launch: AcpLaunch,
    private readonly transcript: Transcript,
  ) {}

  get session(): AgentSession | undefined {
    if (this.#sessionId === undefined) return undefined;
    return { id: this.#sessionId, totals: { ...UNKNOWN_USAGE, costUsd: this.transcript.sessionCostUsd } };
  }

  get usage(): Usage {
    const costUsd = costSince(this.#costBefore, this.transcript.sessionCostUsd);
    return { ...usageOf(this.#response?.usage, this.#agentName), costUsd };
  }

  /** Resolves to the reason that the agent gave for stopping. */
  run(stream: Stream): Promise<string> {
    const { turn, launch, transcript } = this;
    return client({ name: 'vitest-harness' })
      .onNotification('session/update', ({ params }) => {
        if (this.#sessionId !== undefined) transcript.add(params.update);
      })
      .onRequest('session/request_permission', ({ params }) => {
        if (this.#cancelled) return { outcome: { outcome: 'cancelled' } };
        const call = transcript.addCall(params.toolCall);
        const allowed = isAllowed(call, launch.permissions, turn.mcp);
        if (!allowed) transcript.warn(`The agent was refused permission for "${call.title ?? call.toolCallId}".`);
        return answer(params.options, allowed, launch.permissions === 'allow' && !turn.mcp);
      })
      .connectWith(stream, (agent) => this.#runTurn(agent));
  }

  /** Returns false if there was no prompt to cancel. */
  async cancel(): Promise<boolean> {
    this.#cancelled = true;
    if (this.#sessionId === undefined) return false;
    await this.#agent?.notify('session/cancel', { sessionId: this.#sessionId }).catch(() => undefined);
    return true;
  }

  async #runTurn(agent: ClientContext): Promise<string> {
    const { turn, launch, transcript } = this;
    this.#agent = agent;
    const initialized = await this.#initialize(agent);
    const takesHttp = initialized.agentCapabilities?.mcpCapabilities?.http;
    const ours = turn.mcp ?? (takesHttp && launch.permissions === 'allow' ? turn.checkTool : undefined);
    const request: NewSessionRequest = {
      cwd: turn.workspace,
      mcpServers: [
        ...(turn.mcp ? [] : launch.mcpServers),
        ...(ours ? [{ type: 'http' as const, name: ours.name, url: ours.url, headers: [] }] : []),
      ],
    };
    const loaded = await this.#load(agent, request, initialized);
    if (loaded) {
      this.#costBefore = turn.resume?.totals?.costUsd ?? null;
      const stopReason = await this.#prompt(agent, loaded);
      if (stopReason !== 'max_tokens' || !transcript.isEmpty) return stopReason;
      transcript.warn("The agent's conversation is too long to continue, so it starts a new one.");
      this.#costBefore = 0;
    }
    return this.#prompt(agent, newSessionSchema.parse(await agent.request('session/new', request)));
  }

  async #initialize(agent: ClientContext): Promise<Initialized> {
    const initialized = initializedSchema.parse(
      await agent.request('initialize', { protocolVersion: PROTOCOL_VERSION, clientCapabilities: {} }),
    );
    this.#agentName = initialized.agentInfo?.name;
    if (initialized.protocolVersion !== PROTOCOL_VERSION) {
      throw infrastructure(
        `${this.#subject} uses version ${initialized.protocolVersion} of ACP.`,
        `Use a release of it that uses version ${PROTOCOL_VERSION}.`,
      );
    }
    const needsHttp = this.turn.mcp ?? this.launch.mcpServers.find((server) => 'url' in server);
    if (needsHttp && !initialized.agentCapabilities?.mcpCapabilities?.http) {
      const loss = this.turn.mcp ? 'be a judge' : `use the MCP server "${needsHttp.name}"`;
      throw new Abort(
        'bad-spec',
        `${this.#subject} cannot ${loss}: it lacks mcpCapabilities.http.\nUse another agent.`,
      );
    }
    return initialized;
  }

  async #load(
    agent: ClientContext,
    request: NewSessionRequest,
    initialized: Initialized,
  ): Promise<OpenSession | undefined> {
    const sessionId = this.turn.resume?.id;
    if (sessionId === undefined || !initialized.agentCapabilities?.loadSession) return undefined;
    try {
      const response = await agent.request('session/load', { ...request, sessionId });
      return { ...loadedSessionSchema.parse(response ?? {}), sessionId };
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      this.transcript.warn(
        `The agent could not resume its conversation (${describeError(error)}), and starts a new one.`,
      );
      return undefined;
    }
  }

  async #prompt(agent: ClientContext, session: OpenSession): Promise<string> {
    const { sessionId } = session;
    if (this.launch.model) await this.#chooseModel(agent, session, this.launch.model);
    if (this.#cancelled) return 'cancelled';
    this.transcript.banner = session._meta?.piAcp.startupInfo;
    this.#sessionId = sessionId;
    this.#response = promptedSchema.parse(
      await agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text: this.turn.prompt }] }),
    );
    return this.#response.stopReason;
  }

  async #chooseModel(agent: ClientContext, session: OpenSession, model: string): Promise<void> {
    const { sessionId, configOptions, models } = session;
    const refusal = (why: string): Abort =>
      new Abort(
        'bad-spec',
        `${this.#subject} cannot be set to the model "${model}": ${why}.\n` +
          'Correct or remove "model", or pass it in "args" as {model}.',
      );
    const configId = configOptions?.find((option) => option.category === 'model')?.id;
    if (configId === undefined && !models) throw refusal('it offers no choice of model');
    try {
      if (configId === undefined) await agent.request('session/set_model', { sessionId, modelId: model });
      else await agent.request('session/set_config_option', { sessionId, configId, value: model });
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      throw providerAbort(error) ?? refusal(describeError(error));
    }
  }

  get #subject(): string {
    return `The agent "${this.#agentName ?? this.launch.argv[0]}"`;
  }
}
