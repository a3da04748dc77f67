import { findChromium } from '../../harness/browser/chromium.js';

/** The projects under test have a scratch HOME, in which they would not find Playwright's own browser. */
export default async function setup() {
  process.env.HARNESS_CHROMIUM ||= await findChromium(process.env);
}
