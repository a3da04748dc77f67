/** A pattern with nothing in it but a text, and perhaps its anchors. */
const PLAIN = /^(\^?)((?:\{\{\w+\}\}|\\[^\w]|[^\\^$.*+?()[\]{}|])+)(\$?)$/;

/** What a regular expression asks of a text, as in `starts with "Sent"`. */
export function describePattern(source: string): string {
  const [, start, text, end] = PLAIN.exec(source) ?? [];
  if (text === undefined) return `matches the pattern /${source}/`;
  const [ifAtEnd, otherwise] = start ? ['is', 'starts with'] : ['ends with', 'contains'];
  return `${end ? ifAtEnd : otherwise} "${text.replace(/\\(.)/g, '$1')}"`;
}
