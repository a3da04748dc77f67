import { listProofs, postProof } from './wall.ts';

const REFRESH_MS = 1000;

const { topicId } = (await (await fetch('/deployment.json')).json()) as { topicId: string };
const walletKey = localStorage.getItem('burnerWallet.pk');

document.body.innerHTML = `
  <h1>Proof Wall</h1>
  <p>Every proof here is a message on the topic <span data-testid="topic"></span>.</p>
  <form aria-label="Post a proof">
    <label>Proof <input name="proof" required maxlength="200" /></label>
    <button>Post</button>
  </form>
  <p role="status"></p>
  <p role="alert"></p>
  <ul aria-label="Proofs"></ul>`;

const element = <Found extends HTMLElement>(selector: string): Found => document.querySelector<Found>(selector)!;
const [field, button] = [element<HTMLInputElement>('input'), element<HTMLButtonElement>('button')];
const [status, alert] = [element('[role=status]'), element('[role=alert]')];

function showError(error: unknown): void {
  alert.textContent = error instanceof Error ? error.message : String(error);
}

async function refresh(): Promise<void> {
  const items = (await listProofs(topicId)).map((text) =>
    Object.assign(document.createElement('li'), { textContent: text }),
  );
  element('ul').replaceChildren(...items);
}

async function post(key: string): Promise<void> {
  button.disabled = true;
  status.textContent = alert.textContent = '';
  try {
    await postProof(topicId, key, field.value);
    status.textContent = 'Posted';
    field.value = '';
  } finally {
    button.disabled = false;
  }
}

element('[data-testid=topic]').textContent = topicId;
button.disabled = !walletKey;
if (!walletKey) status.textContent = 'No wallet in this browser';
element('form').addEventListener('submit', (event) => {
  event.preventDefault();
  if (walletKey) post(walletKey).catch(showError);
});
refresh().catch(showError);
setInterval(() => refresh().catch(showError), REFRESH_MS);
