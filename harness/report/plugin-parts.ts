import { mergeParts } from '../model/report-part.js';
import { BUILT_IN } from '../plugins/index.js';
import type { RunState } from '../store/state.js';

/** A plugin's line in the terminal and the report. */
export interface PluginSummary {
  name: string;
  title: string;
  summary: string;
}

/** What the plugins say of the run and of its last checks. `data` is by the plugin's name. */
export function pluginPartsOf({ parts, verdict }: RunState): {
  summaries: PluginSummary[];
  warnings: string[];
  data: Record<string, unknown>;
} {
  const checked = verdict?.validation.parts ?? {};
  const all = Object.keys({ ...parts, ...checked }).map((name) => ({
    ...mergeParts(parts[name], checked[name]),
    name,
    summary: [parts[name]?.summary, checked[name]?.summary, parts[name]?.closing].filter(Boolean).join(', '),
  }));
  return {
    summaries: all.flatMap(({ name, title = name, summary }) => (summary ? { name, title, summary } : [])),
    warnings: all.flatMap(({ warning }) => warning || []),
    data: Object.fromEntries([
      ...BUILT_IN.map(({ name }) => [name, null]),
      ...all.map(({ name, data }) => [name, data]),
    ]),
  };
}
