import { expect, test } from 'vitest';
import { exampleProject, failingWith, type Edit } from '../support/example.js';

const DEFECTS: Record<string, [caughtBy: string, ...Edit]> = {
  'a wrong opening balance': ['C1', 'server/bank.ts', '25_000', '25_001'],
  'a console error': ['C1', 'src/App.tsx', '  return (', "  console.error('oops');\n  return ("],
  'no credit': ['C2', 'server/bank.ts', 'target.balanceCents += amountCents;', ''],
  'a hidden fee': ['C2', 'server/bank.ts', '-= amountCents', '-= amountCents + 1'],
  'stale balances': ['C2', 'src/Home.tsx', 'await reload();', ''],
  'dropped cents': ['C2', 'src/money.ts', "Number(cents.padEnd(2, '0'))", '0'],
  'a double debit': ['C3', 'server/transfer.ts', 'byKey.get(key) ?? ', ''],
  'a reused key accepted': ['C3', 'server/transfer.ts', ' && first.amountCents === order.amountCents', ''],
  'an overdraft': ['C4', 'server/bank.ts', 'amountCents > source.balanceCents', 'false'],
  'the oldest first': ['C5', 'server/bank.ts', 'transfers.unshift', 'transfers.push'],
  'a key that never changes': ['C5', 'src/Home.tsx', 'setKey(crypto.randomUUID());', ''],
  'sideways scroll': ['C6', 'src/style.css', 'max-width: 32rem', 'width: 32rem'],
};

const RESTYLINGS: Record<string, Edit> = {
  'other colours and type': [
    'src/style.css',
    'font-family: system-ui, sans-serif;',
    'font-family: serif; color: navy; background: ivory;',
  ],
  'capitals by CSS': ['src/style.css', 'font: inherit;', 'font: inherit; text-transform: uppercase;'],
  'a wrapper and a class': [
    'src/Home.tsx',
    '<button>Send</button>',
    '<div className="row"><button className="primary">Send</button></div>',
  ],
  'the navigation moved down': ['src/style.css', 'nav {', 'nav { position: fixed; bottom: 0;'],
  'a new heading': [
    'src/Home.tsx',
    '<h1>Send money</h1>',
    '<header><h2>Move your money</h2><p>Fast and free.</p></header>',
  ],
};

test(
  'the transfer example goes from red to green, and its recordings catch defects and no restyling',
  { tags: 'slow', timeout: 1_800_000 },
  async () => {
    const project = exampleProject();

    const { code, cases, stderr } = await project.junit(['specs/transfer']);

    expect(code, stderr).toBe(0);
    expect(new Set(Object.values(cases).map(({ state }) => state))).toEqual(new Set(['passed']));
    expect(project.report.history.map(({ failing }) => failing)).toEqual([
      ['command:typecheck'],
      [
        'playwright:route:history:render',
        'playwright:route:history:console',
        'playwright:route:history:text:Transfer history',
        'playwright:test:validators/transfer/transfers.spec.ts:a retried transfer returns the first result and debits once',
      ],
      [],
    ]);
    expect(project.report.semanticValidation.assertions.map(({ recording }) => recording.state)).toEqual(
      Array(6).fill('kept'),
    );
    expect(project.artifact('prompts/repair-attempt-2.txt')).toMatch(/src\/order\.ts\(\d+,\d+\): error TS2322/);
    expect(project.artifact('prompts/repair-attempt-3.txt')).toMatch(
      /screenshot: .*\.png[^]*Uncaught TypeError[^]*at summarise \(src\/summary\.ts[^]*Received: 5000/,
    );

    const workspace = `${project.runDirectory}/workspace`;
    const replay = (edits: Edit[]) =>
      failingWith(project, workspace, ['validate-semantic', 'specs/transfer.yaml'], edits);
    expect(await replay(Object.values(RESTYLINGS))).toEqual([]);
    expect(project.report.semanticValidation.assertions.map(({ by }) => by)).toEqual(Array(6).fill('replay'));

    const toItself: Edit = ['server/bank.ts', ' || source === target', ''];
    expect(await failingWith(project, workspace, ['validate', 'specs/transfer.yaml'], [toItself])).toEqual([
      expect.stringContaining('to the same account, is refused'),
    ]);

    // Only the recording that must catch a defect is replayed, since each failure waits for its time limit.
    const contract = JSON.parse(project.read('contracts/transfer.json'));
    for (const [name, [id, ...edit]] of Object.entries(DEFECTS)) {
      const assertions = contract.assertions.filter((assertion) => assertion.id === id);
      project.write({ 'contracts/transfer.json': { ...contract, assertions } });
      expect.soft(await replay([edit]), name).toEqual([`semantic:${id}`]);
      expect(project.report.semanticValidation.assertions.map(({ by }) => by)).toEqual(['replay']);
    }
  },
);
