// Streamlit can read a cookie but not set one, and it would leave the secret link in the
// browser's history, one press of Back away from the projector.
export default function ({ data }) {
  document.cookie = `${data.name}=${data.value}; path=/; SameSite=Strict`
  const url = new URL(location)
  if (url.searchParams.has(data.parameter)) {
    url.searchParams.delete(data.parameter)
    location.replace(url)
  }
}
