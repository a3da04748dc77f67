import type { Permissions } from '../../spec/schemas/agent.js';
import type { Environment } from '../../system/environment.js';
import type { AcpLaunch } from '../acp/launch.js';
import type { HcpFile } from './hcp-file.js';
import type { Tree } from './files.js';
import type { McpServer } from './mcp.js';
import type { Hook } from './pi-extension.js';
import type { ReportProblem } from './toml.js';

/** What an HCP file asks for in one turn, with its variables resolved. */
export interface HcpRequest {
  hcpFile: HcpFile;
  known: Environment;
  model: string | undefined;
  mcpServers: McpServer[];
  hooks: Hook[];
  permissions: Permissions;
  resumes: boolean;
  agentFolder: string;
  sessionsFolder: string;
  report: ReportProblem;
}

/** That request, translated for one kind of agent. */
export interface Settings extends Pick<AcpLaunch, 'model' | 'mcpServers' | 'env'> {
  /** For the agent folder. */
  files: Tree;
}
