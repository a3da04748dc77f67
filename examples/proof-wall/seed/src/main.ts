document.body.textContent = 'Nothing is built yet.';
