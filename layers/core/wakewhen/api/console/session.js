// The key and the watches' secrets. They are kept for this tab only, and never in its address.

export const session = {
  /** The reply of /v1/whoami, once the key has been accepted. */
  identity: null,
  /** Why the sign-in screen is showing, if the user did not ask for it. */
  farewell: "",
};

export const savedKey = () => sessionStorage.getItem("wakewhen.key");
export const saveKey = (key) => sessionStorage.setItem("wakewhen.key", key);
export const isAdmin = () => session.identity?.key.role === "admin";
export const isOwn = (record) => record.user === session.identity?.key.user;
export const permission = (tool) => session.identity.tools.find((each) => each.tool === tool);

export function signOut(farewell = "") {
  sessionStorage.clear();
  Object.assign(session, { identity: null, farewell });
}

/** The code in the address, if it is a sign-in link. The link is then taken out of the tab's history. */
export function takeCodeFromAddress() {
  const given = /^#code=(\w+)/.exec(location.hash);
  if (given) history.replaceState(null, "", "#/");
  return given?.[1];
}

/** The secret in pasted text, such as a wait address or command, and the ref that it starts with. */
export function findSecret(text) {
  const found = /mon_([0-9a-f]{8})[0-9a-f]{32}/.exec(text);
  return found && { secret: found[0], ref: `m-${found[1]}` };
}

export const savedSecret = (ref) => sessionStorage.getItem(`wakewhen.${ref}`);
export const saveSecret = (ref, secret) => sessionStorage.setItem(`wakewhen.${ref}`, secret);
export const forgetSecret = (ref) => sessionStorage.removeItem(`wakewhen.${ref}`);

/** Show the view at `hash`, afresh even if it is showing already. `handover` goes to that view and is not kept. */
export function go(hash = location.hash, handover = null) {
  if (hash !== location.hash) history.pushState(null, "", hash);
  dispatchEvent(new CustomEvent("go", { detail: handover }));
}
