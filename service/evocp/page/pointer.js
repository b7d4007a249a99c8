// Holding the layout still during a click, which is lost if its target moves before the release.

let released = null; // A promise, while a pointer is down.
let resolve, timer;

function press({ button, target }) {
  // A menu that opens on the press swallows the release.
  if (button !== 0 || target.closest?.("select")) return;
  clearTimeout(timer);
  released ??= new Promise((done) => (resolve = done));
}

function release() {
  // The click follows the release in the same task.
  timer = setTimeout(() => {
    resolve?.();
    released = null;
  });
}

// A tap sends its mouse events, and moves the focus, only after its pointer events.
for (const type of ["pointerdown", "mousedown"]) addEventListener(type, press);
// The last three make up for a release that the page never sees.
for (const type of ["pointerup", "pointercancel", "mouseup", "contextmenu", "blur", "keydown"]) {
  addEventListener(type, release);
}

/** To await before anything that moves what is on the page. */
export const clickFinished = () => released;
