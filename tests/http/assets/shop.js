const me = await fetch('/whoami');
if (me.status === 401) {
  location.assign('/login');
} else {
  document.querySelector('#order').onclick = async () => {
    const headers = {'X-Requested-With': 'fetch'};
    const response = await fetch('/orders', {method: 'POST', headers});
    document.querySelector('#answer').textContent = await response.text();
  };
  document.querySelector('#user').textContent = (await me.json()).user;
}
