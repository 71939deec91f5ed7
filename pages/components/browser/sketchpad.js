// A square to draw in. Sends the drawing as a PNG each time the pen lifts.
const PEN = 18
const MARGIN = 60 // blank paper around what is sent: ink at the very edge looks like a desk

export default function ({ data, parentElement, setStateValue }) {
  const canvas = parentElement.querySelector("canvas")
  const pen = canvas.getContext("2d")
  Object.assign(pen, { lineWidth: PEN, lineCap: "round", strokeStyle: "#111" })

  if (!canvas.started && data.png) {
    const kept = new Image()
    kept.onload = () => pen.drawImage(kept, -MARGIN, -MARGIN)
    kept.src = `data:image/png;base64,${data.png}`
  }
  canvas.started = true

  const send = () => {
    const paper = document.createElement("canvas")
    paper.width = paper.height = canvas.width + 2 * MARGIN
    paper.getContext("2d").drawImage(canvas, MARGIN, MARGIN)
    setStateValue("png", paper.toDataURL().split(",")[1])
  }

  const lineTo = event => {
    const box = canvas.getBoundingClientRect()
    // The pen stays on the pad, so a stroke along the edge keeps its full width.
    const onPad = offset =>
      Math.min(Math.max((offset * canvas.width) / box.width, PEN / 2), canvas.width - PEN / 2)
    const point = [onPad(event.clientX - box.left), onPad(event.clientY - box.top)]
    pen.beginPath()
    pen.moveTo(...(canvas.last ?? point))
    pen.lineTo(point[0] + 0.01, point[1])
    pen.stroke()
    canvas.last = point // on the element, because a rerun calls this function again mid-stroke
  }

  canvas.onpointerdown = event => {
    if (event.button !== 0 || event.ctrlKey || !event.isPrimary) return // a menu, or a second finger
    canvas.setPointerCapture(event.pointerId)
    lineTo(event)
  }
  canvas.onpointermove = event => canvas.last && event.isPrimary && lineTo(event)
  canvas.onpointerup = canvas.onpointercancel = event => {
    if (!canvas.last || !event.isPrimary) return
    canvas.last = null
    send()
  }
  parentElement.querySelector("button").onclick = () => {
    pen.clearRect(0, 0, canvas.width, canvas.height)
    setStateValue("png", "")
  }
}
