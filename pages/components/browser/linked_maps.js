// Maps of the same points. Hover, tap and lasso work here, with no trip to the server.
//
// `data`, in which arrays are base64 and little-endian:
//   maps     [{name, title, xy (uint16 pairs), yours}]
//   shades   for each point, an index (uint8) into `palette`; the shade `onTop` is never buried
//   legend   a name for each colour or, for a ramp, for its two ends
//   colouredBy  what the colours tell, for the downloaded picture
//   noun     what a point is, such as "row"; `names`, if given, has a name for each
//   facts    [{name, values (float32), unit} or {name, codes (uint16), names}], told on hover
//   atlas    {perRow, width, height, tinted} or null: how to cut the image in .st-key-unseen_atlas
//            into tiles, which are white on clear if `tinted`, and otherwise opaque
//   images   whether tiles are drawn in place of dots
//   chosen   the point that a click chose, or null if a click chooses none
const MARGIN = 14
const TILE = 24
const PORTRAIT = 56 // the tile of the hovered point
const REACH = 24 // how near the pointer a dot must be
const FONT = "16px sans-serif"
const NUMBER = new Intl.NumberFormat("en", {
  maximumSignificantDigits: 3,
  maximumFractionDigits: 0,
  roundingPriority: "morePrecision",
  signDisplay: "negative",
})

const clamp = (value, low, high) => Math.max(low, Math.min(value, high))

function unpack(text, Type) {
  const characters = atob(text)
  return new Type(new Uint8Array(characters.length).map((_, i) => characters.charCodeAt(i)).buffer)
}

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

// A pen for an emptied canvas that is sharp on any screen.
function blank(canvas, width, height) {
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio })
  const pen = canvas.getContext("2d")
  pen.scale(devicePixelRatio, devicePixelRatio)
  return Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round" })
}

function circle(pen, x, y, radius) {
  pen.beginPath()
  pen.arc(x, y, radius, 0, 2 * Math.PI)
}

// Straight into the pixels: a canvas takes many times as long over 10,000 arcs.
function stamp({ data, width, height }, x, y, radius, [red, green, blue], opacity) {
  for (let row = Math.max(0, Math.floor(y - radius)); row < Math.min(height, y + radius); row++) {
    for (let column = Math.max(0, Math.floor(x - radius)); column < Math.min(width, x + radius); column++) {
      const distance = Math.sqrt((column + 0.5 - x) ** 2 + (row + 0.5 - y) ** 2)
      const cover = opacity * Math.min(1, radius + 0.5 - distance)
      if (cover <= 0) continue
      const at = 4 * (row * width + column)
      const together = cover + ((1 - cover) * data[at + 3]) / 255
      data[at] += ((red - data[at]) * cover) / together
      data[at + 1] += ((green - data[at + 1]) * cover) / together
      data[at + 2] += ((blue - data[at + 2]) * cover) / together
      data[at + 3] = 255 * together
    }
  }
}

function tell({ name, values, unit, codes, names }, i) {
  if (codes) return `${name}: ${names[codes[i]] ?? "missing"}`
  return `${name}: ${Number.isNaN(values[i]) ? "missing" : NUMBER.format(values[i]) + (unit ?? "")}`
}

// One map: a canvas of points, and one above it for what changes under the pointer.
class Panel {
  constructor(view, { name, title }) {
    Object.assign(this, { view, title, outline: null })
    const figure = element("figure", view.part(".maps"))
    figure.dataset.name = name
    element("figcaption", figure, { textContent: title })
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
      view.hover(this.outline ? null : this.seenAt(...at(event)), this, event)
    }
    canvas.onpointerup = event => {
      const outline = this.outline
      this.outline = null
      if (!outline) return
      const dragged = outline.some(([x, y]) => Math.hypot(x - outline[0][0], y - outline[0][1]) > 12)
      if (dragged) view.select(view.shades.map((_, i) => inside(...this.position(i), outline)))
      else view.choose(this.seenAt(...at(event)), this, event)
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

  // The topmost dot or tile under the pointer. Between them, the one whose edge is nearest.
  seenAt(pointerX, pointerY) {
    let [best, least] = [null, REACH]
    for (const { i, x, y, radius } of this.drawn) {
      const [across, down] = [Math.abs(x - pointerX), Math.abs(y - pointerY)]
      const gap = Math.max(0, (this.view.tiled ? Math.max(across, down) : Math.hypot(across, down)) - radius)
      if (gap <= least) [best, least] = [i, gap]
    }
    return best
  }

  draw() {
    if (!this.plot.clientWidth || !this.plot.clientHeight) return // it has left the page
    this.width = this.plot.clientWidth
    this.height = this.plot.clientHeight
    const pen = blank(this.points, this.width, this.height)
    if (this.view.tiled) this.drawTiles(pen)
    else this.drawDots(pen)
    this.drawMarks()
  }

  drawTiles(pen) {
    const { order, selected } = this.view
    const centre = (at, length) => (Math.floor(Math.min(at / TILE, length / TILE - 1)) + 0.5) * TILE
    const cells = new Map()
    for (const i of order) {
      const [x, y] = this.position(i).map((at, axis) => centre(at, axis ? this.height : this.width))
      cells.set(`${x} ${y}`, { i, x, y, radius: TILE / 2 })
    }
    this.drawn = [...cells.values()]
    for (const { i, x, y, radius } of this.drawn) {
      pen.globalAlpha = selected && !selected[i] ? 0.15 : 1
      this.view.drawTile(pen, i, x - radius, y - radius, TILE - 1, "#0005")
    }
  }

  drawDots(pen) {
    const { data, shades, order, selected, classes } = this.view
    const radiusAmong = count => clamp(0.33 * Math.sqrt((this.width * this.height) / count), 1.2, 4.5)
    const usual = radiusAmong(shades.length)
    const lassoed = selected && radiusAmong(selected.reduce((sum, flag) => sum + flag))
    this.drawn = order.map(i => {
      const [x, y] = this.position(i)
      const radius = shades[i] === data.onTop ? Math.min(1.8 * usual, 5.5) : usual
      return { i, x, y, radius: selected?.[i] ? Math.max(radius, lassoed) : radius }
    })
    const pixels = pen.createImageData(pen.canvas.width, pen.canvas.height)
    const channels = colour => {
      pen.fillStyle = colour // it reads back as #rrggbb
      return pen.fillStyle.match(/\w\w/g).map(pair => parseInt(pair, 16))
    }
    const [palette, scale] = [data.palette.map(channels), devicePixelRatio]
    const paint = (dots, opacity, colour, rim = 0) => {
      for (const { i, x, y, radius } of dots) {
        stamp(pixels, x * scale, y * scale, (radius + rim) * scale, colour ?? palette[shades[i]], opacity)
      }
    }
    const { lit = [], rest = [] } = Object.groupBy(this.drawn, ({ i }) => (selected?.[i] ? "lit" : "rest"))
    paint(rest, selected ? 0.12 : 1)
    paint(lit, 1, getComputedStyle(this.plot).color.match(/[\d.]+/g).map(Number), 1.2)
    paint(lit, 1)
    pen.putImageData(pixels, 0, 0)
    if (classes && shades.length >= 100) this.nameClusters(pen) // among few dots a name would hide some
  }

  // A class's name goes on its cluster, if it has one, so that colour is not the only clue.
  nameClusters(pen) {
    const median = values => new Float32Array(values).sort()[values.length >> 1]
    const { classes, shades } = this.view
    const taken = []
    for (const [shade, dots] of Map.groupBy(this.drawn, ({ i }) => shades[i])) {
      const name = classes[shade]
      const [x, y] = [median(dots.map(dot => dot.x)), median(dots.map(dot => dot.y))]
      const spread = median(dots.map(dot => Math.hypot((dot.x - x) / this.width, (dot.y - y) / this.height)))
      if (dots.length < 10 || spread >= 0.16) continue
      const [text, size] = [name.slice(0, 16), name.length > 2 ? 16 : 24]
      const half = 0.35 * size * text.length
      const isFree = at => taken.every(other => Math.abs(other.x - x) > other.half + half || Math.abs(other.y - at) >= size - 1)
      const free = [y, y - size, y + size].find(isFree) // two classes may share a cluster
      if (free === undefined) continue
      taken.push({ x, y: free, half })
      this.write(pen, text, x, clamp(free, size / 2, this.height - size / 2), size)
    }
  }

  write(pen, text, x, y, size) {
    Object.assign(pen, { font: `bold ${size}px sans-serif`, lineWidth: 4, strokeStyle: "#fff", fillStyle: "#111" })
    const half = pen.measureText(text).width / 2 + 3
    const centre = clamp(x, half, this.width - half)
    pen.strokeText(text, centre, y)
    pen.fillText(text, centre, y)
  }

  ring(pen, x, y, radius) {
    circle(pen, x, y, radius)
    for ([pen.strokeStyle, pen.lineWidth] of [["#fff", 6], ["#111", 3]]) pen.stroke()
  }

  drawMarks() {
    const { hovered, pointedAt, data, atlas, tiled } = this.view
    const pen = blank(this.marks, this.width, this.height)
    const shown = hovered ?? data.chosen
    if (this.yours) {
      const [x, y] = this.toScreen(...this.yours)
      this.ring(pen, x, y, 13)
      this.write(pen, "here", x, y + (y > 45 ? -27 : 27), 19)
    }
    if (shown !== null) {
      const tile = tiled && this.drawn?.find(({ i }) => i === shown)
      const [x, y] = tile ? [tile.x, tile.y] : this.position(shown)
      const [left, top] = [x + (x > this.width - 80 ? -68 : 12), y + (y < 80 ? 12 : -68)]
      this.ring(pen, x, y, tile ? 18 : 9)
      if (atlas && pointedAt !== this) this.view.drawTile(pen, shown, left, top, PORTRAIT, "#000c")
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

// What the maps share: the points, the hovered point and the lasso's selection.
class View {
  constructor(root) {
    Object.assign(this, { root, panels: [], hovered: null, selected: null, sheet: null })
    // Streamlit adds or swaps the atlas at a moment of its own.
    const watcher = new MutationObserver(() => (root.isConnected ? this.loadAtlas() : watcher.disconnect()))
    watcher.observe(document.body, { subtree: true, childList: true, attributeFilter: ["src"] })
    this.part(".clear").onclick = () => this.select(null)
    this.part(".save").onclick = () => this.save()
    this.part(".lasso").onclick = ({ target }) => {
      target.setAttribute("aria-pressed", root.classList.toggle("lassoing"))
    }
  }

  part(selector) {
    return this.root.querySelector(selector)
  }

  get atlas() {
    return this.data.atlas && this.sheet
  }

  get tiled() {
    return this.data.images && this.atlas
  }

  loadAtlas() {
    const source = document.querySelector(".st-key-unseen_atlas img")?.src
    if (!source || source === this.source) return
    Object.assign(this, { source, sheet: null })
    const image = Object.assign(new Image(), { src: source })
    image.onload = async () => {
      const sheet = await createImageBitmap(image)
      if (source !== this.source) return
      this.sheet = sheet
      this.panels.forEach(panel => panel.draw())
    }
  }

  update(data, send) {
    const shades = unpack(data.shades, Uint8Array)
    if (shades.length !== this.shades?.length) Object.assign(this, { hovered: null, selected: null })
    Object.assign(this, { data, send, shades })
    this.classes = data.legend.length === data.palette.length ? data.legend : null
    this.facts = data.facts.map(fact =>
      fact.names
        ? { ...fact, codes: unpack(fact.codes, Uint16Array) }
        : { ...fact, values: unpack(fact.values, Float32Array) },
    )
    if (this.panels.map(panel => panel.title).join() !== data.maps.map(map => map.title).join()) {
      this.part(".maps").replaceChildren()
      this.panels = data.maps.map(map => new Panel(this, map))
    }
    data.maps.forEach(({ xy, yours }, i) => Object.assign(this.panels[i], { xy: unpack(xy, Uint16Array), yours }))
    this.loadAtlas()
    this.drawLegend()
    this.select(this.selected)
  }

  // `shade` darkens a tinted tile, so that white shows on any colour.
  drawTile(pen, i, left, top, size, shade) {
    const { perRow, width, height, tinted } = this.data.atlas
    pen.fillStyle = this.data.palette[this.shades[i]]
    pen.fillRect(left, top, size, size)
    pen.fillStyle = shade
    if (tinted) pen.fillRect(left, top, size, size)
    const scale = (tinted ? size : size - 4) / Math.max(width, height)
    const source = [(i % perRow) * width, Math.floor(i / perRow) * height, width, height]
    const [across, down] = [scale * width, scale * height]
    pen.drawImage(this.sheet, ...source, left + (size - across) / 2, top + (size - down) / 2, across, down)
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

  hover(point, panel, pointer) {
    Object.assign(this, { hovered: point, pointedAt: point === null ? null : panel })
    this.panels.forEach(panel => panel.drawMarks())
    this.drawTip()
    if (point !== null) this.placeTip(pointer)
  }

  choose(point, panel, pointer) {
    this.hover(point, panel, pointer)
    if (point !== null && this.data.chosen !== null) this.send("point", point)
  }

  drawTip() {
    const { hovered, data, facts, atlas } = this
    this.part(".tip").hidden = hovered === null
    if (hovered === null) return
    this.part(".tip b").textContent = data.names?.[hovered] ?? `${data.noun} ${hovered}`
    this.part(".tip b").classList.toggle("numbered", !data.names)
    this.part(".tip span").textContent = facts.map(fact => tell(fact, hovered)).join("\n")
    const portrait = Object.assign(this.part(".tip canvas"), { hidden: !atlas })
    if (atlas) this.drawTile(blank(portrait, PORTRAIT, PORTRAIT), hovered, 0, 0, PORTRAIT, "#000c")
  }

  // Above the pointer, where neither the fold nor a finger hides it, if the window has room there.
  placeTip({ clientX, clientY }) {
    const [tip, box] = [this.part(".tip"), this.root.getBoundingClientRect()]
    const above = clientY - tip.offsetHeight - 22
    const left = clamp(clientX - box.left - tip.offsetWidth / 2, 0, box.width - tip.offsetWidth)
    tip.style.translate = `${Math.round(left)}px ${Math.round((above < 0 ? clientY + 22 : above) - box.top)}px`
  }

  select(flags) {
    const { shades, data } = this
    this.selected = flags?.includes(1) ? flags : null
    const rank = i => (this.selected?.[i] ? 2 : 0) + (shades[i] === data.onTop ? 1 : 0)
    this.order = [...shades.keys()].sort((a, b) => rank(a) - rank(b)) // the last is drawn on top
    this.part(".clear").hidden = !this.selected
    this.part(".status").textContent = this.selected
      ? this.describeLasso()
      : `Point at a dot to see it${this.panels.length > 1 ? " in both maps" : ""}. Draw a lasso around several to light them up.`
    this.panels.forEach(panel => panel.draw())
    this.drawTip()
  }

  describeLasso() {
    const points = this.order.filter(i => this.selected[i])
    const text = `${points.length} ${this.data.noun}${points.length === 1 ? "" : "s"} in the lasso.`
    const sorting = this.classes ? { codes: this.shades, names: this.classes } : this.facts.find(fact => fact.codes)
    if (!sorting) return text
    const groups = [...Map.groupBy(points, i => sorting.names[sorting.codes[i]] ?? "missing")]
    const [name, members] = groups.reduce((a, b) => (b[1].length > a[1].length ? b : a))
    return `${text} The commonest is ${name}, at ${Math.round((100 * members.length) / points.length)}%.`
  }

  // The maps side by side on white, under their titles and above their legend.
  save() {
    const { width, height } = this.panels[0]
    const by = this.data.colouredBy ? `, coloured by ${this.data.colouredBy}` : ""
    const [line, total] = [32, width * this.panels.length]
    const canvas = document.createElement("canvas")
    const key = this.layOutLegend(canvas.getContext("2d"), total)
    const pen = blank(canvas, total, height + line * (key.at(-1).row + 2))
    pen.fillStyle = "#fff"
    pen.fillRect(0, 0, canvas.width / devicePixelRatio, canvas.height / devicePixelRatio)
    Object.assign(pen, { fillStyle: "#111", font: `bold ${FONT}` })
    this.panels.forEach((panel, i) => {
      pen.fillText(panel.title + by, (i + 0.5) * width, line / 2, width)
      for (const layer of panel.yours ? [panel.points, panel.marks] : [panel.points]) pen.drawImage(layer, i * width, line, width, height)
    })
    Object.assign(pen, { font: FONT, textAlign: "left" })
    for (const { colours, name, step, left, row } of key) {
      const y = height + (row + 1.5) * line
      colours.forEach((colour, i) => Object.assign(pen, { fillStyle: colour }).fillRect(left + i * step, y - 7, step, 14))
      pen.fillStyle = "#111"
      pen.fillText(name, left + colours.length * step + 5, y, total - 3 * MARGIN)
    }
    Object.assign(document.createElement("a"), { href: canvas.toDataURL(), download: "maps.png" }).click()
  }

  // Each entry is a strip of colours and then a name. They wrap at `width`.
  layOutLegend(pen, width) {
    const { palette, legend } = this.data
    const step = this.classes ? 14 : 4
    let [next, row] = [MARGIN, 0]
    pen.font = FONT
    return legend.map((name, i) => {
      const colours = this.classes ? [palette[i]] : i === 0 ? [] : palette
      const length = colours.length * step + 5 + pen.measureText(name).width
      if (i > 0 && next + length > width) [next, row] = [MARGIN, row + 1]
      const left = next
      next += length + 12
      return { colours, name, step, left, row }
    })
  }
}

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".linked")
  root.view ??= new View(root)
  root.view.update(data, setTriggerValue)
}
