// The text that the reader has selected, which a redraw must not take away.

// Asking for the selection makes the browser lay out the page, which is too slow for each row.
/** @type {Range | null} */
let selectedRange = null;
document.addEventListener("selectionchange", () => {
  const selection = getSelection();
  selectedRange = selection && !selection.isCollapsed ? selection.getRangeAt(0) : null;
});

/** @param {Element} element */
export function holdsSelection(element) {
  return (
    selectedRange !== null && !selectedRange.collapsed && selectedRange.intersectsNode(element)
  );
}
