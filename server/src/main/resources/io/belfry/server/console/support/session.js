/** Where the API key is kept: for this tab, or for this browser if the operator asks. */

// Several servers may share an origin behind one proxy.
const STORED_KEY = `belfry-key:${location.pathname}`;

/** Signing out removes this for the whole browser, which voids the key that any tab has kept. */
const SIGN_IN = `belfry-sign-in:${location.pathname}`;

const NAME = `belfry-name:${location.pathname}`;

export function apiKey() {
  if (sessionStorage.getItem(SIGN_IN) !== localStorage.getItem(SIGN_IN)) {
    dropTabKey();
  }
  return sessionStorage.getItem(STORED_KEY) ?? localStorage.getItem(STORED_KEY);
}

/**
 * @param {string} key
 * @param {boolean} remember
 */
export function keepKey(key, remember) {
  if (remember) {
    dropTabKey();
    localStorage.setItem(STORED_KEY, key);
    return;
  }
  const signIn = localStorage.getItem(SIGN_IN) ?? String(Math.random());
  localStorage.setItem(SIGN_IN, signIn);
  sessionStorage.setItem(SIGN_IN, signIn);
  sessionStorage.setItem(STORED_KEY, key);
}

/** @param {string} key one that the server has refused */
export function dropKey(key) {
  for (const storage of [sessionStorage, localStorage]) {
    if (storage.getItem(STORED_KEY) === key) {
      storage.removeItem(STORED_KEY);
    }
  }
}

export function signOut() {
  dropTabKey();
  localStorage.removeItem(STORED_KEY);
  localStorage.removeItem(SIGN_IN);
  localStorage.removeItem(NAME);
}

/** The name that the operator last gave with an action. */
export function keptName() {
  return localStorage.getItem(NAME) ?? "";
}

/** @param {string} name */
export function keepName(name) {
  localStorage.setItem(NAME, name);
}

function dropTabKey() {
  sessionStorage.removeItem(STORED_KEY);
  sessionStorage.removeItem(SIGN_IN);
}

/** The sign-in code of the link that opened the page, which then leaves the address bar. */
export function takeCode() {
  const code = new URLSearchParams(location.hash.slice(1)).get("code");
  if (code) {
    history.replaceState(null, "", location.pathname);
  }
  return code;
}
