export async function readMirror<Reply>(route: string): Promise<Reply> {
  const response = await fetch(`${import.meta.env.HARNESS_HEDERA_MIRROR_URL}/api/v1${route}`);
  if (!response.ok) throw new Error(`The mirror node answered ${response.status}.`);
  return (await response.json()) as Reply;
}

export async function readProofs(topicId: string): Promise<string[]> {
  const { messages } = await readMirror<{ messages: { message: string }[] }>(`/topics/${topicId}/messages?order=desc`);
  return messages.map(({ message }) =>
    new TextDecoder().decode(Uint8Array.from(atob(message), (byte) => byte.charCodeAt(0))),
  );
}
