// This runs in the page, for tests/layout_faults.py.

export default function layoutFaults(leastTextSize) {
  const SLACK = 1.5;
  const LEAST_MENU_WIDTH = 40;
  const FRAMES = ".panel, .box, .card, button, dialog, [role=dialog]";
  const BLOCKS = ".panel, .box, .card, .stage, button, select, input, textarea";
  /** These lie on a picture or a track by design, and may crowd there. */
  const PINNED = ".marks *, .grip, .brush-tip, .stage button, .switch input, .sketch *";
  const EVERYWHERE = { left: -Infinity, right: Infinity, top: -Infinity, bottom: Infinity };
  const faults = new Set();

  const remembered = (work) => {
    const known = new Map();
    return (key) => known.get(key) ?? known.set(key, work(key)).get(key);
  };
  const styleOf = remembered((element) => getComputedStyle(element));
  // Chromium calls a part of an SVG visible even where its group is not displayed.
  const isDisplayed = remembered(
    (element) =>
      !element || (styleOf(element).display !== "none" && isDisplayed(element.parentElement)),
  );
  const isShown = (element) =>
    isDisplayed(element) &&
    element.checkVisibility({ opacityProperty: true, visibilityProperty: true }) &&
    !element.closest(".unseen, option, textarea, #js-plotly-tester");
  const meet = (a, b) => ({
    left: Math.max(a.left, b.left),
    right: Math.min(a.right, b.right),
    top: Math.max(a.top, b.top),
    bottom: Math.min(a.bottom, b.bottom),
  });
  const hasArea = ({ left, right, top, bottom }) => right - left > SLACK && bottom - top > SLACK;
  const leavesSides = (a, b) => a.left < b.left - SLACK || a.right > b.right + SLACK;
  const leavesEnds = (a, b) => a.top < b.top - SLACK || a.bottom > b.bottom + SLACK;
  const nameOf = (element) => {
    const own = element.id ? `#${element.id}` : [element.localName, ...element.classList].join(".");
    const holder = element.id ? null : element.closest("[id]");
    return holder ? `#${holder.id} ${own}` : own;
  };
  const isFloating = (element) =>
    ["fixed", "sticky"].includes(styleOf(element).position) || element.matches("dialog");
  const layerOf = remembered((element) =>
    isFloating(element) || !element.parentElement ? element : layerOf(element.parentElement),
  );

  /** These ancestors cut what leaves them, the nearest first. */
  const cuttersOf = remembered((element) => {
    if (element === document.body) return [];
    const { overflowX, overflowY, contain, position } = styleOf(element);
    const outer = position === "fixed" ? [] : cuttersOf(element.parentElement);
    const hasBox = !(element instanceof SVGElement) || element instanceof SVGSVGElement;
    const cuts = overflowX !== "visible" || overflowY !== "visible" || /strict|paint/.test(contain);
    if (!hasBox || !cuts) return outer;
    const pans = Boolean(element.closest("[data-pans]"));
    const [movesX, movesY] = [overflowX, overflowY].map((way) => pans || /auto|scroll/.test(way));
    return [{ element, rect: element.getBoundingClientRect(), movesX, movesY }, ...outer];
  });

  /** This gives the part that shows. The rest must be within reach by scrolling or panning. */
  function shownPart(name, rect, holder) {
    let [shown, reachesX, reachesY] = [meet(rect, EVERYWHERE), false, false];
    for (const { element, rect: edge, movesX, movesY } of cuttersOf(holder)) {
      reachesX ||= movesX;
      reachesY ||= movesY;
      // An ellipsis is fair where the whole text is a hover away.
      const isSpelt = styleOf(element).textOverflow === "ellipsis" && element.closest("[title]");
      const isCut = (!reachesX && leavesSides(rect, edge)) || (!reachesY && leavesEnds(rect, edge));
      if (isCut && !isSpelt) faults.add(`clipped: ${name} by ${nameOf(element)}`);
      shown = meet(shown, edge);
    }
    return shown;
  }

  function checkFrame(name, shown, holder) {
    const node = holder.closest(".node");
    const frame = node?.querySelector(".box") ?? holder.closest(FRAMES);
    // A leaf's number stands above its box.
    if (!frame || holder.matches(".leaf-number") || layerOf(frame) !== layerOf(holder)) return;
    const edge = frame.getBoundingClientRect();
    if (leavesSides(shown, edge) || leavesEnds(shown, edge))
      faults.add(`spills: ${name} out of ${nameOf(frame)}`);
  }

  const rangeOf = (text, start = 0, end = text.length) => {
    const range = new Range();
    range.setStart(text, start);
    range.setEnd(text, end);
    return [...range.getClientRects()].filter(({ width }) => width > 0.5);
  };

  function scaleOf(element) {
    if (!(element instanceof SVGGraphicsElement)) return 1;
    const { a, b, c, d } = element.getScreenCTM();
    return Math.min(Math.hypot(a, b), Math.hypot(c, d));
  }

  const parts = [];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let text = walker.nextNode(); text; text = walker.nextNode()) {
    const element = text.parentElement;
    const lines = text.data.trim() && isShown(element) ? rangeOf(text) : [];
    if (!lines.length) continue;
    const name = `"${text.data.trim().slice(0, 30)}" in ${nameOf(element)}`;
    const size = Number.parseFloat(styleOf(element).fontSize) * scaleOf(element);
    if (size < leastTextSize - 0.05) faults.add(`tiny: ${name} is ${size.toFixed(1)} px`);
    for (const { 0: digits, index } of text.data.matchAll(/(?<![\w/])[−-]?\d[\d.,]*\d\b/g)) {
      const rows = rangeOf(text, index, index + digits.length).map(({ top }) => Math.round(top));
      if (new Set(rows).size > 1) faults.add(`broken: ${digits} wraps in ${name}`);
    }
    // A slanted label has a box far larger than its letters.
    const isSlanted =
      Math.abs((element.getScreenCTM?.().a ?? 0) * element.getScreenCTM?.().b) > 0.01;
    for (const { left, right, top, bottom } of lines) {
      // A line's box is taller than its letters.
      const spare = Math.max(0, Math.min(bottom - top, 1.3 * size) - 0.8 * size) / 2;
      const ink = { left, right, top: top + spare, bottom: bottom - spare };
      const shown = shownPart(name, ink, element);
      if (!hasArea(shown)) continue;
      checkFrame(name, shown, element);
      if (!isSlanted) parts.push({ name, element, shown, text });
    }
  }

  for (const element of document.querySelectorAll(BLOCKS)) {
    if (!isShown(element) || element.matches(PINNED)) continue;
    const name = nameOf(element);
    const shown = shownPart(name, element.getBoundingClientRect(), element.parentElement);
    if (!hasArea(shown)) continue;
    // A menu may cut its choice short, as it opens whole, but must show a few letters.
    if (element.matches("select") && element.offsetWidth < LEAST_MENU_WIDTH)
      faults.add(`clipped: ${name} is ${element.offsetWidth} px wide`);
    if (!isFloating(element)) checkFrame(name, shown, element.parentElement);
    parts.push({ name, element, shown });
  }

  const holds = (a, b) => !a.text && (a.element.closest(".node") ?? a.element).contains(b.element);
  parts.forEach((a, at) => {
    for (const b of parts.slice(at + 1)) {
      if (!hasArea(meet(a.shown, b.shown)) || layerOf(a.element) !== layerOf(b.element)) continue;
      if (holds(a, b) || holds(b, a) || (a.text && a.text === b.text)) continue;
      faults.add(`overlap: ${a.name} and ${b.name}`);
    }
  });

  const { scrollWidth, clientWidth } = document.documentElement;
  if (scrollWidth > clientWidth) faults.add(`wide: the page needs ${scrollWidth} px`);
  for (const element of document.querySelectorAll("dialog[open], [role=dialog]")) {
    const [rect, edge] = [element.getBoundingClientRect(), { left: 0, top: 0 }];
    Object.assign(edge, { right: innerWidth, bottom: innerHeight });
    if (isShown(element) && (leavesSides(rect, edge) || leavesEnds(rect, edge)))
      faults.add(`clipped: ${nameOf(element)} by the window`);
  }
  return [...faults];
}
