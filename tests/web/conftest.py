import json
import shutil
import time
from threading import Thread

import httpx
import pytest

from vnfake.graph.build import build_graph
from vnfake.ingest.sources import import_sources
from vnfake.store import Workspace
from vnfake.training.train import train
from vnfake.web.server import Server

ODD = {
    "id": 'a/b?c=1&"<i>',
    "title": "<script>window.ran = 1</script> Thần dược chữa tiểu đường",
    "text": '<img src=x onerror="window.ran = 1"> {{ 7 * 7 }} Dân mạng truyền tay bài thuốc bí mật '
    "của thầy lang giấu tên, uống mỗi sáng là khỏi bệnh. Hãy chia sẻ ngay cho người thân!",
    "url": "javascript:window.ran=1",
    "source": "<b>nguồn</b>",
}


@pytest.fixture
def rumour():
    return (
        "Dân mạng đang truyền tay nhau bài thuốc bí mật của một thầy lang giấu tên! Nghe nói chỉ "
        "cần uống mỗi sáng là khỏi hẳn bệnh tiểu đường. Hãy chia sẻ ngay trước khi bài bị xóa!"
    )


@pytest.fixture
def start():
    """``start(workspace)`` runs the server on a free loopback port, and returns a client of it."""
    running = []

    def run(workspace, policy=None):
        server = Server(workspace, 0, policy)
        thread = Thread(target=server.run)
        thread.start()
        client = httpx.Client(base_url=server.url, timeout=120, trust_env=False)
        running.append((server, thread, client))
        return client

    yield run
    for server, thread, client in running:
        client.close()
        server.stop()
        thread.join()
        while server.busy:
            time.sleep(0.02)


@pytest.fixture
def client(start, trained):
    return start(trained)


@pytest.fixture(scope="session")
def odd(trained_once, tmp_path_factory):
    """A trained workspace that holds an article full of markup, and that article."""
    folder = tmp_path_factory.mktemp("odd")
    workspace = Workspace(shutil.copytree(trained_once.path, folder / "workspace"))
    (folder / "odd.jsonl").write_text(json.dumps(ODD))
    import_sources(workspace, [str(folder / "odd.jsonl")])
    build_graph(workspace)
    train(workspace)
    return workspace, ODD
