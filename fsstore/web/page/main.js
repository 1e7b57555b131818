/** @fileoverview Starts the page, and keeps it at the address's place. */

import * as api from './api.js';
import {onChange} from './changes.js';
import {showMenu} from './dialogs.js';
import {byId} from './dom.js';
import {icon} from './icons.js';
import {showMountHelp} from './mount.js';
import {clearDone, notifyError} from './notices.js';
import {join, keyOf} from './paths.js';
import {currentPlace, goTo, linkTo, resumeAfterLogin} from './place.js';
import {showPreview} from './preview.js';
import {Screen} from './screen.js';
import {acceptUploads} from './upload_inputs.js';
import {viewOf} from './views.js';

const searchField = byId('search').querySelector('input');

/** @type {Screen|undefined} */
let screen;
/** The link to what `screen` shows, and the entry of the history that did. */
let shown = {link: '', entry: 0};
let preview;
/** How far the user had scrolled, by entry of the history. */
const positions = new Map();

/** Tells a step back to an entry of the history from a new visit. */
function historyEntry() {
  if (!history.state) history.replaceState(Math.random(), '');
  return history.state;
}

function showView(place) {
  if (screen) positions.set(shown.entry, screen.grid.position);
  screen?.grid.close();
  clearDone();
  screen = new Screen(viewOf(place, reload));
  shown = {link: linkTo(place), entry: historyEntry()};
  searchField.value = place.query;
  screen.grid.focus();
  if (place.show) {
    screen.grid.reveal(keyOf(join(place.path, place.show)));
  } else if (positions.has(shown.entry)) {
    screen.grid.returnTo(positions.get(shown.entry));
  }
}

function reload() {
  showView({...currentPlace(), open: ''});
}

function followAddress() {
  const {open, ...place} = currentPlace();
  preview?.close();
  const plain = (link) => link.replace(/\?show=.*/, '');
  const staying =
      (open || preview) && plain(linkTo(place)) === plain(shown.link);
  if (!staying) showView(place);
  preview = open ? showPreview(open) : undefined;
  preview?.dismissed.then((dismissed) => {
    if (!dismissed) return;
    if (staying) return history.back();
    location.replace(linkTo(place));
  });
}

/** A link to where the user is already lists it afresh. */
function reloadOnSameLink(event) {
  const link = event.target.closest('#places a, #brand');
  if (link?.hash === (location.hash || '#/files')) reload();
}

function search(event) {
  event.preventDefault();
  const {path} = screen.view;
  const query = searchField.value.trim();
  const place = query ? {view: 'search', path, query} : {path};
  if (linkTo(place) === location.hash) return reload();
  goTo(place);
}

function offerAccount(user) {
  const signOut = () =>
      api.signOut().then(() => location.assign('login'), notifyError);
  const mount = () => showMountHelp(user);
  const commands = [
    {label: 'Use on your desktop', icon: 'desktop', run: mount},
    {label: 'Sign out', icon: 'leave', run: signOut},
  ];
  const title = `Signed in as ${user}`;
  const account = byId('account');
  byId('user').textContent = user;
  account.setAttribute('aria-label', title);
  account.addEventListener(
      'click',
      () => showMenu(title, commands, account.getBoundingClientRect()));
  byId('mount').addEventListener('click', mount);
}

async function start() {
  for (const part of document.querySelectorAll('[data-icon]')) {
    part.prepend(icon(part.dataset.icon));
  }
  offerAccount(await api.whoAmI());
  resumeAfterLogin();
  followAddress();
  addEventListener('hashchange', followAddress);
  addEventListener('click', reloadOnSameLink);
  byId('search').addEventListener('submit', search);
  onChange((change) => screen.view.follow(change));
  acceptUploads(() => screen.view.takesUploads?.() ? screen.view.path : null);
}

start().catch((error) => error.status === 401 || notifyError(error));
