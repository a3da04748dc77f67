import type { Attachment, Outcome } from '../../model/check.js';
import type { AssertionResult, ChainResult } from '../../model/results.js';
import { count } from '../../system/text.js';
import type { EventOf } from '../../store/events.js';
import { diffView } from './diff.js';
import type { RunArtifacts } from './artifacts.js';
import { evidenceAnchor, hasEvidence, STATUS_STYLES } from './grid.js';
import { markup, type Content, type Markup } from './markup.js';
import { badge, fold, list, pre, row, table } from './page.js';

const BASES: Record<AssertionResult['basis'], string> = {
  verified: 'verified by the harness',
  screenshot: 'by a screenshot alone',
  unverified: 'unverified',
};

/** All that one validation saw. */
export function validationEvidence(
  { validation }: EventOf<'checked'>,
  column: number,
  artifacts: RunArtifacts,
): Content {
  const { outcomes, semantic, chain = [] } = validation;
  const graded = semantic?.assertions ?? [];
  const isShownByJudge = ({ path }: Attachment): boolean => graded.some(({ screenshot }) => screenshot === path);
  const pictures = outcomes
    .filter((outcome) => !hasEvidence(outcome))
    .flatMap(({ id, attachments = [] }) =>
      attachments
        .filter((each) => each.name === 'screenshot' && !isShownByJudge(each))
        .map(({ path }) => picture(path, id, artifacts)),
    );
  // The checks of one route share their files, which are shown with the first.
  const shown = new Set<string>();
  const isNew = ({ path }: Attachment): boolean => shown.size < shown.add(path).size;
  const evidence = outcomes.map((outcome, index) => {
    if (!hasEvidence(outcome)) return undefined;
    const attachments = outcome.attachments?.filter(isNew);
    return finding({ ...outcome, attachments }, evidenceAnchor(column, index), artifacts);
  });
  const gradings = graded.map((each) => grading(each, artifacts));
  const transactions = chain.flatMap((result) => result.transactions);
  return [
    evidence,
    pictures.length > 0 && fold(count(pictures.length, 'screenshot'), markup`<div class="gallery">${pictures}</div>`),
    graded.length > 0 && fold(`The contract: ${count(graded.length, 'assertion')}`, gradings),
    chain.length > 0 && fold(count(transactions.length, 'transaction'), ledger(chain, column)),
  ];
}

function finding(outcome: Outcome, anchor: string, artifacts: RunArtifacts): Markup {
  const { id, status, message, details, warning, diagnostics = {}, attachments = [] } = outcome;
  const { tone, word } = STATUS_STYLES[status];
  const files = attachments.map(({ name, path }) =>
    name === 'screenshot' ? picture(path, id, artifacts) : link(name, path, artifacts),
  );
  return markup`<div class="finding ${tone}" id="${anchor}"><h4>${badge(tone, word)} <code>${id}</code></h4>
    ${[message, warning].map((text) => text && markup`<p class="words">${text}</p>`)}${pre(details)}
    ${Object.entries(diagnostics).map(([title, text]) => fold(title, pre(text)))}
    <div class="files">${files}</div></div>`;
}

function picture(path: string, caption: string, artifacts: RunArtifacts): Content {
  const { data } = artifacts.files.get(path) ?? {};
  if (!data) return link('screenshot', path, artifacts);
  return markup`<figure><img src="${data}" alt="The page at ${caption}" loading="lazy"><figcaption>${caption}</figcaption></figure>`;
}

function link(name: string, path: string, { files }: RunArtifacts): Content {
  const file = files.get(path);
  if (!file) return undefined;
  if (file.data) return markup`<a href="${file.data}" download="trace.zip">Download the ${name}</a>`;
  return markup`<a href="./${file.relative.split('/').map(encodeURIComponent).join('/')}">${name} (in the run's folder)</a>`;
}

function grading(result: AssertionResult, artifacts: RunArtifacts): Markup {
  const { id, by, passed, basis, evidence, verifications, screenshot, recording, replayFailure } = result;
  const { tone, word } = STATUS_STYLES[passed ? 'pass' : 'fail'];
  const checks = verifications.map(
    ({ code, held, observed }) =>
      markup`${badge(held ? 'good' : 'bad', held ? 'held' : 'did not hold')} <code>${code}</code>${pre(observed)}`,
  );
  const kept =
    recording && `Recording ${recording.state.replace('-', ' ')}${recording.reason ? `: ${recording.reason}` : ''}.`;
  return markup`<div class="finding ${tone}"><h4>${badge(tone, word)} <code>${id}</code></h4>
    <p class="muted">${by === 'replay' ? 'Replayed from its recording' : `Judged, ${BASES[basis]}`}. ${kept}</p>
    ${result.onlyLooked && markup`<p>${badge('warn', 'only looked')} Apart from logging in and navigating, it did nothing in the app.</p>`}
    <p class="words">${evidence}</p>${list(checks)}
    ${replayFailure && fold('Why its replay failed', pre(replayFailure))}
    ${recording?.diff && fold('What changed in its recording', diffView(recording.diff))}
    ${screenshot && picture(screenshot, id, artifacts)}</div>`;
}

function ledger(results: ChainResult[], column: number): Content {
  const rows = results.flatMap(({ id, transactions }) =>
    transactions.map(({ id: name, type, status, explorerUrl }) => {
      const shown = markup`<code>${name}</code>`;
      const linked = explorerUrl?.startsWith('https://') ? markup`<a href="${explorerUrl}">${shown}</a>` : shown;
      return row([id, linked, type, status]);
    }),
  );
  return [
    table(`Transactions of validation ${column + 1}`, ['Assertion', 'Transaction', 'Type', 'Status'], rows),
    list(results.flatMap(({ id, missing }) => missing.map((text) => `${id} lacks ${text}`))),
  ];
}
