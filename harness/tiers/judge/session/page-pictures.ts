import type { ToolResult } from '../tools/tool.js';
import type { AssertionSession } from './assertion-session.js';
import { withoutIds } from './controls.js';
import { mayPicture } from './screenshots.js';

const SCREENS = { desktop: { width: 1280, height: 720 }, phone: { width: 375, height: 667 } };
const MAX_HEIGHT = 1600;
/** With more, the call could outlast a CLI's time limit. */
const MAX_PAGES = 4;
const TIMEOUT_MS = 5000;

type Content = ToolResult['content'];

/** Pictures each page that the session used and that is not in `pictured`. It leaves the session unfit for more steps. */
export async function picturePages(session: AssertionSession, pictured: Set<string>): Promise<Content> {
  const content: Content = [];
  const tried = new Set<string>();
  // The last comes first, while it is still as the steps left it.
  for (const { address, user = '' } of session.support.steps.all.toReversed()) {
    if (!address?.startsWith('/') || tried.size === MAX_PAGES) continue;
    const key = withoutIds(address.replace(/\?[^#]*/, ''), session.code.keptValues);
    if (pictured.has(key) || tried.has(key)) continue;
    tried.add(key);
    const pictures = await picturePage(session, user, address).catch(() => []);
    if (pictures.length > 0) pictured.add(key);
    content.push(...pictures);
  }
  const advice = 'Look at these. Give report_finding what is cut off, overlapping or unusable.';
  return content.length > 0 ? [{ type: 'text', text: advice }, ...content] : [];
}

async function picturePage(session: AssertionSession, user: string, address: string): Promise<Content> {
  const page = await session.support.pageOf(user);
  const url = session.app.origin + address;
  if (page.url() !== url) await page.goto(url, { timeout: TIMEOUT_MS });
  // A page that was deleted since, or that leads to a login now, is left for a later assertion.
  const status = session.support.observer.navigationOf(page).document?.status() ?? 200;
  if (status >= 400 || page.url() !== url) return [];
  const content: Content = [];
  for (const [name, size] of Object.entries(SCREENS)) {
    await page.setViewportSize(size);
    await session.untilDialog(session.run('await settled();'));
    if (!(await mayPicture(page, session))) return [];
    const clip = { x: 0, y: 0, width: size.width, height: MAX_HEIGHT };
    const image = await page.screenshot({ fullPage: true, clip, animations: 'disabled', timeout: TIMEOUT_MS });
    content.push(
      { type: 'text', text: `${address} at ${name} width:` },
      { type: 'image', mimeType: 'image/png', data: image.toString('base64') },
    );
  }
  return content;
}
