import type { Page } from '@playwright/test';
import { Observer } from '../../browser/observer/observer.js';
import { settle } from '../../browser/observer/settle.js';
import type { App } from '../../browser/runner/job.js';
import { actAs, readState } from '../../browser/session.js';
import type { TierContext } from '../tier.js';
import { lenderAt } from '../users/lender.js';
import { pathToFollow, patternOf, type Link } from './links.js';

export const DEFAULT_MAX_PAGES = 25;
const SETTLE_MS = 10_000;

export interface FoundPage {
  path: string;
  as?: string;
  /** It answered the crawl with success. */
  hasLoaded?: boolean;
  /** The starting tree has no link to it. */
  isNew?: boolean;
}

export interface Crawl {
  pages: FoundPage[];
  /** What kept it from finding more. */
  gaps: string[];
}

/** Follows the app's own links, breadth first, as a visitor and as each user. */
export async function crawl(app: App, context: TierContext): Promise<Crawl> {
  const found: Crawl = { pages: [], gaps: [] };
  const { browser } = await context.warm.browser.get(context.env);
  const lender = lenderAt(app.sessionsUrl!);
  for (const user of [undefined, ...(app.users ?? [])]) {
    context.onStep(user ? `finding pages as ${user}` : 'finding pages');
    const session = user === undefined ? undefined : await lender.take(user, 'confirmed');
    const page = await browser.newPage({
      baseURL: app.url,
      ignoreHTTPSErrors: true,
      storageState: session?.storageState,
      acceptDownloads: false,
    });
    try {
      if (session) await actAs(page, app.url, session);
      await follow(page, new URL(app.url), user, context, found);
      if (user !== undefined) await lender.giveBack(user, await readState(page, app.url));
    } finally {
      await page.close();
    }
  }
  if (found.pages.length === 0)
    found.gaps.push(`No page was checked: ${app.url} gives none, or leads to another host.`);
  return found;
}

async function follow(
  page: Page,
  start: URL,
  as: string | undefined,
  { spec, signal }: TierContext,
  found: Crawl,
): Promise<void> {
  const { maxPages = DEFAULT_MAX_PAGES, defaults } = spec.smoke!;
  const observer = new Observer();
  await observer.track(page.context());
  const queue = new Map([[patternOf(start.pathname), start.pathname]]);
  const kept = new Set<string>();
  let visits = 0;
  for (const [pattern, path] of queue) {
    if (signal.aborted || visits++ === maxPages) break;
    if (kept.has(pattern)) continue;
    const seen = await look(page, observer, path, defaults.timeoutMs);
    // A page that does not load is kept, since its checks must say so.
    const arrival = seen ? pathToFollow({ href: page.url(), text: '' }, start.origin) : path;
    if (seen?.isOtherContent || !arrival || kept.has(patternOf(arrival))) continue;
    kept.add(patternOf(arrival));
    found.pages.push({ path: arrival, as, hasLoaded: seen?.hasLoaded });
    if (seen?.hasLogin && !spec.users)
      found.gaps.push(`${arrival} asks for a login. Name "users" in a spec to check what is behind it.`);
    for (const next of (seen?.links ?? []).flatMap((link) => pathToFollow(link, start.origin) ?? []))
      if (!queue.has(patternOf(next))) queue.set(patternOf(next), next);
  }
  if (queue.size > maxPages)
    found.gaps.push(
      `${queue.size - maxPages} more linked pages were not visited${as ? ` as ${as}` : ''}: "maxPages" is ${maxPages}.`,
    );
}

interface Seen {
  links: Link[];
  hasLoaded?: boolean;
  hasLogin?: boolean;
  /** A download, or data such as JSON. */
  isOtherContent?: boolean;
}

async function look(page: Page, observer: Observer, path: string, timeout: number): Promise<Seen | undefined> {
  try {
    const response = await page.goto(path, { timeout });
    if (response?.ok() && !/html/.test(response.headers()['content-type'] ?? 'html'))
      return { links: [], isOtherContent: true };
    await settle(observer, { limitMs: SETTLE_MS });
    const links = await page
      .locator('a[href]:not([download], [data-method], [data-turbo-method])')
      .evaluateAll((all: HTMLAnchorElement[]) =>
        all.map(({ href, textContent, ariaLabel, title }) => ({
          href: String(href),
          text: `${textContent} ${ariaLabel} ${title}`,
        })),
      );
    const hasLogin = (await page.locator('input[type=password]').count()) > 0;
    return { links, hasLogin, hasLoaded: response?.ok() };
  } catch (error) {
    return String(error).includes('Download is starting') ? { links: [], isOtherContent: true } : undefined;
  }
}
