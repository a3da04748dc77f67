/** A request and its status, as an observer's event has them: `DELETE /notes/7 404`. */
const EXCHANGE = /^([A-Z]+) ([^\s?#]+)\S* (\d{3})$/;

/** A part of a path that has a digit in it, or that was kept, is taken for an id. */
export function withoutIds(path: string, kept: string[]): string {
  return path.replace(/[^/]+/g, (part) => (/\d/.test(part) || kept.includes(part) ? '*' : part));
}

/**
 * The refusals beside which the same request never succeeded. A wrong address, a missing token or a bad body is refused
 * too, so each of them may have met something other than the rule that it is to show.
 */
export function lackingControl(sent: string[], ofPages: string[], kept: string[]): string[] {
  const parse = (exchange: string): { endpoint: string; isRefused: boolean; isSuccess: boolean } => {
    const [, method, path = '', status = ''] = EXCHANGE.exec(exchange) ?? [];
    // A form's success is often a redirect. That of a GET may be the way to a login.
    const isSuccess = status.startsWith('2') || (status.startsWith('3') && method !== 'GET');
    return { endpoint: `${method} ${withoutIds(path, kept)}`, isRefused: status.startsWith('4'), isSuccess };
  };
  const successes = [...sent, ...ofPages].map(parse).filter(({ isSuccess }) => isSuccess);
  return sent.filter((exchange) => {
    const { endpoint, isRefused } = parse(exchange);
    return isRefused && !successes.some((success) => success.endpoint === endpoint);
  });
}
