import pytest

from snoc.runtime.errors import SnocError
from snoc.workspace.overlays import overlaid, overlays


@pytest.mark.parametrize("preset", ["paper-snoc", "paper-fdm"])
def test_the_papers_networks_run_in_32_bits(preset, tmp_path):
    params = overlaid(tmp_path / "params.yaml", overlays(["coco", preset]))
    assert (params["detector"]["precision"], params["encoder"]["precision"]) == ("exact", "exact")


@pytest.mark.parametrize(
    ("backend", "name"),
    [("torchvision", "ssd300_vgg16"), ("detectron2", "COCO-Detection/retinanet_R_50_FPN_1x")],
)
def test_a_detector_without_features_is_refused_before_any_stage(backend, name, tmp_path):
    changes = [*overlays(["paper-snoc"]), {"detector": {"backend": backend, "name": name}}]
    with pytest.raises(SnocError, match=f"{name} has no features"):
        overlaid(tmp_path / "params.yaml", changes)
