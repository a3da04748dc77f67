// The plugin's part of the report, and the migration of the events that earlier releases stored for it.
import { z } from 'zod';
import type { ReportPart } from '../../model/report-part.js';
import { count } from '../../system/text.js';
import { NETWORKS } from './schemas/chain.js';

export const PLUGIN_NAME = 'chainValidation';

/** What the mirror node showed of the signer while one assertion was checked. */
const chainResultSchema = z.object({
  id: z.string(),
  passed: z.boolean(),
  startedAt: z.string(),
  endedAt: z.string(),
  missing: z.array(z.string()),
  transactions: z.array(
    z.object({
      id: z.string(),
      type: z.string(),
      status: z.string(),
      consensusTimestamp: z.string(),
      explorerUrl: z.string().optional(),
    }),
  ),
});
const signerSchema = z.object({ accountId: z.string(), evmAddress: z.string(), explorerUrl: z.string().optional() });
const sweepSchema = z.object({ state: z.enum(['deleted', 'emptied', 'gone', 'kept']), message: z.string() });

export type ChainResult = z.output<typeof chainResultSchema>;

/** `chainValidation` in `report.json`. */
export interface ChainReport {
  network: (typeof NETWORKS)[number];
  /** True on the simulated ledger, which is not Hedera. */
  standIn: boolean;
  signer: z.output<typeof signerSchema> | null;
  /** Of the last attempt. */
  assertions: ChainResult[];
  sweep: z.output<typeof sweepSchema> | null;
}

declare module '../../report/report.js' {
  interface Report {
    chainValidation?: ChainReport | null;
  }
}

/** The warning stands until the sweep, so a run whose process was killed keeps it. */
export function openedPart(network: ChainReport['network']): ReportPart {
  const standIn = network === 'simulated';
  const warning = standIn
    ? ''
    : 'The test signer may still hold HBAR. The next run sweeps it, and so does `harness clean`.';
  const data = { network, standIn, signer: null, assertions: [], sweep: null } satisfies ChainReport;
  return { title: 'chain', summary: network, closing: '', warning, data };
}

export function fundedPart(signer: ChainReport['signer']): ReportPart {
  return { data: { signer } };
}

export function closedPart(sweep: ChainReport['sweep'] = null): ReportPart {
  return { closing: sweep ? `signer ${sweep.state}` : '', warning: '', data: { sweep } };
}

export function checkedPart(assertions: ChainResult[]): ReportPart {
  const rows = assertions.flatMap(({ id, transactions }) =>
    transactions.map((each) => [id, { text: each.id, href: each.explorerUrl }, each.type, each.status]),
  );
  return {
    summary: count(rows.length, 'transaction'),
    table: [['Assertion', 'Transaction', 'Type', 'Status'], ...rows],
    notes: assertions.flatMap(({ id, missing }) => missing.map((text) => `${id} lacks ${text}`)),
    data: { assertions },
  };
}

const earlierEventSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('chain-opened'), network: z.enum(NETWORKS) }),
  z.object({ type: z.literal('signer-funded'), signer: signerSchema }),
  z.object({ type: z.literal('chain-closed'), sweep: sweepSchema.optional() }),
  z.object({ type: z.literal(['run-started', 'cycle-started', 'resumed']), checkIds: z.array(z.string()) }),
  z.object({ type: z.literal('checked'), validation: z.looseObject({ chain: z.array(chainResultSchema).min(1) }) }),
]);

export function migrateEvent(event: Record<string, unknown>): Record<string, unknown> {
  const earlier = earlierEventSchema.safeParse(event).data;
  const reported = (part: ReportPart): Record<string, unknown> => ({
    ...event,
    type: 'plugin-reported',
    plugin: PLUGIN_NAME,
    part,
  });
  if (!earlier) return event;
  switch (earlier.type) {
    case 'chain-opened':
      return reported(openedPart(earlier.network));
    case 'signer-funded':
      return reported(fundedPart(earlier.signer));
    case 'chain-closed':
      return reported(closedPart(earlier.sweep));
    case 'checked':
      return {
        ...event,
        validation: { ...earlier.validation, parts: { [PLUGIN_NAME]: checkedPart(earlier.validation.chain) } },
      };
    default: {
      const own = earlier.checkIds.filter((id) => /^chain(-deploy)?:/.test(id));
      return { pluginTiers: Object.fromEntries(own.map((id) => [id, 'chain'])), ...event };
    }
  }
}
