import type { Check } from '../../model/check.js';
import { oneLine } from '../../system/text.js';

/** The visible checks as a list. What several pages must satisfy is said once, and so is each set of pages. */
export function describeChecks(checks: Check[]): string {
  const visible = checks.filter(({ hidden }) => !hidden);
  const claimOf = ({ description, about = '' }: Check): string => oneLine(description.slice(about.length).replace(/\.$/, ''), 400);
  const pagesByClaim = new Map<string, Set<string>>();
  for (const check of visible)
    if (check.about) pagesByClaim.set(claimOf(check), (pagesByClaim.get(claimOf(check)) ?? new Set()).add(oneLine(check.about, 400)));
  const lines = new Map<Check | string, { subject: string; claims: Set<string> }>();
  for (const check of visible) {
    const pages = check.about ? [...pagesByClaim.get(claimOf(check))!] : [];
    const subject = pages.length > 1 ? `Each of ${pages.join(', ')}: ` : pages.map((page) => `${page} `).join('');
    const line = lines.get(subject || check) ?? { subject, claims: new Set() };
    lines.set(subject || check, line);
    line.claims.add(check.about ? claimOf(check) : oneLine(check.description, 400));
  }
  return [...lines.values()].map(({ subject, claims }) => `- ${subject}${[...claims].join('; ')}${subject && '.'}`).join('\n');
}
