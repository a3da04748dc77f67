import type { Check } from '../model/check.js';
import { Abort } from '../system/abort.js';
import type { Shared, Tier, TierContext, TierResult } from './tier.js';

export type ListedTier = Tier & { plugin?: string };

/** The tiers that have a chosen check. Each starts to warm up. */
export function stagesOf(tiers: ListedTier[], context: TierContext, shared: Shared): Stage[] {
  const stages: Stage[] = [];
  for (const tier of tiers) {
    const checks = tier.plan(context.spec).filter(({ id }) => context.chosen.has(id));
    // Nothing says what a plugin's tier leaves for those after it.
    const needs = stages.some((earlier) => earlier.tier.plugin) ? undefined : tier.needs?.(context);
    if (checks.length > 0) stages.push(new Stage(tier, checks, needs, context, shared));
  }
  return stages;
}

/** One tier's work in one validation. */
export class Stage {
  readonly #warmedUp: Promise<void> | undefined;
  readonly #calledOff = new AbortController();
  #early: Promise<TierResult> | undefined;
  #hasHadTurn = false;

  constructor(
    readonly tier: ListedTier,
    readonly checks: Check[],
    private readonly needs: string[] | undefined,
    private readonly context: TierContext,
    private readonly shared: Shared,
  ) {
    this.#warmedUp = tier.warmUp?.(context);
    this.#warmedUp?.catch(() => {});
  }

  startIfReady(passed: Set<string>): void {
    const { chosen, signal, enough } = this.context;
    const isReady = this.needs?.every((id) => passed.has(id) || !chosen.has(id));
    if (!isReady || this.#early || this.#hasHadTurn || enough.aborted) return;
    this.#early = this.#start(AbortSignal.any([signal, this.#calledOff.signal]));
    this.#early.catch(() => {});
  }

  run(): Promise<TierResult> {
    this.#hasHadTurn = true;
    return this.#early ?? this.#start(this.context.signal);
  }

  /** In place of `run`. A machine that could not run the tier is still reported. */
  async drop(): Promise<TierResult> {
    await this.callOff();
    if (!this.context.enough.aborted) await this.#warmedUp;
    return { outcomes: [] };
  }

  /** Ends what was started before its turn, unless that has come. */
  async callOff(): Promise<void> {
    if (this.#hasHadTurn) return;
    this.#hasHadTurn = true;
    this.#calledOff.abort(new Abort('cancelled', 'Its results are no longer wanted.'));
    await this.#early?.catch(() => {});
  }

  async #start(signal: AbortSignal): Promise<TierResult> {
    await this.#warmedUp;
    return this.tier.run({ ...this.context, signal }, this.shared);
  }
}
