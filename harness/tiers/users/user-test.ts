// What the user's own files get for "@playwright/test": the observed `test`, whose contexts act as the spec's users.
import { writeFileSync } from 'node:fs';
import type { APIRequestContext, BrowserContext, BrowserContextOptions, Page } from '@playwright/test';
import { readJob } from '../../browser/runner/job.js';
import { test as observed } from '../../browser/runner/observed-test.js';
import { actAs, mergeStates, readState, type Session } from '../../browser/session.js';
import { storageStateVariable } from '../../spec/users.js';
import { lenderAt } from './lender.js';
import { addToRequests } from './request-headers.js';

export * from '@playwright/test';

type Options = Pick<BrowserContextOptions, 'storageState' | 'extraHTTPHeaders'>;
type Factory<Context> = { newContext(options?: Options): Promise<Context> };

const { app, project } = readJob();
const users = project === 'tests' ? (app?.users ?? []) : [];
const fileOf = (user: string): string => process.env[storageStateVariable(user)]!;
const sessions = new Map<string, Session>();
/** Those whose sessions a test has had since they were last seen to work. */
const used = new Set<string>();
/** The options of the test that runs, from which each new context starts. */
let inherited: Options = {};

async function borrow(user: string, need: 'current' | 'confirmed'): Promise<void> {
  const session = await lenderAt(app!.sessionsUrl!).take(user, need);
  sessions.set(user, session);
  used.delete(user);
  writeFileSync(fileOf(user), JSON.stringify(mergeStates(app!.wallet, session.storageState)));
}

function ownerOf({ storageState }: Options): string | undefined {
  return users.find((user) => fileOf(user) === storageState);
}

export const test = observed.extend<{ harnessSessions: void }, { harnessUsers: void }>({
  harnessUsers: [
    async ({ browser, playwright }, use, { project: { metadata, use: stated } }) => {
      // A worker also starts after a test has failed, which may have ended a session.
      for (const user of users) await borrow(user, 'confirmed');
      inherited = { storageState: stated.storageState };
      const additionsFor = (own: Options = {}): Session => {
        const options = { ...inherited, ...own };
        const owner = ownerOf(options);
        if (owner) used.add(owner);
        const headers = options.extraHTTPHeaders ? {} : (sessions.get(metadata.user)?.headers ?? {});
        return { storageState: mergeStates(), ...sessions.get(owner ?? ''), headers };
      };
      const equipClient = (client: APIRequestContext, { headers }: Session): void =>
        addToRequests(client, app!.url, headers);
      const undos = [
        onNewContext<BrowserContext>(browser, additionsFor, (context, session) => {
          equipPages(context, session);
          equipClient(context.request, session);
        }),
        onNewContext(playwright.request as Factory<APIRequestContext>, additionsFor, equipClient),
      ];
      await use();
      for (const undo of undos) undo();
    },
    { scope: 'worker', auto: users.length > 0, box: true, timeout: 0 },
  ],
  harnessSessions: [
    async ({ storageState, extraHTTPHeaders }, use) => {
      for (const user of used) await borrow(user, 'confirmed');
      inherited = { storageState, extraHTTPHeaders };
      await use();
    },
    { auto: users.length > 0, box: true, timeout: 0 },
  ],
  async page({ page, storageState }, use) {
    await use(page);
    const owner = ownerOf({ storageState });
    const state = owner && (await readState(page, app!.url).catch(() => undefined));
    if (state) await lenderAt(app!.sessionsUrl!).giveBack(owner, state);
  },
});

export default test;

/** Playwright has no option for `sessionStorage`, and its `extraHTTPHeaders` would send a token to every host. */
function onNewContext<Context>(
  factory: Factory<Context>,
  additionsFor: (options?: Options) => Session,
  equip: (context: Context, session: Session) => void,
): () => void {
  const { newContext } = factory;
  factory.newContext = async (options) => {
    const session = additionsFor(options);
    const context = await newContext.call(factory, options);
    equip(context, session);
    return context;
  };
  return () => (factory.newContext = newContext);
}

function equipPages(context: BrowserContext, session: Session): void {
  const ready = new Map<Page, Promise<void>>();
  context.on('page', (page) =>
    ready.set(
      page,
      actAs(page, app!.url, session).catch(() => {}),
    ),
  );
  const newPage = context.newPage.bind(context);
  context.newPage = async () => {
    const page = await newPage();
    await ready.get(page);
    return page;
  };
}
