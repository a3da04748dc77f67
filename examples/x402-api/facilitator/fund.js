// Gives the facilitator's new key an account, with enough for some hundred fees.
import { AccountId, PrivateKey, TransferTransaction } from '@hashgraph/sdk';
import { newClient } from './network.js';

const HBAR = 0.5;

const { X402_FACILITATOR_URL: url, HARNESS_SIGNER_ACCOUNT_ID: signer, HARNESS_SIGNER_PRIVATE_KEY: key } = process.env;
const { address } = await (await fetch(`${url}/address`)).json();
const client = newClient().setOperator(signer, PrivateKey.fromStringECDSA(key));
const transfer = new TransferTransaction()
  .addHbarTransfer(signer, -HBAR)
  .addHbarTransfer(AccountId.fromEvmAddress(0, 0, address), HBAR);
await (await transfer.execute(client)).getReceipt(client);
// The SDK leaves a timer of 10 s behind, even once its client is closed.
process.exit(0);
