import { z } from 'zod';
import { mistake, nearest, numeric, regularExpression, section, text } from '../parse/fields.js';
import { entityId } from './chain.js';
import { TRANSACTION_TYPES } from './transaction-types.js';

const quantity = numeric(z.number().positive()).optional();
const movement = {
  to: entityId.optional().describe('The receiving account.'),
  amount: quantity.describe("The exact amount: HBAR, or a token's smallest unit."),
  atLeast: quantity.describe('The least amount.'),
};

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
  hbarTransfer: section(movement).optional().describe('HBAR that left the signer, fees aside.'),
  tokenTransfer: section({ tokenId: entityId.optional().describe('The token.'), ...movement })
    .optional()
    .describe('Fungible tokens that left the signer.'),
  contractResult: section({
    contractId: entityId.optional().describe('The contract.'),
    selector: selector.optional().describe('The function\'s four bytes, such as "0xa9059cbb".'),
    matches: regularExpression.optional().describe('A regular expression for the result, in hex.'),
  })
    .optional()
    .describe('A call of a contract.'),
});

export type LedgerExpectation = z.output<typeof ledgerSchema>;
