// Streamlit changes the page without a reload whenever the browser's history moves, as on Back.
document.querySelector("nav.pages").onclick = event => {
  const link = event.target.closest("a")
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return
  event.preventDefault()
  if (link.href !== location.href) history.pushState({}, "", link.href)
  dispatchEvent(new PopStateEvent("popstate"))
}
