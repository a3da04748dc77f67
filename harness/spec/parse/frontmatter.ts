import { parseDocument } from 'yaml';

export interface Frontmatter {
  fields?: Record<string, unknown>;
  /** Why there are no fields. */
  fault?: string;
  body: string;
}

/** Splits a Markdown file into its leading YAML and the rest. */
export function frontmatterOf(text: string): Frontmatter {
  const whole = text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
  const [, head, body = whole] = /^--- *\n([^]*?)^--- *$([^]*)/my.exec(whole) ?? [];
  if (head === undefined) return { fault: 'does not start with frontmatter between two "---" lines', body };
  try {
    const document = parseDocument(head, { prettyErrors: false });
    if (document.errors[0]) throw document.errors[0];
    const fields: unknown = document.toJS();
    if (fields && typeof fields === 'object' && !Array.isArray(fields)) return { fields: { ...fields }, body };
    return { fault: 'has frontmatter with no keys', body };
  } catch (error) {
    return { fault: `has frontmatter that is not valid YAML (${(error as Error).message})`, body };
  }
}
