import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import solc from 'solc';

const sources = readdirSync('contracts').map((file) => [file, { content: readFileSync(`contracts/${file}`, 'utf8') }]);
const settings = { evmVersion: 'cancun', outputSelection: { '*': { '*': ['abi', 'evm.bytecode.object'] } } };
const input = { language: 'Solidity', sources: Object.fromEntries(sources), settings };
const { contracts = {}, errors = [] } = JSON.parse(solc.compile(JSON.stringify(input)));

for (const { formattedMessage } of errors) console.error(formattedMessage);
if (errors.some(({ severity }) => severity === 'error')) process.exit(1);

mkdirSync('artifacts', { recursive: true });
for (const [name, { abi, evm }] of Object.values(contracts).flatMap(Object.entries))
  writeFileSync(`artifacts/${name}.json`, JSON.stringify({ abi, bytecode: `0x${evm.bytecode.object}` }));
