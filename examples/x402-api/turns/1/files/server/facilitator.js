export async function askFacilitator(route, body) {
  const post = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
  return (await fetch(process.env.X402_FACILITATOR_URL + route, body ? post : {})).json();
}
