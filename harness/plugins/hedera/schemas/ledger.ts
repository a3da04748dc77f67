import { z } from 'zod';
import { bestEffort } from '../../../system/errors.js';
import { ethersAbi } from '../ethers-abi.js';
import { mistake, nearest, numeric, regularExpression, section, text } from '../../../spec/parse/fields.js';
import { entityId } from './chain.js';
import { TRANSACTION_TYPES } from './transaction-types.js';

const ADDRESS = /^0x[\da-f]{40}$/i;
/** A double keeps this many digits of any number. */
const EXACT_DIGITS = 15;

function isInexact(value: unknown): boolean {
  return (
    typeof value === 'number' &&
    !Number.isSafeInteger(value) &&
    value.toExponential().replace(/\.|e.*/g, '').length > EXACT_DIGITS &&
    value > 1
  );
}

const recipient = text
  .transform((value, context) =>
    ADDRESS.test(value) || entityId.safeParse(value).success
      ? value
      : mistake(context, 'is not a Hedera id', 'Write it as "0.0.1234", or as an EVM address in quotes.'),
  )
  .optional()
  .describe('The receiving account, by id or EVM address.');

const quantity = numeric(z.number().positive());

/** Digits that a number cannot hold stay text. */
const tokenUnits = z.union([z.string(), z.number()]).transform((value, context): string | number => {
  if (typeof value === 'string' && /^[1-9]\d{15,}$/.test(value)) return value;
  const units = quantity.safeParse(value).data;
  if (isInexact(units)) return mistake(context, 'has more digits than a number holds', 'Put its digits in quotes.');
  return Number.isInteger(units)
    ? units!
    : mistake(context, 'is not a whole number above 0', "Count in the token's smallest unit.");
});

const eventValue = z
  .union([z.string(), z.number(), z.boolean()])
  .transform((value, context) =>
    typeof value === 'number' && !Number.isSafeInteger(value)
      ? mistake(context, 'cannot be held exactly as a number', 'Put it in quotes.')
      : String(value),
  );

const contractEvent = section({
  signature: text.describe('As Solidity declares it, such as "Minted(address indexed to, uint256 amount)".'),
  contractId: entityId.optional().describe('The contract that emits it.'),
  args: z.record(z.string(), eventValue).optional().describe('The values of its parameters, by name.'),
}).transform((event, context) => {
  const signature = event.signature.trim().replace(/^event\s+|\s*;$/g, '');
  const fragment = bestEffort(() => ethersAbi().EventFragment.from(signature));
  if (!fragment || fragment.anonymous)
    return mistake(
      context,
      'is not the signature of an event',
      'Write it as "Minted(address indexed to, uint256 amount)".',
      'signature',
    );
  // Of an indexed text or list, a log holds only the hash.
  const readable = fragment.inputs.filter(
    ({ name, indexed, type }) => name && !(indexed && /^(string|bytes$|tuple)|]$/.test(type)),
  );
  const names = readable.map(({ name }) => name);
  const unknown = Object.keys(event.args ?? {}).find((name) => !names.includes(name));
  if (unknown === undefined) return { ...event, signature };
  return mistake(
    context,
    `has "${unknown}", which cannot be read from that event`,
    `Its values are: ${names.join(', ') || 'none'}.`,
    'args',
  );
});

const selector = text.transform((value, context) =>
  /^0x[\da-f]{8}$/i.test(value)
    ? value.toLowerCase()
    : mistake(context, 'is not a function selector', 'Write its four bytes, as "0xa9059cbb".'),
);

const transactionType = text.transform((value, context) => {
  const name = value.replace(/[_\s]/g, '').toUpperCase();
  if (TRANSACTION_TYPES.includes(name)) return name;
  const meant = nearest(name, TRANSACTION_TYPES);
  const remedy = meant ? `Did you mean ${meant}?` : `Use the mirror node's name: ${TRANSACTION_TYPES.join(', ')}.`;
  return mistake(context, 'is not a type of transaction', remedy);
});

/** What an assertion must leave on the ledger. Each part must be met by a successful transaction of the signer. */
export const ledgerSchema = section({
  transactionType: transactionType.optional().describe("The mirror node's name for its type, such as TOKENMINT."),
  topicMessage: section({
    topicId: entityId.optional().describe('The topic.'),
    matches: regularExpression.optional().describe('A regular expression for the message.'),
  })
    .optional()
    .describe('A message to a topic.'),
  hbarTransfer: section({
    to: recipient,
    amount: quantity.optional().describe('The exact amount, in HBAR.'),
    atLeast: quantity.optional().describe('The least amount.'),
  })
    .optional()
    .describe('HBAR that left the signer, fees aside.'),
  tokenTransfer: section({
    tokenId: entityId.optional().describe('The token, or the contract of an ERC-20.'),
    to: recipient,
    amount: tokenUnits.optional().describe("The exact amount, in the token's smallest unit."),
    atLeast: tokenUnits.optional().describe('The least amount.'),
  })
    .optional()
    .describe('Fungible tokens that left the signer.'),
  contractResult: section({
    contractId: entityId.optional().describe('The contract.'),
    selector: selector.optional().describe('The function\'s four bytes, such as "0xa9059cbb".'),
    matches: regularExpression.optional().describe('A regular expression for the result, in hex.'),
  })
    .optional()
    .describe('A call of a contract.'),
  contractEvent: contractEvent.optional().describe('An event that a call emitted.'),
});

export type LedgerExpectation = z.output<typeof ledgerSchema>;
