"""The extraction stages on a real Ray cluster, which these tests start on loopback."""

import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import psutil
import pytest

from snoc.datasets.folders import photo_names
from snoc.datasets.photos import Photo, save_photos
from snoc.store.files import file_sha256
from snoc.workspace.overlays import overlaid, overlays, write_params

pytestmark = [
    pytest.mark.ray,
    pytest.mark.skipif(not find_spec("ray"), reason='Ray is not installed (pip install ".[ray]")'),
    pytest.mark.xdist_group("ray"),
]

ROOT = Path(__file__).parents[2]
PRIVATE = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # On any system, this keeps Ray on loopback.
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_worker_niceness": "0",  # At 15 they would wait for all other tests.
    "CUDA_VISIBLE_DEVICES": "99",  # so that no test uses a real one
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(32),
}


@pytest.fixture(scope="module")
def cluster():
    """The head's process, with its `address`. Ray takes its word for the GPU."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as home:  # pytest's paths are too long for Ray's sockets.
        # Without this file a head asks the clouds' metadata services where it is running.
        Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
        head = psutil.Popen(
            [
                *(Path(sys.executable).with_name("ray"), "start", "--head", "--block"),
                *("--node-ip-address=127.0.0.1", f"--port={port}", f"--temp-dir={home}"),
                *("--num-cpus=2", "--num-gpus=1", "--object-store-memory=100000000"),
                *("--include-dashboard=false", "--disable-usage-stats"),
            ],
            env=os.environ | PRIVATE | {"HOME": home, "PYTHONUNBUFFERED": "1"},
            stdout=subprocess.PIPE,
            text=True,
        )
        try:
            assert any("--block" in line for line in head.stdout)
            head.address = f"127.0.0.1:{port}"
            yield head
        finally:
            for process in [*head.children(recursive=True), head]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            head.wait()


class Extraction:
    """A folder in which the three stages run, with a cache of its own."""

    def __init__(self, folder, photos, changes, address=""):
        self.folder, self.cache = folder, folder / "cache"
        save_photos(photos, folder / "data" / "photos.json")
        params = folder / "params.yaml"
        write_params(overlaid(params, [*overlays(["offline"]), changes]), params)
        own = {"SNOC_CACHE_DIR": str(self.cache), "SNOC_RAY_ADDRESS": address}
        self.env = os.environ | PRIVATE | own | {"PYTHONPATH": str(ROOT)}

    def start(self, stage):
        command = [sys.executable, "-m", f"pipeline.{stage}"]
        return subprocess.Popen(
            command, cwd=self.folder, env=self.env, stderr=subprocess.PIPE, text=True
        )

    def run(self, stage, fails=False):
        process = self.start(stage)
        errors = process.communicate(timeout=600)[1]
        assert bool(process.returncode) == fails, errors
        return errors

    def stores(self):
        files = [path for path in self.folder.glob("data/*.zarr/**/*") if path.is_file()]
        return {path.relative_to(self.folder): file_sha256(path) for path in files}

    def encoded(self):
        return sum(1 for _ in self.cache.glob(f"extraction/*/*/{'?' * 64}.npz"))


@pytest.fixture(scope="module")
def photos(demo):
    return [Photo.read(demo / "images", name) for name in photo_names(demo / "images")]


@pytest.fixture
def boxes(demo):
    return {"detector": {"boxes": str(demo / "instances.json")}}


def test_the_stores_equal_the_local_ones_though_a_worker_is_killed(
    cluster, photos, boxes, tmp_path
):
    import timm
    from safetensors.torch import save_file

    save_file(timm.create_model("resnet10t").state_dict(), weights := tmp_path / "w.safetensors")
    encoder = {"backend": "timm", "name": "resnet10t", "weights": str(weights), "precision": "fast"}
    changes = boxes | {"encoder": encoder}
    local = Extraction(tmp_path / "local", photos, changes)
    for stage in "detect", "pool", "encode":
        local.run(stage)

    remote = Extraction(tmp_path / "remote", photos, changes, cluster.address)
    remote.run("detect")
    (remote.cache / "networks").symlink_to(local.cache / "networks")  # saves a second conversion
    pool, killed = remote.start("pool"), None
    while not killed and pool.poll() is None:
        if remote.encoded() >= 20 and (killed := busy_worker(cluster)):
            killed.kill()
            assert remote.encoded() < len(photos)
        time.sleep(0.01)
    errors = pool.communicate(timeout=600)[1]
    assert (pool.returncode, bool(killed)) == (0, True), errors
    remote.run("encode")
    assert len(local.stores()) > 10
    assert remote.stores() == local.stores()


def busy_worker(cluster):
    for process in cluster.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if "ray::_work" in " ".join(process.cmdline()):
                return process
    return None


def test_a_gpu_node_with_two_cpus_gets_tasks(cluster, photos, boxes, tmp_path):
    remote = Extraction(tmp_path, photos[:2], boxes, cluster.address)
    script = (
        "import runpy, snoc.extraction.cluster as cluster; cluster.has_gpu = lambda: True;"
        "runpy.run_module('pipeline.detect', run_name='__main__')"
    )
    command = [sys.executable, "-c", script]
    subprocess.run(command, cwd=tmp_path, env=remote.env, timeout=90, check=True)
    assert remote.stores()


def test_a_photo_that_the_workers_cannot_read_is_one_message(cluster, boxes, tmp_path):
    elsewhere = [Photo("photos", "a.jpg", "ab" * 32, 1, 1)]
    errors = Extraction(tmp_path, elsewhere, boxes, cluster.address).run("detect", fails=True)
    assert "Error: On a Ray worker: photos/a.jpg cannot be read" in errors
    assert "Traceback" not in errors


def test_a_cluster_is_needed_only_for_photos_that_are_not_cached(
    photos, boxes, closed_port, tmp_path
):
    address = closed_port.removeprefix("http://")
    absent = Extraction(tmp_path, photos[:2], boxes, address)
    assert f"Error: No Ray cluster can be used at {address}" in absent.run("detect", fails=True)
    Extraction(tmp_path, photos[:2], boxes).run("detect")
    absent.run("detect")
