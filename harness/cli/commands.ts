import { createRequire } from 'node:module';
import { Command } from '@commander-js/extra-typings';
import { wholeNumber } from '../job/env-options.js';
import { PRESETS } from '../spec/schemas/presets.js';
import { usageError } from '../system/abort.js';

/** The flags of a command, as parsed. */
export type Flags<Of extends { opts(): unknown }> = ReturnType<Of['opts']>;

const { version } = createRequire(import.meta.url)('#package') as { version: string };
const SPEC = 'a spec file (default: .harness/spec.yaml)';
const RUN = 'a run\'s folder, its id, or "latest"';
const AGENT = `${PRESETS.join(', ')} (each may add :MODEL), replay:DIR, a YAML file with the keys of "generator", or an HCP .toml file`;
const CONFIG = `a spec, ${AGENT}`;
const PLANNER = 'the agent that plans and judges, if not the one that builds';
const JSON_OUTPUT = 'print JSON';
const FROZEN = 'only replay recordings, and never call the judge';
const REJUDGE = 'call the judge, and ignore recordings: for all assertions, or as in --rejudge=C1,C4';
const NO_CACHE = 'reuse nothing that an earlier check left';
const IN_PLACE = 'run a server, a service or "reset" in the folder itself, not in a copy';
const EXIT_STATUS = '0 passed   1 checks failed   2 bad spec or usage   3 infrastructure abort   4 needs a person';

function atLeast(least: number, flag: string): (value: string) => number {
  return (value) => wholeNumber(flag, value, least)!;
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** Commander's "error: unknown option" becomes "Unknown option", like our own messages. */
function asSentence(message: string): string {
  return message.replace(/^error: (.)/, (_, first: string) => first.toUpperCase());
}

export const program = new Command('harness')
  .description('Give a coding agent a brief, check what it built, and send the failures back.')
  .version(version, '-v, --version')
  .enablePositionalOptions()
  .exitOverride()
  .configureOutput({ outputError: (message, write) => write(asSentence(message)) })
  .configureHelp({ subcommandTerm: (command) => command.name() })
  .showHelpAfterError('See `harness --help`.')
  .addHelpText('after', `\n\`harness COMMAND --help\` lists a command's flags.\n\nExit status:\n  ${EXIT_STATUS}`)
  .on('command:*', ([name]: string[]) => {
    throw usageError(`There is no command "${name}".`);
  });

export const init = program
  .command('init')
  .description(
    'In a project, write the checks that are found as a recipe. Elsewhere, write a starter. Overwrites nothing.',
  )
  .argument('[NAME]', "names a starter's spec and its files, as in `harness init shop`")
  .option('--template <NAME>', 'write a starter: web (the default), next or scaffold-hbar')
  .option('--repo <URL>', 'clone this repository into the folder NAME, as a new project')
  .option('--ref <REF>', 'with --repo: its branch or tag')
  .option('--skip-install', 'with --repo: install no packages');

export const doctor = program
  .command('doctor')
  .description('Check Node, git, the browser, the spec, its agents and its operator.')
  .argument('[SPEC]', 'a spec file (default: all in specs/ and .harness/)')
  .option('--recipe-only', 'only read the files of the spec', false)
  .option('--ask-agent', 'give each agent one prompt, over the network', false)
  .option('--ask-ledger', 'ask the ledger about the operator, over the network', false)
  .option('--json', JSON_OUTPUT);

export const review = program
  .command('review')
  .description('Audit a spec with no model: try its checks on the seed, on a solution, and on damaged copies of that.')
  .argument('[SPEC]', SPEC)
  .option('--workspace <DIR>', 'a solution')
  .option('--max-damage <N>', 'how many damaged copies to try', atLeast(0, '--max-damage'), 10)
  .option('--time-limit <SECONDS>', 'when to give up', atLeast(1, '--time-limit'), 900)
  .option('--no-experiments', 'only read the spec')
  .option('--strict', 'fail on a warning too', false)
  .option('--json', JSON_OUTPUT);

export const plan = program
  .command('plan')
  .description('Have an agent write the contract for a brief, as files to read, edit and commit. It calls a model.')
  .argument('[BRIEF]', 'a Markdown file')
  .option('--task <TEXT>', 'the brief, in place of a file')
  .option('--existing', "record the app's main journeys as they are today")
  .option('--agent <AGENT>', AGENT)
  .option('--planner <AGENT>', PLANNER);

export const run = program
  .command('run')
  .alias('extend')
  .configureHelp({ commandUsage: () => 'harness run [SPEC] [options]' })
  .description('Seed a workspace, let the agent build, check it, and repair until it passes. Also called "extend".')
  .argument('[SPEC]', `${SPEC}, or a brief in Markdown, which is planned first`)
  .option('--max-attempts <N>', 'how many attempts each increment gets', atLeast(1, '--max-attempts'))
  .option('--agent <AGENT>', AGENT)
  .option('--trials <N>', 'run the spec N times, and compare', atLeast(1, '--trials'))
  .option('--continue <RUN>', `resume a run, or give it a new cycle with a fresh budget: ${RUN}`)
  .option('--new', 'start a new run, even where one could continue')
  .option('--workspace <DIR>', 'the project to work on, or the workspace of a run to continue')
  .option('--record <DIR>', 'save the agent\'s turns for "provider: replay"')
  .option('--frozen', FROZEN)
  .option('--rejudge [IDS]', REJUDGE)
  .option('--no-cache', NO_CACHE)
  .option('--rollback', 'undo a repair that broke more than it fixed')
  .option('--escalate-after <N>', 'escalate after N attempts without progress', atLeast(1, '--escalate-after'))
  .option('--stop-on-escalation', 'stop there, and ask for a person')
  .option('--require-proof', 'refuse a pass that no check proves')
  .option('--allow-test-changes', 'let the original tests change')
  .optionsGroup('With no spec file:')
  .option('--task <TEXT>', 'what to do in this git project')
  .option(
    '--verify-cmd <LINE>',
    'a command that must pass; may be repeated. With none, the checks are discovered',
    collect,
  )
  .option('--verify-plan <FILE>', 'a file that lists such commands')
  .option('--run-cmd <LINE>', 'a command to use as the agent, in place of --agent')
  .option('--plan', 'with --task: have an agent write a contract first')
  .option('--planner <AGENT>', PLANNER)
  .option('-y, --yes', 'build without asking about the plan');

export const validate = program
  .command('validate')
  .description('Check a branch against its base, or a folder as it is. It calls no model without --agent.')
  .argument('[SPEC]', SPEC)
  .option('--workspace <DIR>', "the folder to check (default: a recipe's project)")
  .option('--base <BRANCH>', 'compare the working tree with its merge base; with no spec, the checks are discovered')
  .option('--ref <BRANCH>', 'with --base: check this in place of the working tree')
  .option('--allow-test-changes', 'with --base: let the original tests change')
  .option('--require-proof', 'with --base: refuse a pass that no check proves')
  .option('--agent <AGENT>', 'with --base: have it check what the branch claims, and what it could have broken')
  .option('--task <TEXT>', 'with --base: what the branch should do, in place of its commit messages')
  .option('--url <URL>', 'check the pages of a server that is already up')
  .option('--clean-room', 'also check a fresh export of it')
  .option('--frozen', 'also replay the recordings of Tier 3')
  .option('--no-cache', NO_CACHE)
  .option('--in-place', IN_PLACE);

export const validateSemantic = program
  .command('validate-semantic')
  .description('Run Tier 3 alone.')
  .argument('[SPEC]', SPEC)
  .option('--workspace <DIR>', "the folder to check (default: a recipe's project)")
  .option('--frozen', FROZEN)
  .option('--rejudge [IDS]', REJUDGE)
  .option('--in-place', IN_PLACE);

export const login = program
  .command('login')
  .description('Open a browser in which you log in as a user, as for single sign-on, and save that session.')
  .argument('<NAME>', 'a user of the spec, with "login: { saved: true }"')
  .argument('[SPEC]', SPEC)
  .option('--workspace <DIR>', "the folder in which to start the app (default: the spec's project)")
  .option('--url <URL>', 'use a server that is already up');

export const hook = program
  .command('hook')
  .summary('Keep an agent from stopping, in your own sessions, while the checks fail.')
  .description("What the installed hook runs: it validates a copy of the project, and answers in the agent's protocol.")
  // Its flags are also those of `install`, before that word or after it.
  .enablePositionalOptions(false)
  .argument('[SPEC]', SPEC)
  .option('--agent <NAME>', 'claude, codex, gemini or cursor')
  .option('--workspace <DIR>', 'the folder to check (default: the project)')
  .option('--in-place', 'check the project itself, not a copy', false);

export const hookInstall = hook
  .command('install')
  .description("Add the hook to that agent's settings in this project.")
  .configureHelp({ showGlobalOptions: true })
  .argument('[SPEC]', SPEC);

export const status = program
  .command('status')
  .description('Say whether a run is alive, what passes, and what comes next.')
  .argument('[RUN]', RUN, 'latest')
  .option('--json', JSON_OUTPUT);

export const report = program
  .command('report')
  .description("Open a run's HTML report, or a matrix's summary.")
  .argument('[RUN]', RUN, 'latest')
  .option('--no-open', 'only print its path')
  .option('--bundle <FILE.zip>', 'pack it with its logs and pictures instead');

export const approve = program
  .command('approve')
  .description('Approve the result of a run that waits at its "humanGate", or that changes the original tests.')
  .argument('[RUN]', RUN, 'latest');

export const promote = program
  .command('promote')
  .description('Deliver the commit that passed as a folder.')
  .argument('<RUN>', RUN)
  .argument('<DEST>', 'the folder')
  .option('--force', 'replace a folder that exists', false);

export const clean = program
  .command('clean')
  .description("Remove old runs and cached copies, end background processes, and recover killed runs' test funds.")
  .option('--keep <N>', 'how many runs of each spec to keep', atLeast(0, '--keep'), 3)
  .option('--older-than <DAYS>', 'keep newer runs too', atLeast(0, '--older-than'))
  .option('-y, --yes', 'remove old runs without asking')
  .option('--dry-run', 'only list what would be removed', false);

const agent = program.command('agent').description('Try an agent, with no checks.');

export const agentValidate = agent
  .command('validate')
  .description("Check an agent's configuration.")
  .argument('<CONFIG>', CONFIG)
  .option('--json', JSON_OUTPUT);

export const agentPrepare = agent
  .command('prepare')
  .description('Show what an agent would start.')
  .argument('<CONFIG>', CONFIG)
  .option('--workspace <DIR>', 'where it would work', '.')
  .option('--json', JSON_OUTPUT);

export const agentRun = agent
  .command('run')
  .description('Give an agent one prompt.')
  .argument('<CONFIG>', CONFIG)
  .requiredOption('--prompt <TEXT>', 'what to ask')
  .option('--workspace <DIR>', 'where it works', '.')
  .option('--json', JSON_OUTPUT);
