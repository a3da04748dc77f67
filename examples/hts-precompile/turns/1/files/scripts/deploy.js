import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { connect } from '../src/network.js';

const client = connect(process.env.HARNESS_SIGNER_PRIVATE_KEY, process.env.HARNESS_HEDERA_RELAY_URL);
const { abi, bytecode } = JSON.parse(readFileSync('artifacts/TokenForge.json', 'utf8'));

const hash = await client.deployContract({ abi, bytecode });
const { status, contractAddress: address } = await client.waitForTransactionReceipt({ hash });
if (status !== 'success') throw new Error(`The deployment ${hash} failed.`);

mkdirSync('public', { recursive: true });
writeFileSync('public/deployment.json', JSON.stringify({ address, abi }));
console.log(`Deployed TokenForge at ${address}.`);
