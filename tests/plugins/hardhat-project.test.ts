/** @module-tag slow */
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { commands, Project, REPO, shellAgent, spec } from '../support/project.js';

/** It lies beneath the rerouting, so that nothing leaves this machine even if that is broken. */
const LOOPBACK_ONLY = `
  const dns = require('dns'), { TCP } = process.binding('tcp_wrap');
  const refuse = (host) => { console.error('LEFT LOOPBACK for ' + host); process.exit(9); };
  for (const name of ['connect', 'connect6']) {
    const real = TCP.prototype[name];
    TCP.prototype[name] = function (request, address, port) {
      return ['127.0.0.1', '::1'].includes(address) ? real.call(this, request, address, port) : refuse(address);
    };
  }
  const { lookup } = dns;
  dns.lookup = (host, ...rest) => (host === '127.0.0.1' ? lookup(host, ...rest) : refuse(host));`;

const CONFIG = `require('@nomicfoundation/hardhat-ethers');
  // The compiler from npm, in place of a download.
  const { version } = require('solc/package.json');
  subtask('compile:solidity:solc:get-build', async () => (
    { compilerPath: require.resolve('solc/soljson.js'), isSolcJs: true, version, longVersion: version }));
  task('deploy', async (_, hre) => { await hre.run('compile'); await require('./deploy/00_jar.js')(hre); });
  const accounts = [process.env.__RUNTIME_DEPLOYER_PRIVATE_KEY];
  module.exports = {
    solidity: { version, settings: { evmVersion: 'cancun' } },
    networks: { hederaTestnet: { url: 'https://testnet.hashio.io/api', accounts, chainId: 296 } },
  };`;

const DEPLOY = `module.exports = async ({ ethers }) => {
  const jar = await ethers.deployContract('Jar', { value: ethers.parseEther('3') });
  await jar.waitForDeployment();
  require('fs').writeFileSync('../nextjs/deployed.txt', jar.target);
};`;

const SERVER = `
  const { Client, PrivateKey, TopicCreateTransaction } = require('@hashgraph/sdk');
  const key = PrivateKey.fromStringECDSA(process.env.__RUNTIME_DEPLOYER_PRIVATE_KEY);
  const account = async (network, name) => (await fetch('https://' + network + '.mirrornode.hedera.com/api/v1/accounts/' + name)).json();
  require('http').createServer(async (request, response) => {
    const { balance } = await account('testnet', require('fs').readFileSync(__dirname + '/deployed.txt', 'utf8'));
    const client = Client.forTestnet().setOperator((await account('testnet', key.publicKey.toEvmAddress())).account, key);
    const { status } = await (await new TopicCreateTransaction().execute(client)).getReceipt(client);
    const mainnet = await account('mainnet', '0.0.2').catch((error) => error.cause.message);
    response.setHeader('content-type', 'text/html').end('The jar holds ' + balance.balance + '. Topic: ' + status.toString() + '. ' + mainnet);
  }).listen(process.env.PORT, '127.0.0.1');`;

test("a project that is laid out as scaffold-hbar, and names testnet's addresses, passes with no network", async () => {
  const hardhat = `node -r ../../loopback.cjs ${REPO}/node_modules/hardhat/internal/cli/cli.js`;
  const visibleText = ['The jar holds 300000000', 'Topic: SUCCESS', 'only testnet is simulated'];
  const project = new Project({
    'specs/x.yaml': spec({
      validators: { playwright: 'smoke.yaml' },
      chainValidation: {
        network: 'simulated',
        expose: { envVars: ['__RUNTIME_DEPLOYER_PRIVATE_KEY'] },
        deploy: { commands: [`cd packages/hardhat && CI=true ${hardhat} deploy --network hederaTestnet`] },
      },
    }),
    'smoke.yaml': {
      server: { command: 'node -r ./loopback.cjs packages/nextjs/server.js' },
      routes: [{ path: '/', assertions: { visibleText } }],
    },
    'app/package.json': { workspaces: ['packages/*'] },
    'app/loopback.cjs': LOOPBACK_ONLY,
    'app/packages/hardhat/package.json': {},
    'app/packages/hardhat/hardhat.config.js': CONFIG,
    'app/packages/hardhat/contracts/Jar.sol': 'pragma solidity ^0.8.24; contract Jar { constructor() payable {} }',
    'app/packages/hardhat/deploy/00_jar.js': DEPLOY,
    'app/packages/nextjs/server.js': SERVER,
  });
  fs.symlinkSync(`${REPO}/node_modules`, project.path('app/node_modules'));

  const { code, output } = await project.validate({ HARNESS_IN_PLACE: '1' });

  expect(code, output).toBe(0);
  expect(project.statuses).toMatchObject({
    'chain-deploy:1': 'pass',
    'playwright:route:/:text:Topic: SUCCESS': 'pass',
  });
});

test.for([
  { result: 'failure', fails: '!ok', first: 'shedules' },
  { result: 'pass', fails: 'ok', first: 'accounts/0.0.2' },
])(
  'a $result at what is not simulated ends as "cannot verify", after a repair of the app\'s own mistake',
  async ({ fails, first }) => {
    const ask = `node -e 'fetch(process.env.HARNESS_HEDERA_MIRROR_URL + "/api/v1/" + fs.readFileSync("route")).then(({ ok }) => process.exit(+${fails}))'`;
    const project = new Project({
      'specs/x.yaml': spec({
        generator: shellAgent(`if [ -f route ]; then printf schedules > route; else printf ${first} > route; fi`),
        validators: { commands: 'commands.json' },
        chainValidation: { network: 'simulated' },
      }),
      'commands.json': commands({ ask }),
    });

    const { code, output } = await project.run();

    expect([code, project.report.attempts], output).toEqual([4, 2]);
    expect(output).toContain("cannot verify command:ask: The mirror's route /schedules is not simulated.");
  },
);
