import { groupByCause } from '../../model/causes.js';
import { evidenceOf, failureHeading, type Outcome } from '../../model/check.js';
import { VENDORED_FAILURES } from '../../model/workspace-layout.js';
import { clip, indent } from '../../system/text.js';
import { vendorEvidence, withVendoredFiles } from '../../workspace/vendor-evidence.js';

const SEE_FILE = `Some of the evidence did not fit here. ${VENDORED_FAILURES} has every failure in full.`;
const GROUPED = `"Same cause" is a guess. ${VENDORED_FAILURES} has every failure in full.`;
const SEPARATOR = '\n\n';

const size = (text: string): number => Buffer.byteLength(text);

/** Puts into the workspace what `describeFailures` refers to: every failure in full, and its files. */
export function vendorFailures(workspace: string, failures: Outcome[]): Promise<void> {
  return vendorEvidence(workspace, failures, listFailures(failures, Infinity));
}

export function describeFailures(failures: Outcome[], maxBytes: number): string {
  const grouped = groupByCause(failures);
  const note = grouped.every((each) => failures.includes(each)) ? '' : SEPARATOR + GROUPED;
  const list = listFailures(grouped, maxBytes - size(note));
  return list.endsWith(SEE_FILE) ? list : list + note;
}

/**
 * The failures as Markdown, within a size. Ids come before evidence, and the room that short evidence leaves goes to
 * the longer. Evidence is indented, so that nothing in it can pass for a heading or close a fence.
 */
function listFailures(failures: Outcome[], maxBytes: number): string {
  const entries = failures.map((failure) => ({
    heading: failureHeading(failure.id),
    evidence: indent(evidenceOf(withVendoredFiles(failure))),
  }));
  const join = (list: typeof entries): string =>
    list.flatMap(({ heading, evidence }) => (evidence ? [heading, evidence] : [heading])).join(SEPARATOR);
  const whole = join(entries);
  if (size(whole) <= maxBytes) return whole;

  let room = maxBytes - size(SEE_FILE);
  const listed = entries.filter(({ heading }) => (room -= size(heading) + 2 * SEPARATOR.length) >= 0);
  const byLength = listed.toSorted((a, b) => size(a.evidence) - size(b.evidence));
  for (const [index, entry] of byLength.entries()) {
    entry.evidence = shorten(entry.evidence, Math.floor(room / (byLength.length - index)));
    room -= size(entry.evidence);
  }
  return `${join(listed)}${SEPARATOR}${SEE_FILE}`.trimStart();
}

function shorten(evidence: string, maxBytes: number): string {
  // The cut starts two new lines, which need their indent too.
  return size(evidence) <= maxBytes ? evidence : clip(evidence, maxBytes - 8).replace(/^(?=.)(?! {4})/gm, '    ');
}
