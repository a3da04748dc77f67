import { z } from 'zod';

const cellSchema = z.union(
  [z.string(), z.number().transform(String), z.object({ text: z.string(), href: z.string().optional() })],
  'A cell is text, a number, or { text, href }.',
);

/** What a plugin shows of a run or of one validation. It is plain data, so a report needs no plugin's code. */
export const reportPartSchema = z.object({
  /** The label of its line in the terminal and the report. */
  title: z.string().optional(),
  summary: z.string().optional(),
  /** How its tear-down went. */
  closing: z.string().optional(),
  warning: z.string().optional(),
  /** The first row has the headings. */
  table: z.array(z.array(cellSchema)).optional(),
  notes: z.array(z.string()).optional(),
  /** Goes into `report.json`, under the plugin's name. */
  data: z.record(z.string(), z.unknown()).optional(),
});

export type ReportPart = z.output<typeof reportPartSchema>;

/** What `later` states replaces what `earlier` does. */
export function mergeParts(earlier: ReportPart | undefined, later: ReportPart | undefined): ReportPart {
  return { ...earlier, ...later, data: { ...earlier?.data, ...later?.data } };
}
