import type { Effort, Finding, Reproduction } from '../../../model/results.js';

export interface ReportedFinding extends Finding {
  /** The assertion during which it was seen. */
  id: string;
  reproduction?: Reproduction;
}

/** What one grading's judges have gathered. Each of them starts with a fresh context, and with this. */
export class Notebook {
  /** Their words on how the app is laid out. */
  readonly layout: string[] = [];
  readonly findings: ReportedFinding[] = [];
  /** The pages of which a judge has had pictures, with `*` for each id. */
  readonly pictured = new Set<string>();
  readonly effort = new Map<string, Effort>();

  countCall(id: string, bytes: number, pictures: number): void {
    const sum = this.effort.get(id) ?? { calls: 0, bytes: 0, pictures: 0 };
    this.effort.set(id, { calls: sum.calls + 1, bytes: sum.bytes + bytes, pictures: sum.pictures + pictures });
  }
}
