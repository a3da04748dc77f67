document.body.textContent = 'Nothing here yet.';
