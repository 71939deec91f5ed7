// A square to draw in. Sends the drawing as a PNG each time the pen lifts.
export default function ({ parentElement, setStateValue }) {
  const canvas = parentElement.querySelector("canvas")
  const pen = canvas.getContext("2d")
  Object.assign(pen, { lineWidth: 18, lineCap: "round", strokeStyle: "#111" })

  const lineTo = event => {
    const box = canvas.getBoundingClientRect()
    const scale = canvas.width / box.width
    const point = [(event.clientX - box.left) * scale, (event.clientY - box.top) * scale]
    pen.beginPath()
    pen.moveTo(...(canvas.last ?? point))
    pen.lineTo(point[0] + 0.01, point[1])
    pen.stroke()
    canvas.last = point // on the element, because a rerun calls this function again mid-stroke
  }

  canvas.onpointerdown = event => {
    canvas.setPointerCapture(event.pointerId)
    lineTo(event)
  }
  canvas.onpointermove = event => canvas.last && lineTo(event)
  canvas.onpointerup = canvas.onpointercancel = () => {
    if (!canvas.last) return
    canvas.last = null
    setStateValue("png", canvas.toDataURL().split(",")[1])
  }
  parentElement.querySelector("button").onclick = () => {
    pen.clearRect(0, 0, canvas.width, canvas.height)
    setStateValue("png", null)
  }
}
