// The report's first screen.
import path from 'node:path';
import type { RunState } from '../../store/state.js';
import { clip, oneLine } from '../../system/text.js';
import { latestBriefs, type Review, type ReviewedCheck } from '../review.js';
import { evidenceAnchor } from './anchors.js';
import type { View } from './artifacts.js';
import { diffView } from './diff.js';
import { excerpt, picture } from './files.js';
import { markup, type Content } from './markup.js';
import { badge, fold, list, pre, section } from './page.js';

const MAX_UP_FRONT = 5;
const MAX_LISTED = 200;

/** A cause or a page that several failures share is shown with the first. */
export function failuresView({ failures }: Review, state: RunState, view: View): Content {
  const said = new Set<string | undefined>();
  const isNew = (text: string | undefined): boolean => said.size < said.add(text).size;
  const entries = failures.map((check, index) => {
    const { label, message, cause, pictures } = check;
    return markup`${label && badge('bad', label)}${nameOf(check, state)} ${message}
      <div class="cause">${isNew(cause) && pre(cause)}${index < MAX_UP_FRONT && isNew(pictures.after) && picturesOf(check, view)}</div>`;
  });
  return firstOf(entries);
}

export function reviewView(review: Review, state: RunState, view: View): Content {
  const { asked, newlyPassing, notChecked, notes } = review;
  const briefs = latestBriefs(asked).map(({ file, text }) => [
    markup`<p>${oneLine(text.replace(/^#+ (.*)/gm, '$1:'), 240)}</p>`,
    fold(`Brief: ${file}`, pre(text)),
  ]);
  const pictured = [...new Map(newlyPassing.map((check) => [check.pictures.after, check])).values()];
  const parts: [string, string, Content][] = [
    ['asked', 'What was asked', briefs.length > 0 && briefs],
    ['changed', 'What changed', view.change && changeView(review, view)],
    [
      'newly',
      'What newly passes',
      newlyPassing.length > 0 && [
        firstOf(newlyPassing.map((check) => nameOf(check, state))),
        markup`<div class="cause">${pictured.slice(0, MAX_UP_FRONT).map((check) => picturesOf(check, view))}</div>`,
      ],
    ],
    ['unchecked', 'What was not checked', firstOf(notChecked)],
    ['notes', 'What a person did or must know', firstOf(notes.map(({ text, quote }) => [text, excerpt(quote, view)]))],
  ];
  return markup`<div class="review">${parts.map(([id, title, body]) => body && section(id, title, body))}</div>`;
}

function changeView({ files, size, callouts }: Review, { change, maxTextBytes }: View): Content {
  const entries = files.map(
    (file) => markup`<code>${file.path}</code> <small>${file.kind}, +${file.added} −${file.removed}</small>`,
  );
  return [
    markup`<p>${change?.patch ? size : 'Nothing'}.</p>`,
    callouts.slice(0, MAX_LISTED).map((line) => markup`<p class="callout">${line}</p>`),
    firstOf(entries),
    change?.patch && fold('Total diff', diffView(clip(change.patch, 10 * maxTextBytes))),
  ];
}

function nameOf({ id, statement }: ReviewedCheck, { validations, verdict }: RunState): Content {
  const index = verdict!.validation.outcomes.findIndex((outcome) => outcome.id === id);
  return markup`<a href="#${evidenceAnchor(validations.length - 1, index)}"><code>${id}</code></a> ${statement}`;
}

function picturesOf({ id, pictures: { before, after } }: ReviewedCheck, view: View): Content {
  // Pictures are named by their content.
  if (!before || path.basename(before) === path.basename(after ?? '')) return picture(after, id, view);
  return [picture(before, 'Before', view), picture(after, 'After', view)];
}

function firstOf(items: Content[]): Content {
  const rest = items.slice(MAX_UP_FRONT);
  const unlisted = rest.length > MAX_LISTED ? [`and ${rest.length - MAX_LISTED} more`] : [];
  return (
    items.length > 0 && [
      list(items.slice(0, MAX_UP_FRONT)),
      rest.length > 0 && fold(`${rest.length} more`, list([...rest.slice(0, MAX_LISTED), ...unlisted])),
    ]
  );
}
