// Each visible text whose contrast is under 4.5, as [text, contrast, colour].
async () => {
  // The text of an SVG picture can be measured only once it is part of the page.
  const copies = document.createElement("div")
  for (const image of document.querySelectorAll('img[src^="data:image/svg"]'))
    copies.innerHTML += await (await fetch(image.src)).text()
  document.querySelector("[data-testid=stMain]")?.append(copies)
  for (const animation of document.getAnimations())
    if (animation instanceof CSSTransition) animation.finish()

  const pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })
  const luminance = layers => {
    for (const [colour, opacity] of [["white", 1], ...layers]) {
      Object.assign(pen, { fillStyle: colour, globalAlpha: opacity })
      pen.fillRect(0, 0, 1, 1)
    }
    const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data]
      .map(value => value / 255)
      .map(value => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4))
    return 0.2126 * r + 0.7152 * g + 0.0722 * b
  }

  const faint = []
  const walk = (element, layers, opacity) => {
    // The standard exempts disabled controls.
    if (element.matches(":disabled, [disabled], [aria-disabled=true], style, script")) return
    const style = getComputedStyle(element)
    opacity *= style.opacity
    const box = element.getBoundingClientRect()
    layers = [...layers, [style.backgroundColor, opacity, box]]
    const paper = element.matches("svg") && element.querySelector("#patch_1 > path") // matplotlib's
    if (paper && getComputedStyle(paper).fill !== "none") layers.push([getComputedStyle(paper).fill, opacity, box])
    const disc = element.matches("circle + text") && getComputedStyle(element.previousSibling).fill
    if (disc && disc !== "none") layers.push([disc, opacity, box])

    const own = [...element.childNodes].filter(node => node.nodeType === Node.TEXT_NODE)
    const text = own.map(node => node.data).join("").trim()
    const shown = element.checkVisibility({ opacityProperty: true, visibilityProperty: true })
    if (text && shown && box.width > 1) {
      // A slider's value is a child of its thumb, but floats above it.
      const under = layers.filter(([, , parent]) => box.top + box.height / 2 >= parent.top)
      const colour = element instanceof SVGElement ? style.fill : style.color
      const both = [luminance(under) + 0.05, luminance([...under, [colour, opacity]]) + 0.05]
      const contrast = Math.max(...both) / Math.min(...both)
      if (contrast < 4.5) faint.push([text, contrast.toFixed(2), colour])
    }
    for (const child of (element.shadowRoot ?? element).children) walk(child, layers, opacity)
  }
  walk(document.documentElement, [], 1)
  copies.remove()
  return faint
}
