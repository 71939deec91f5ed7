// Streamlit can read a cookie but not set one.
export default function ({ data }) {
  document.cookie = `${data.name}=${data.value}; path=/; SameSite=Strict`
}
