// The contrast of every visible text with what lies behind it, by WCAG 2: [ratio, text] each.
() => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const luminance = (colours) => {
    for (const colour of ["white", ...colours]) {
      canvas.fillStyle = colour;
      canvas.fillRect(0, 0, 1, 1);
    }
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data]
      .map((byte) => byte / 255)
      .map((v) => (v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  };
  const behind = (element) =>
    element ? [...behind(element.parentElement), getComputedStyle(element).backgroundColor] : [];
  const measure = (element, text, pseudo) => {
    const layers = behind(element);
    const pair = [layers, [...layers, getComputedStyle(element, pseudo).color]].map(luminance);
    return [(Math.max(...pair) + 0.05) / (Math.min(...pair) + 0.05), text];
  };
  return [...document.body.querySelectorAll("*")]
    .filter((element) => element.checkVisibility())
    .flatMap((element) => {
      const own = [...element.childNodes].filter((node) => node instanceof Text && node.data.trim());
      const found = own.map((node) => measure(element, node.data.trim()));
      for (const pseudo of ["::before", "::after"]) {
        const { content } = getComputedStyle(element, pseudo);
        if (!["none", '""'].includes(content)) found.push(measure(element, content, pseudo));
      }
      if (element.matches("input, select")) found.push(measure(element, element.name));
      if (element.placeholder) found.push(measure(element, element.placeholder, "::placeholder"));
      return found;
    });
}
