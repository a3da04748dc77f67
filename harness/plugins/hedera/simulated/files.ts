import { z } from 'zod';
import { entityNumber } from '../units.js';
import { checkText } from './limits.js';
import { operation, type OperationContext } from './operation.js';
import { DOLLARS } from './prices.js';
import { ensure, type StoredFile } from './state.js';
import { bytes, fileId, publicKey } from './wire.js';

// The SDK keeps a contract's bytecode in a file until it is deployed.
const INCLUDED_BYTES = 1000;

function priceOf(contents: Uint8Array): number {
  return DOLLARS.file + DOLLARS.fileByte * Math.max(contents.length - INCLUDED_BYTES, 0);
}

function signedFile(id: string, { state, requireSignature }: OperationContext): StoredFile {
  const file = state.files.get(id);
  ensure(file, 'INVALID_FILE_ID');
  ensure(file.keys.length > 0, 'UNAUTHORIZED');
  for (const key of file.keys) requireSignature(key);
  return file;
}

export const fileCreate = operation(
  'FILECREATE',
  z.object({ keys: z.object({ keys: z.array(publicKey) }).nullish(), contents: bytes, memo: z.string() }),
  ({ contents }) => priceOf(contents),
  ({ contents, memo, ...body }, { state, requireSignature }) => {
    const keys = body.keys?.keys ?? [];
    checkText(memo);
    for (const key of keys) requireSignature(key);
    const id = state.newId();
    state.files.set(id, { keys, contents: Buffer.from(contents) });
    return { entityId: id, receipt: { fileID: { fileNum: entityNumber(id) } } };
  },
);

export const fileAppend = operation(
  'FILEAPPEND',
  z.object({ fileID: fileId, contents: bytes }),
  ({ contents }) => priceOf(contents),
  ({ fileID, contents }, context) => {
    const file = signedFile(fileID, context);
    file.contents = Buffer.concat([file.contents, contents]);
    return { entityId: fileID };
  },
);

export const fileDelete = operation(
  'FILEDELETE',
  z.object({ fileID: fileId }),
  () => DOLLARS.fileDeletion,
  ({ fileID }, context) => {
    signedFile(fileID, context);
    context.state.files.delete(fileID);
    return { entityId: fileID };
  },
);
