const form = document.querySelector('form');
const items = JSON.parse(localStorage.getItem('items') ?? '[]');

function show() {
  const rows = items.map((item) => Object.assign(document.createElement('li'), { textContent: item }));
  document.querySelector('ul').replaceChildren(...rows);
  document.querySelector('#empty').hidden = items.length > 0;
}

form.addEventListener('submit', (event) => {
  event.preventDefault();
  const item = new FormData(form).get('item').trim();
  if (item === '') return;
  items.push(item);
  localStorage.setItem('items', JSON.stringify(items));
  form.reset();
  show();
});

show();
