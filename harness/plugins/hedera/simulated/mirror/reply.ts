export interface RestReply {
  status: number;
  body: object;
}

export function errorReply(status: number, message: string, more?: { detail: string; data?: string }): RestReply {
  return { status, body: { _status: { messages: [{ message, ...more }] } } };
}
