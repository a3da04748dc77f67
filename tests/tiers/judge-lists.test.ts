/** @module-tag slow */
import { expect, test } from 'vitest';
import { judgedProject, rawJudge } from '../support/judged-app.js';

/** Each reset gives the one note a new id. Only a request with the owner's header may delete it. */
const NOTES = `
  let id = crypto.randomUUID();
  require('node:http').createServer((request, response) => {
    const send = (status, type, body) => response.writeHead(status, { 'content-type': type }).end(body);
    if (request.url === '/reset') return send(200, 'text/plain', (id = crypto.randomUUID(), ''));
    if (request.url === '/api/notes') return send(200, 'application/json', JSON.stringify({ notes: [{ id }] }));
    if (request.headers.expired) return response.writeHead(303, { location: '/login?next=/' }).end();
    if (request.method === 'DELETE') {
      const may = request.headers.owner || process.env.UNGUARDED;
      return send(may && request.url === '/notes/' + id ? 200 : 404, 'application/json', '{}');
    }
    if (request.url === '/ask') return send(200, 'text/html', '<button onclick="textContent = confirm(1)">Ask</button>');
    if (request.url === '/boom') return send(200, 'text/html', '<button onclick="missing.call()">Print</button>');
    send(200, 'text/html', \`<h1>Notes</h1><a href="/notes/\${id}">Open</a>
      <select id="size"><option>Small<option selected>Large</select>
      <div style="height: 0; overflow: hidden"><input id="closed"></div>
      <input id="keys" onkeyup="count.textContent++"><p id="count">0</p>
      <p id="card" style="width: 80px; user-select: none">Card</p><section id="done" style="height: 90px"></section>
      <button onclick="box.showModal()">Edit</button>\${'<p>A line</p>'.repeat(200)}<p id="end">End</p>
      <dialog id="box"><button>Keep it</button></dialog>
      <script>
        let moves = -1;
        card.onpointerdown = () => (moves = 0);
        onpointermove = () => moves >= 0 && moves++;
        done.onpointerup = () => moves > 8 && done.append(card);
        onpointerup = () => (moves = -1);
      </script>\`);
  }).listen(process.env.PORT, '127.0.0.1');`;

const PRELUDE = `
  const answers = {};
  const open = { do: 'browser_navigate', url: '/' };
  const heading = { do: 'verify_text', target: 'h1', equals: 'Notes' };
  const start = async (id, ...steps) => (await call('start_assertion', { id, steps })).text;
  const run = async (...steps) => (await call('run_steps', { steps })).text;
  const pass = async (id, more) => {
    let { text } = await call('give_verdict', { id, passed: true, evidence: 'Seen.', ...more });
    while (text.includes('Call await_review')) text = text.replace(/.*/, (await call('await_review')).text);
    return text;
  };`;

async function judgeNotes(assertions: string[], script: string) {
  const judge = rawJudge(`${PRELUDE}\n${script}\nfs.writeFileSync('../answers.json', JSON.stringify(answers));`);
  const files = { 'app/server.cjs': NOTES, 'brief.md': '# Notes\n\nThe page is headed **My own notes**.' };
  const keys = {
    prd: 'brief.md',
    reset: `node -e "fetch('{url}/reset')"`,
    users: { ada: { headers: { owner: 'ada' } } },
  };
  const project = judgedProject(assertions, judge, files, keys);
  const { code, output } = await project.validateSemantic();
  const answers = JSON.parse(project.read(project.copied('answers.json')));
  return { project, code, output, answers, results: project.report.semanticValidation.assertions };
}

test('a refusal counts only with a kept id and its control, and then catches a removed guard', async () => {
  const { project, code, output, answers } = await judgeNotes(
    ['Only its owner can delete a note.'],
    `const remove = (path, status, headers = []) => ({ do: 'verify_http', method: 'DELETE', path, status, headers });
    const copied = "/" + /notes\\/[\\w-]+/.exec(await start('C1', open, heading))[0];
    await run(remove(copied, 404), remove(copied, 303, [{ name: 'expired', value: 'yes' }]));
    answers.alone = await pass('C1');
    answers.stale = await pass('C1', { noControl: 'I am no owner.' });
    await start('C1', open,
      { do: 'keep_value', name: 'link', target: 'a', attribute: 'href' },
      remove('{{link}}', 404),
      { do: 'verify_http', path: '/api/notes', status: 200 },
      { do: 'keep_value', name: 'id', field: 'notes.0.id' },
      remove('/notes/{{id}}', 200, [{ name: 'owner', value: 'yes' }]));
    answers.kept = await pass('C1');`,
  );

  expect(code, output).toBe(0);
  expect(answers).toEqual({
    alone: expect.stringMatching(/no pass yet: .*DELETE \/notes\/\S+ 404.*Add its control/),
    stale: expect.stringMatching(/does not count: it holds "[\w-]{36}", which came from the app.*keep_value/),
    kept: expect.stringMatching(/^Recorded\. /),
  });
  project.env.UNGUARDED = '1';
  expect((await project.validateSemantic('--frozen')).code).toBe(1);
  expect(project.evidence('semantic:C1')).toMatch(/Expected: 404\s+Received: 200/);
});

test('a refusal of a copied id, with no better try, is neither a pass nor a recording', async () => {
  const { project, code } = await judgeNotes(
    ['A visitor cannot delete a note.'],
    `const path = '/' + /notes\\/[\\w-]+/.exec(await start('C1', open, heading))[0];
    await run({ do: 'verify_http', method: 'DELETE', path, status: 404 });
    await pass('C1');`,
  );

  expect(code).toBe(4);
  expect(project.evidence('semantic:C1')).toContain('404 has no control');
  project.env.UNGUARDED = '1';
  expect((await project.validateSemantic('--frozen')).code).toBe(1);
  expect(project.evidence('semantic:C1')).toContain('has no recording');
});

test('steps tell the truth, a list stops at a failure, and other defects are findings', async () => {
  const { project, code, answers, results } = await judgeNotes(
    ['A card can be moved.', 'The page has a heading.'],
    `answers.misspelt = await start('C1', open, { do: 'verify_http', path: '/', status: 200, matches: 'x' });
    const ask = [{ do: 'switch_user', user: 'ada' }, { do: 'browser_navigate', url: '/ask' }, { do: 'browser_click', target: 'button' }];
    answers.leftOpen = await start('C1', ...ask,
      { do: 'browser_handle_dialog', accept: true },
      { do: 'verify_text', target: 'button', equals: 'true' },
      ask.at(-1));
    answers.closed = await start('C1', open, heading, { do: 'browser_type', target: '#closed', text: 'x' }, heading);
    await run(heading);
    answers.gap = await pass('C1');
    answers.stuck = await run({ do: 'browser_drag', startTarget: '#card', endTarget: 'h1' });
    answers.dialog = await run({ do: 'browser_click', target: "getByText('Edit')" });
    answers.whole = await start('C1', open,
      { do: 'read_value', target: '#nothing' },
      { do: 'verify_text', target: '#size', equals: 'Large' },
      { do: 'browser_focus', target: '#keys' },
      { do: 'verify_state', target: '#keys', state: 'focused' },
      { do: 'browser_type', target: '#keys', text: 'abc', slowly: true },
      { do: 'verify_text', target: '#count', equals: '3' },
      { do: 'browser_drag', startTarget: '#card', endTarget: '#done' },
      { do: 'verify_text', target: '#done', equals: 'Card' },
      { do: 'browser_scroll', target: '#end' },
      { do: 'verify_measurement', expression: 'scrollY > 0' },
      { do: 'switch_user', user: '(visitor 2)' }, open,
      { do: 'verify_text', target: '#count', equals: '0' });
    answers.pictures = await pass('C1');
    await call('report_finding', { id: 'C1', summary: 'The list is cramped.' });

    await start('C2', open);
    await call('give_verdict', { id: 'C2', passed: false, evidence: 'I saw none.' });
    await start('C2', open, heading, heading);
    answers.noPictures = await pass('C2');
    const finding = async (more) => (await call('report_finding', { id: 'C2', ...more })).text;
    answers.invented = await finding({ summary: 'No logo.', quote: 'The page has a large logo.', steps: [open] });
    answers.noCrash = await finding({ summary: 'It crashes.', crash: true, steps: [open] });
    const print = [{ do: 'browser_navigate', url: '/boom' }, { do: 'browser_click', target: 'button' }];
    await finding({ summary: 'Print crashes.', crash: true, steps: print });
    await finding({ summary: 'Wrong title.', quote: 'The page is headed My own notes', steps: [open, { ...heading, equals: 'My own notes' }] });`,
  );

  expect(answers).toEqual({
    misspelt: expect.stringMatching(/^Nothing ran, since step 2 is wrong: .*"matches"/),
    leftOpen: expect.stringMatching(/^A dialog is open[^]*5\. verify_text: HELD/),
    closed: expect.stringMatching(/3\. browser_type: ERROR .*closed panel.*\nStep 4 and those after it did not run/),
    gap: expect.stringContaining('no pass yet: browser_type was refused or ended in an error'),
    stuck: expect.stringContaining('The drag moved nothing'),
    dialog: expect.stringMatching(/^The page shows a dialog:\n.*dialog.*\n.*Keep it/),
    whole: expect.stringContaining('14. verify_text: HELD'),
    pictures: expect.stringMatching(/^Recorded\. [^]*\/ at desktop width:\n+\/ at phone width:/),
    noPictures: expect.not.stringContaining('width'),
    invented: expect.stringContaining('The brief has no such line'),
    noCrash: expect.stringContaining('no uncaught exception'),
  });
  expect({ code, failing: project.failing }).toEqual({ code: 1, failing: ['semantic:C2'] });
  expect(project.evidence('semantic:C2')).toMatch(
    /C2 held, but[^]*Finding: Print crashes[^]*missing is not defined[^]*The brief says: The page is headed/,
  );
  expect(results).toMatchObject([
    { recording: { state: 'kept' }, findings: [{ blocks: false }], effort: { pictures: 2 } },
    { reopened: [{ passed: false, evidence: 'I saw none.' }], effort: { calls: 8 } },
  ]);
  expect(results[1].steps.map(({ picture }) => Boolean(picture))).toEqual([true, true, false]);
  expect(project.artifact('prompts/validator-attempt-0.txt')).toContain('headed **My own notes**');
});

test("a later group's judge has the notes of the first, and its crash loses none of their recordings", async () => {
  const judge = rawJudge(`${PRELUDE}
    const prompt = fs.readFileSync(process.argv.at(-1), 'utf8');
    if (!prompt.includes('### C1')) process.exit(1);
    await start('C1', { do: 'verify_http', path: '/', status: 200, bodyMatches: 'Lock' });
    await pass('C1', { layout: 'The count is #count.' });
    for (const id of ['C2', 'C3', 'C4', 'C5']) {
      await start(id, { do: 'verify_http', path: '/key', status: 200 });
      await call('give_verdict', { id, passed: false, evidence: 'It has no key.' });
    }`);
  const project = judgedProject(Array(9).fill('It has a lock.'), judge);

  const { code, output } = await project.validateSemantic();

  expect(code, output).toBe(3);
  expect(project.read('recordings/x/C1.spec.mjs')).toContain('/Lock/');
  const later = project.artifact('prompts/validator-attempt-0-2.txt');
  expect(later.match(/(?<=^### ).*/gm)).toEqual(['C6', 'C7', 'C8', 'C9']);
  expect(later).toContain('The count is #count.');
});
