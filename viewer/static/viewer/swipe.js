// On a touch screen, a horizontal swipe moves the game by one action.

const MIN_SWIPE_PX = 30;

export function installSwipe(state, element) {
  let start = null;
  element.addEventListener("pointerdown", (event) => (start = event));
  element.addEventListener("pointerup", (event) => {
    if (!start || event.pointerType === "mouse") return;
    const [dx, dy] = [event.clientX - start.clientX, event.clientY - start.clientY];
    if (Math.abs(dx) > Math.max(MIN_SWIPE_PX, Math.abs(dy))) state.stepByAction(-Math.sign(dx));
  });
}
