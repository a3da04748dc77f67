/** What is stored of a form's file field. */
export async function receiptOf(file) {
  if (!file?.size) return {};
  return { name: file.name, bytes: new Uint8Array(file.arrayBuffer()) };
}
