import { readProofs } from './mirror.ts';

const posted: string[] = [];

export async function listProofs(topicId: string): Promise<string[]> {
  return [...posted, ...(await readProofs(topicId))];
}

export async function postProof(_topicId: string, _walletKey: string, text: string): Promise<void> {
  posted.unshift(text);
}
