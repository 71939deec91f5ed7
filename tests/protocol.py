"""A visitor who speaks Streamlit's protocol, where a browser would be too heavy."""

import http.client
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect


@contextmanager
def session(url):
    stream = url.replace("http", "ws") + "/_stcore/stream"
    with connect(stream, origin=url, max_size=None, proxy=None, ping_interval=None) as socket:
        yield Session(socket, url)


class Session:
    def __init__(self, socket, url):
        self.socket, self.url = socket, url
        self.state = BackMsg()
        self.state.rerun_script.context_info.url = url

    def open(self, page, query=""):
        self.state.rerun_script.page_name, self.state.rerun_script.query_string = page, query
        return self._run()

    def shown(self, kind):
        return [getattr(element, kind) for element in self.elements if element.HasField(kind)]

    def upload(self, content, name="photo.jpg"):
        """Send a file to the page's first uploader, as a browser does."""
        ask = BackMsg(file_urls_request={"session_id": self.id, "file_names": [name]})
        self.socket.send(ask.SerializeToString())
        reply = next(r for r in self._replies() if r.HasField("file_urls_response"))
        urls = reply.file_urls_response.file_urls[0]
        head = f'--edge\r\nContent-Disposition: form-data; name="f"; filename="{name}"\r\n\r\n'
        body = [head.encode(), content, b"\r\n--edge--\r\n"]
        with closing(http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=900)) as web:
            web.request("GET", "/_stcore/health")
            with web.getresponse() as health:
                cookie = health.headers["Set-Cookie"].split(";")[0]
                health.read()
            headers = {
                "Cookie": cookie,
                "X-Xsrftoken": cookie.split("=", 1)[1],
                "Content-Type": "multipart/form-data; boundary=edge",
                "Content-Length": str(sum(map(len, body))),
            }
            web.request("PUT", urls.upload_url, body, headers)
            assert web.getresponse().status == 204
        widgets = self.state.rerun_script.widget_states.widgets
        del widgets[:]
        files = widgets.add(id=self.shown("file_uploader")[0].id).file_uploader_state_value
        files.uploaded_file_info.add(name=name, file_id=urls.file_id, file_urls=urls)
        return self._run()

    def _run(self):
        self.socket.send(self.state.SerializeToString())
        self.elements = []
        for reply in self._replies():
            if reply.HasField("new_session"):
                self.id = reply.new_session.initialize.session_id
            self.elements.append(reply.delta.new_element)
            if reply.HasField("script_finished"):
                break
        assert not self.shown("exception")
        return self

    def _replies(self):
        while True:
            yield ForwardMsg.FromString(self.socket.recv(300, decode=False))
