import { PRESETS } from '../spec/schemas/presets.js';

export const USAGE = `Usage:
  harness init NAME [--template web | next | scaffold-hbar]
      Write a brief, a spec and its checks, and add the plugin to the Vitest config. It overwrites nothing.
  harness doctor [SPEC] [--recipe-only] [--ask-agent] [--ask-ledger] [--json]
      Check Node, git, the browser, the spec, its agents and its operator. Only the two --ask flags use the network.
  harness review [SPEC] [--workspace DIR] [--max-damage N] [--time-limit SECONDS] [--no-experiments] [--strict] [--json]
      Audit a spec with no model: try its checks on the seed, on a solution in DIR, and on damaged copies of that.
  harness run [SPEC] [--max-attempts N] [--agent AGENT] [--record DIR] [--frozen | --rejudge] [--no-cache]
              [--rollback] [--escalate-after N] [--stop-on-escalation] [--new] [--trials N]
              [--require-proof] [--allow-test-changes]
      Seed a workspace, let the agent build, check the result, and repair until it passes.
      --require-proof refuses a pass that no check proves; --allow-test-changes lets the original tests change.
      --record saves the agent's turns for "provider: replay". "extend" is another name for "run".
  harness run [SPEC] --continue RUN
      Resume a run: from where it was interrupted, or in a new cycle with a fresh budget.
  harness run --task TEXT (--verify-cmd LINE | --verify-plan FILE) (--agent AGENT | --run-cmd LINE)
      Work on this git project with no spec file.
  harness validate [SPEC] [--workspace DIR] [--clean-room] [--frozen] [--no-cache] [--in-place]
      Run Tiers 0-2 on a folder as it is, with no agent. --clean-room also checks a fresh export of it.
      A server, a service or "reset" runs in a copy of the folder, unless you give --in-place.
  harness validate-semantic [SPEC] [--workspace DIR] [--frozen | --rejudge] [--in-place]
      Run Tier 3 alone. --frozen only replays recordings, here and in validate; --rejudge ignores them.
  harness hook install --agent claude | codex | gemini | cursor [SPEC] [--workspace DIR] [--in-place]
      Keep that agent from stopping, in your own sessions in this project, while the checks fail.
  harness hook --agent claude | codex | gemini | cursor [SPEC] [--workspace DIR] [--in-place]
      What the installed hook runs: it validates a copy of the project, and answers in that agent's protocol.
  harness status [RUN] [--json]
      Say whether a run is alive, what passes, and what comes next.
  harness report [RUN] [--no-open] [--bundle FILE.zip]
      Open a run's HTML report, or a matrix's summary. --bundle packs it with its logs and pictures instead.
  harness approve [RUN]
      Approve the result of a run that waits at its "humanGate", or that changes the original tests.
  harness promote RUN DEST [--force]
      Deliver the commit that passed as the folder DEST. --force replaces one that exists.
  harness clean [--keep N] [--older-than DAYS] [--yes | --dry-run]
      List old runs and, if you agree, remove them. Give back the funds that killed runs left with test signers.
      Remove the copies that validate and the hook keep.
  harness agent validate CONFIG [--json]
  harness agent prepare CONFIG [--workspace DIR] [--json]
  harness agent run CONFIG --prompt TEXT [--workspace DIR] [--json]
      Check an agent's configuration, show what it would start, or give it one prompt.
  harness --help | --version

SPEC is .harness/spec.yaml unless given; doctor then takes those in specs/ too.
RUN is a run's folder, its id, or "latest".
AGENT is ${PRESETS.join(', ')} (each may add :MODEL), replay:DIR, or an HCP .toml file.
CONFIG is an AGENT, a spec, or a YAML file with the keys of "generator".

Exit status:
  0 passed   1 checks failed   2 bad spec or usage   3 infrastructure abort   4 needs a person`;
