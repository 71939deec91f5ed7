// Two maps of the same digits or rows. Hover, tap and lasso work here, with no trip to the server.
const SIDE = 28 // of a digit in the atlas
const MARGIN = 14
const TILE = 24 // of a digit drawn in place of dots
const REACH = 24 // how near the pointer a point must be

const unpack = (text, Type) => new Type(Uint8Array.from(atob(text), c => c.charCodeAt(0)).buffer)

function element(tag, parent, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties))
}

function inside(x, y, outline) {
  let crossings = 0
  outline.forEach(([x1, y1], i) => {
    const [x2, y2] = outline.at(i - 1)
    if (y1 > y !== y2 > y && x < x1 + ((y - y1) * (x2 - x1)) / (y2 - y1)) crossings++
  })
  return crossings % 2 === 1
}

// One map: a canvas of points, and one above it for what changes under the pointer.
class Panel {
  constructor(view, { name, title }) {
    Object.assign(this, { view, title, outline: null })
    const figure = element("figure", view.part(".maps"))
    figure.dataset.name = name
    this.caption = element("figcaption", figure, { textContent: title })
    this.plot = element("div", figure, { className: "plot", role: "img", ariaLabel: `Map of ${title}` })
    this.points = element("canvas", this.plot)
    this.marks = element("canvas", this.plot)
    this.listen(this.marks)
    new ResizeObserver(() => this.draw()).observe(this.plot)
  }

  listen(canvas) {
    const { view } = this
    const at = event => [event.offsetX, event.offsetY]
    canvas.onpointerdown = event => {
      this.outline = [at(event)]
      canvas.setPointerCapture(event.pointerId)
    }
    canvas.onpointermove = event => {
      this.outline?.push(at(event))
      view.hover(this.outline ? null : this.nearest(...at(event)))
    }
    canvas.onpointerup = event => {
      const outline = this.outline
      this.outline = null
      if (!outline) return
      const dragged = outline.some(([x, y]) => Math.hypot(x - outline[0][0], y - outline[0][1]) > 12)
      if (dragged) view.select(view.labels.map((_, i) => inside(...this.position(i), outline)))
      else view.choose(this.nearest(...at(event)))
    }
    canvas.onpointercancel = () => (this.outline = null)
    canvas.onpointerleave = event => event.pointerType === "mouse" && view.hover(null)
  }

  toScreen(x, y) {
    const along = (value, length) => MARGIN + (value / 65535) * (length - 2 * MARGIN)
    return [along(x, this.width), along(65535 - y, this.height)]
  }

  position(i) {
    return this.toScreen(this.xy[2 * i], this.xy[2 * i + 1])
  }

  nearest(x, y) {
    let [best, least] = [null, REACH]
    this.view.labels.forEach((_, i) => {
      const [px, py] = this.position(i)
      const distance = Math.hypot(px - x, py - y)
      if (distance < least) [best, least] = [i, distance]
    })
    return best
  }

  blank(canvas) {
    canvas.width = this.width * devicePixelRatio
    canvas.height = this.height * devicePixelRatio
    const pen = canvas.getContext("2d")
    pen.scale(devicePixelRatio, devicePixelRatio)
    return Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round" })
  }

  draw() {
    const { data, shades, selected, atlas } = this.view
    this.width = this.plot.clientWidth
    this.height = this.plot.clientHeight
    const pen = this.blank(this.points)
    const rank = i => (selected?.[i] ? 2 : 0) + (shades[i] === data.onTop ? 1 : 0)
    const order = [...shades.keys()].sort((a, b) => rank(a) - rank(b))
    const asImages = data.images && atlas
    const cells = new Map()
    const size = Math.max(2, Math.sqrt((this.width * this.height) / shades.length) * 0.55)
    for (const i of order) {
      const [x, y] = this.position(i)
      if (asImages) {
        cells.set(Math.floor(x / TILE) + 1000 * Math.floor(y / TILE), i)
        continue
      }
      const side = shades[i] === data.onTop ? 1.8 * size : size
      pen.globalAlpha = selected && !selected[i] ? 0.06 : 0.85
      pen.fillStyle = data.palette[shades[i]]
      pen.fillRect(x - side / 2, y - side / 2, side, side)
    }
    for (const [cell, i] of cells) {
      pen.globalAlpha = selected && !selected[i] ? 0.15 : 1
      this.sprite(pen, i, (cell % 1000) * TILE, Math.floor(cell / 1000) * TILE, TILE - 1, "#0005")
    }
    pen.globalAlpha = 1
    if (!asImages && this.view.classes === data.legend) this.nameClusters(pen)
    this.drawMarks()
  }

  // A class's name goes on its cluster, if it has one, so that colour is not the only clue.
  nameClusters(pen) {
    const median = values => values.sort((a, b) => a - b)[values.length >> 1]
    const groups = this.view.classes.map(() => [])
    this.view.labels.forEach((label, i) => groups[label].push(this.position(i)))
    groups.forEach((spots, label) => {
      const name = this.view.classes[label]
      const [x, y] = [0, 1].map(axis => median(spots.map(spot => spot[axis])))
      const spread = median(spots.map(([a, b]) => Math.hypot((a - x) / this.width, (b - y) / this.height)))
      if (spread < 0.16) this.write(pen, name.slice(0, 16), x, y, name.length > 2 ? 16 : 24)
    })
  }

  write(pen, text, x, y, size) {
    Object.assign(pen, { font: `bold ${size}px sans-serif`, lineWidth: 4, strokeStyle: "#fff", fillStyle: "#111" })
    pen.strokeText(text, x, y)
    pen.fillText(text, x, y)
  }

  sprite(pen, i, left, top, size, shade) {
    const { data, shades, atlas } = this.view
    for (pen.fillStyle of [data.palette[shades[i]], shade]) pen.fillRect(left, top, size, size)
    const [column, row] = [i % data.atlasRow, Math.floor(i / data.atlasRow)]
    pen.drawImage(atlas, column * SIDE, row * SIDE, SIDE, SIDE, left, top, size, size)
  }

  ring(pen, [x, y], radius) {
    pen.beginPath()
    pen.arc(x, y, radius, 0, 2 * Math.PI)
    for ([pen.strokeStyle, pen.lineWidth] of [["#fff", 6], ["#111", 3]]) pen.stroke()
  }

  drawMarks() {
    const { hovered, data, atlas } = this.view
    const pen = this.blank(this.marks)
    const shown = hovered ?? data.chosen
    if (this.yours) {
      const [x, y] = this.toScreen(...this.yours)
      this.ring(pen, [x, y], 13)
      this.write(pen, "here", Math.min(Math.max(x, 26), this.width - 26), y + (y > 45 ? -27 : 27), 19)
    }
    if (shown !== null) {
      const [x, y] = this.position(shown)
      const [left, top] = [x + (x > this.width - 80 ? -68 : 12), y + (y < 80 ? 12 : -68)]
      this.ring(pen, [x, y], 8)
      if (atlas && !data.names) this.sprite(pen, shown, left, top, 56, "#000c")
    }
    if (this.outline) {
      pen.beginPath()
      this.outline.forEach(point => pen.lineTo(...point))
      Object.assign(pen, { fillStyle: "#8883", strokeStyle: "#888", lineWidth: 2 })
      pen.fill()
      pen.stroke()
    }
  }
}

// What the maps share: the digits, the hovered point and the lasso's selection.
class View {
  constructor(root) {
    Object.assign(this, { root, panels: [], hovered: null, selected: null, atlas: null })
    this.part(".clear").onclick = () => this.select(null)
    this.part(".save").onclick = () => this.save()
    this.part(".lasso").onclick = ({ target }) => {
      target.setAttribute("aria-pressed", root.classList.toggle("lassoing"))
    }
  }

  part(selector) {
    return this.root.querySelector(selector)
  }

  loadAtlas() {
    const source = document.querySelector(".st-key-unseen_atlas img")?.src
    if (!source) return this.root.isConnected && setTimeout(() => this.loadAtlas(), 50)
    const image = Object.assign(new Image(), { src: source })
    image.onload = async () => {
      this.atlas = await createImageBitmap(image)
      this.panels.forEach(panel => panel.draw())
    }
  }

  update(data, send) {
    Object.assign(this, { data, send })
    this.shades = unpack(data.shades, Uint8Array)
    if (data.names) {
      this.labels = this.shades
      this.classes = data.legend.length === data.palette.length ? data.legend : null
    } else {
      this.labels = unpack(data.labels, Uint8Array)
      this.angles = unpack(data.angles, Int8Array)
      this.classes = data.legend.length === 10 ? data.legend : [..."0123456789"]
      this.loading ??= this.loadAtlas() ?? true
    }
    if (this.panels.length !== data.maps.length) {
      this.part(".maps").replaceChildren()
      this.panels = data.maps.map(map => new Panel(this, map))
    }
    data.maps.forEach(({ xy, yours }, i) => Object.assign(this.panels[i], { xy: unpack(xy, Uint16Array), yours }))
    this.drawLegend()
    this.select(this.selected?.length === this.labels.length ? this.selected : null)
  }

  drawLegend() {
    const { palette, legend } = this.data
    const box = this.part(".legend")
    box.replaceChildren()
    if (legend.length === palette.length) {
      legend.forEach((name, i) => {
        const entry = element("span", box)
        element("i", entry).style.background = palette[i]
        entry.append(name)
      })
    } else {
      box.append(legend[0])
      element("i", box, { className: "ramp" }).style.background = `linear-gradient(to right, ${palette})`
      box.append(legend[1])
    }
  }

  hover(point) {
    this.hovered = point
    this.panels.forEach(panel => panel.drawMarks())
    this.report()
  }

  choose(point) {
    this.hover(point)
    if (point !== null && this.data.chosen !== null) this.send("point", point)
  }

  select(flags) {
    this.selected = flags?.includes(1) ? flags : null
    this.part(".clear").hidden = !this.selected
    this.panels.forEach(panel => panel.draw())
    this.report()
  }

  report() {
    const { hovered, selected, labels, angles, classes, data } = this
    let text = "Point at a dot to see it in both maps. Draw a lasso around several to light them up."
    if (hovered !== null) {
      text = data.names?.[hovered] ?? `Test digit ${hovered}: a ${labels[hovered]}, turned by ${angles[hovered]}°.`
    } else if (selected) {
      const counts = Array(256).fill(0)
      labels.forEach((label, i) => (counts[label] += selected[i]))
      const [total, most] = [counts.reduce((a, b) => a + b), Math.max(...counts)]
      const share = Math.round((100 * most) / total)
      text = `${total} ${data.names ? "rows" : "digits"} in the lasso.`
      if (classes) text += ` The commonest is ${classes[counts.indexOf(most)]}, at ${share}%.`
    }
    this.part(".status").textContent = text
  }

  save() {
    const { width, height } = this.panels[0].points
    const heading = 36 * devicePixelRatio
    const canvas = document.createElement("canvas")
    Object.assign(canvas, { width: width * this.panels.length, height: height + heading })
    const pen = Object.assign(canvas.getContext("2d"), { fillStyle: "#fff" })
    pen.fillRect(0, 0, canvas.width, canvas.height)
    Object.assign(pen, { fillStyle: "#111", font: `bold ${heading / 2}px sans-serif`, textAlign: "center" })
    this.panels.forEach((panel, i) => {
      pen.fillText(panel.title, (i + 0.5) * width, 0.7 * heading)
      for (const layer of [panel.points, panel.marks]) pen.drawImage(layer, i * width, heading)
    })
    Object.assign(document.createElement("a"), { href: canvas.toDataURL(), download: "maps.png" }).click()
  }
}

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".linked")
  root.view ??= new View(root)
  root.view.update(data, setTriggerValue)
}
