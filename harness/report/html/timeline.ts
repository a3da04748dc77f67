import { holds } from '../../model/check.js';
import { describeCost, totalUsage, type Usage } from '../../model/usage.js';
import { clip, count, duration } from '../../system/text.js';
import type { EventOf } from '../../store/events.js';
import { EDIT_TITLES, type Attempt, type RunState } from '../../store/state.js';
import { attemptAnchor } from './anchors.js';
import { diffView } from './diff.js';
import { validationEvidence } from './evidence.js';
import type { View } from './artifacts.js';
import { excerpt } from './files.js';
import { validationTitle } from './grid.js';
import { markup, type Content, type Markup } from './markup.js';
import { badge, facts, fold } from './page.js';

const ENTRY_BYTES = 80;

export function usageFacts({ inputTokens, cachedTokens, outputTokens, costUsd }: Usage): Record<string, Content> {
  const amount = (value: number | null): string => value?.toLocaleString('en-US') ?? 'unknown';
  return {
    'Tokens in': markup`${amount(inputTokens)}${cachedTokens ? markup` <small>${amount(cachedTokens)} cached</small>` : ''}`,
    'Tokens out': amount(outputTokens),
    Cost: describeCost(costUsd),
  };
}

/** Each attempt, edit and further validation, in the order in which they happened. */
export function timeline(state: RunState, view: View): Content {
  const { attempts, validations, edits, openTurn } = state;
  const attemptCards = attempts.map((each) => ({ at: each.turn.at, card: attemptView(each, state, view) }));
  const editCards = edits.map(({ at, by, commit }) => ({
    at,
    card: card(EDIT_TITLES[by], undefined, changes(commit, view)),
  }));
  const checkCards = validations
    .filter((checked) => !attempts.some((each) => each.checked === checked))
    .map((checked) => {
      const evidence = validationEvidence(state, validations.indexOf(checked), viewOf(checked, state, view));
      return {
        at: checked.at,
        card: card(`Checks: ${validationTitle(checked, state).toLowerCase()}`, tally(checked), evidence),
      };
    });
  return [
    [...attemptCards, ...editCards, ...checkCards]
      .toSorted((a, b) => a.at.localeCompare(b.at))
      .map((each) => each.card),
    openTurn && card(`Attempt ${openTurn.latest.attempt}`, badge('idle', 'unfinished'), prompt(openTurn.latest, view)),
  ];
}

/** The last checks are those that a reader needs, so they are cut last. */
export function viewOf(checked: EventOf<'checked'>, { validations }: RunState, view: View): View {
  return checked === validations.at(-1) ? { ...view, maxTextBytes: 10 * view.maxTextBytes } : view;
}

function card(title: string, badges: Content, body: Content, anchor?: string): Markup {
  return markup`<article${anchor && markup` id="${anchor}"`}><h3>${title} ${badges}</h3>${body}</article>`;
}

function tally({ validation: { outcomes } }: EventOf<'checked'>): Markup {
  return badge(outcomes.every(holds) ? 'good' : 'bad', `${outcomes.filter(holds).length} of ${outcomes.length} pass`);
}

function prompt({ promptFile }: EventOf<'turn-started'>, view: View): Content {
  return view.prompts.has(promptFile) && fold('Prompt', excerpt(view.prompts.get(promptFile), view));
}

function changes(commit: string, { diffs, maxTextBytes }: View): Content {
  const patch = diffs.get(commit);
  return (
    patch &&
    fold(`Diff: ${count(patch.match(/^diff --git /gm)?.length ?? 0, 'file')}`, diffView(clip(patch, maxTextBytes)))
  );
}

function attemptView(each: Attempt, state: RunState, view: View): Markup {
  const { number, started, turn, checked, rolledBack } = each;
  const calls = state.agentCalls.filter(({ attempt }) => attempt === number);
  const model = calls.findLast(({ role }) => role === 'generator')?.modelUsed ?? started.model;
  const badges = [
    checked ? tally(checked) : badge('idle', 'not checked'),
    rolledBack && badge('warn', 'rolled back'),
    !turn.changed && badge('warn', 'changed nothing'),
  ];
  let room = view.maxTextBytes;
  const activity = turn.activity
    .toReversed()
    .filter(({ text }) => (room -= text.length + ENTRY_BYTES) >= 0)
    .toReversed();
  const steps = activity.map(
    ({ atMs, kind, text }) => markup`<li class="${kind}"><time>${duration(atMs)}</time><span>${text}</span></li>`,
  );
  return card(
    `Attempt ${number}`,
    badges,
    [
      facts({
        Agent: [started.provider, model].filter(Boolean).join(' '),
        Cycle: state.plan.cycle > 1 && turn.cycle,
        Increment: state.plan.increments.length > 1 && turn.increment,
        'Agent time': duration(turn.durationMs),
        'Check time': checked?.cycle === turn.cycle && duration(checked.durationMs),
        ...usageFacts(totalUsage(calls.map(({ usage }) => usage))),
        Commit: markup`<code>${turn.commit.slice(0, 10)}</code>`,
      }),
      turn.ending !== 'finished' && markup`<p>The agent ${turn.summary}.</p>`,
      prompt(started, view),
      steps.length > 0 &&
        fold(
          `What the agent did and said${steps.length < turn.activity.length ? ': the end' : ''}`,
          markup`<ol class="activity">${steps}</ol>`,
        ),
      changes(turn.commit, view),
      checked && validationEvidence(state, state.validations.indexOf(checked), viewOf(checked, state, view)),
    ],
    attemptAnchor(number),
  );
}
