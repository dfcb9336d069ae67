// Tracks the text that the user has selected, so that a redraw can leave it alone.

// Asking for the selection makes the browser lay out the page, which is too slow for each row.
/** @type {Range | null} */
let selectedRange = null;
document.addEventListener("selectionchange", () => {
  const selection = getSelection();
  selectedRange = selection && !selection.isCollapsed ? selection.getRangeAt(0) : null;
});

/** @param {Element} element */
export function containsSelection(element) {
  return (
    selectedRange !== null && !selectedRange.collapsed && selectedRange.intersectsNode(element)
  );
}
