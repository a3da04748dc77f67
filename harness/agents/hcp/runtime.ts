import path from 'node:path';
import { badSpec, type Problem } from '../../spec/parse/problems.js';
import type { HcpAgentConfig } from '../../spec/schemas/agent.js';
import { Redactor } from '../../system/redactor.js';
import { slug } from '../../system/text.js';
import type { AgentSettings, Turn } from '../agent.js';
import { inProject } from '../presets/program.js';
import { readHcpFile, type HcpFile } from './hcp-file.js';
import { resolveVariables } from './environment.js';
import { under } from './files.js';
import { hookWithPaths, locator, serverWithPaths } from './locate.js';
import { withVariables } from './mcp.js';
import { otherAgentSettings } from './other-agent.js';
import { HOOKS_FILE } from './pi-extension.js';
import { isPi, piProgram, piSettings } from './pi.js';
import type { Settings, HcpRequest } from './target.js';
import { problemReporter } from './toml.js';

const EMBEDDED_FOLDER = 'embedded';
const WRITTEN_TO = { model: 'models.json', mcp: 'mcp.json', hooks: HOOKS_FILE };

/** All that one turn needs, worked out without writing anything. */
export interface Runtime extends Settings {
  hcpFile: HcpFile;
  program: string;
  /** Pi's own program, if the agent is Pi. */
  pi: string | undefined;
  agentFolder: string;
  sessionsFolder: string;
  secrets: string[];
}

export type RuntimeOf = (turn: Pick<Turn, 'env' | 'stateFolder' | 'model' | 'resume'>) => Runtime;

/** Reads the file. The function that it returns throws all mistakes at once, those of the environment included. */
export function loadRuntime(config: HcpAgentConfig, { root, withheld = [] }: AgentSettings): RuntimeOf {
  const file = path.resolve(root, config.config);
  const program = inProject(config.command ?? 'pi-acp', root);
  const problemsOfFile: Problem[] = [];
  const hcpFile = readHcpFile(file, problemsOfFile);

  return (turn) => {
    if (!hcpFile) throw badSpec(problemsOfFile);
    const { hcp, envFiles } = hcpFile;
    const problems = [...problemsOfFile];
    const report = problemReporter(file, hcpFile.document, problems);
    const sources = { files: envFiles, process: { ...turn.env, ...config.env }, withheld };
    const { known, passed, ...variables } = resolveVariables(hcp, sources, report);
    const filled = hcpFile.mcpServers.map((server) => withVariables(server, known, report));
    const secrets = [variables, ...filled].flatMap((part) => part.secrets);

    const agentFolder = path.join(turn.stateFolder, `hcp-${slug(path.basename(hcp.run.agent_dir ?? 'agent'))}`);
    const sessionsFolder = `${agentFolder}-sessions`;
    const embeddedFolder = path.join(agentFolder, EMBEDDED_FOLDER);
    const locate = locator(hcpFile.inputs, embeddedFolder);
    const request: HcpRequest = {
      hcpFile,
      known,
      model: turn.model ?? config.model ?? (hcp.model.id_env ? known[hcp.model.id_env] : hcp.model.id),
      mcpServers: filled.map(({ server }) => serverWithPaths(server, locate)),
      hooks: hcpFile.hooks.map((hook) => hookWithPaths(hook, locate)),
      permissions: config.permissions,
      resumes: turn.resume !== undefined,
      agentFolder,
      sessionsFolder,
      report,
    };
    const pi = isPi([program, ...(config.args ?? [])]) ? piProgram(program, known) : undefined;
    const settings = pi ? piSettings(request, pi) : otherAgentSettings(request);
    const files = new Map([...settings.files, ...under(EMBEDDED_FOLDER, hcpFile.inputs.embedded)]);

    const redactor = new Redactor();
    redactor.add(secrets);
    for (const [section, name] of Object.entries(WRITTEN_TO)) {
      const text = settings.files.get(name)?.bytes.toString() ?? '';
      if (redactor.redact(text) === text) continue;
      report([section], `holds a secret's value, which would be written to ${name}`, 'Pass it in a variable.');
    }
    if (problems.length > 0) {
      throw badSpec(problems.map((problem) => ({ ...problem, message: redactor.redact(problem.message) })));
    }
    const folders = { HCP_CWD: hcpFile.inputs.cwd, HCP_EMBEDDED_DIR: embeddedFolder };
    const env = { ...config.env, ...passed, ...folders, ...settings.env };
    return { ...settings, env, files, hcpFile, program, pi, agentFolder, sessionsFolder, secrets };
  };
}
