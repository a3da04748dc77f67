import { clip } from '../../system/text.js';
import type { View } from './artifacts.js';
import { markup, type Content } from './markup.js';
import { fold, pre } from './page.js';

export function excerpt(text: string | undefined, { maxTextBytes }: View): Content {
  return pre(text && clip(text, maxTextBytes));
}

/** It fills the screen as a popover, which needs no script and which Escape closes. */
export function picture(path: string | undefined, caption: string, view: View): Content {
  const { data } = view.files.get(path ?? '') ?? {};
  if (!path || !data) return path && attachment('picture', path, view);
  const id = view.newPictureId();
  return markup`<figure><div class="zoom" id="${id}" popover><button popovertarget="${id}"><img src="${data}" alt="The page: ${caption}" loading="lazy"></button></div>
    <figcaption>${caption}</figcaption></figure>`;
}

/** The page may be sent alone, so it links to no file. */
export function attachment(name: string, path: string, view: View): Content {
  const file = view.files.get(path);
  if (!file) return undefined;
  const place = markup`${name}: <code>${file.relative}</code>`;
  return file.text ? fold(place, excerpt(file.text, view)) : markup`<span>${place}</span>`;
}
