/**
 * One line for each agent preset. The schema, the usage text and the budget check derive from this table, and the
 * type checker then requires the preset itself in `agents/presets/all.ts`.
 */
const PRESET_TABLE = {
  cursor: { reportsCost: false },
  claude: { reportsCost: true },
  codex: { reportsCost: false },
  gemini: { reportsCost: false },
  opencode: { reportsCost: true },
};

export type PresetName = keyof typeof PRESET_TABLE;

export const PRESETS = Object.keys(PRESET_TABLE) as PresetName[];

/** False for a provider that is not a preset: only a run shows whether that one reports its cost. */
export function neverReportsCost(provider: string): boolean {
  return PRESETS.some((name) => name === provider && !PRESET_TABLE[name].reportsCost);
}
