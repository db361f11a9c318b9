import pickle
import shutil
import sys

import numpy as np
import pytest
from PIL import Image

from snoc.datasets.photos import open_image
from snoc.runtime.errors import SnocError
from snoc.vision.detectors import make_detector
from snoc.vision.params import DetectorParams, packed, unpacked
from snoc.workspace.overlays import overlaid, overlays

needs_detectron2 = pytest.mark.detectron2
ZOO_NAME = "COCO-Detection/faster_rcnn_R_50_FPN_3x"


def detector(config=None, weights=None, **settings):
    settings = {"size": 240, "max_size": 320, **settings}
    params = DetectorParams(backend="detectron2", config=config, weights=weights, **settings)
    return make_detector(params)


def read_config(path):
    from detectron2.config import get_cfg

    config = get_cfg()
    config.merge_from_file(str(path))
    return config


def assert_equals_default_predictor(found, config, weights, image, size, max_size):
    from detectron2.engine import DefaultPredictor

    config.merge_from_list(["MODEL.WEIGHTS", str(weights), "MODEL.DEVICE", "cpu"])
    config.merge_from_list(["INPUT.MIN_SIZE_TEST", size, "INPUT.MAX_SIZE_TEST", max_size])
    predictor = DefaultPredictor(config)
    expected = predictor(np.asarray(image)[:, :, ::-1])["instances"][:20]
    assert len(expected) > 0
    assert found.labels.tolist() == expected.pred_classes.tolist()
    np.testing.assert_allclose(found.scores, expected.scores, atol=1e-5)
    pixels = found.boxes * np.tile(image.size, 2)
    np.testing.assert_allclose(pixels, expected.pred_boxes.tensor, atol=1e-2)
    return predictor


def test_without_detectron2_the_error_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "detectron2", None)
    with pytest.raises(SnocError, match=r"conda env create -f environment\.yml"):
        detector(name=ZOO_NAME)


@needs_detectron2
def test_fitted_detector_finds_the_objects_of_unseen_scenes(small_frcnn, demo):
    fitted = detector(*small_frcnn)
    truth = make_detector(DetectorParams(backend="coco", boxes=demo / "instances.json"))
    hits = []
    for path in sorted((demo / "images").iterdir())[-20:]:
        image = open_image(path)
        found, true = fitted.detect(image, path.name), truth.detect(image, path.name)
        for box, label in zip(true.boxes, true.labels, strict=True):
            right = found.labels == fitted.classes.index(truth.classes[label])
            near = np.abs(found.boxes - box).max(1) < 0.15
            hits.append((right & near & (found.scores > 0.6)).any())
    assert np.mean(hits) > 0.5


@needs_detectron2
@pytest.mark.parametrize(("size", "max_size"), [(240, 320), (270, 333)])
def test_boxes_scores_and_classes_equal_the_default_predictors(small_frcnn, scene, size, max_size):
    config, weights = small_frcnn
    found = detector(config, weights, size=size, max_size=max_size).detect(scene, "")
    assert_equals_default_predictor(found, read_config(config), weights, scene, size, max_size)


@needs_detectron2
def test_features_are_what_the_box_head_gives_its_classifier(small_frcnn, scene):
    import torch
    from detectron2.structures import Boxes, Instances

    config, weights = small_frcnn
    found = detector(config, weights).detect(scene, "")
    predictor = assert_equals_default_predictor(
        found, read_config(config), weights, scene, 240, 320
    )
    model, read = predictor.model, []
    model.roi_heads.box_predictor.register_forward_pre_hook(lambda _, inputs: read.extend(inputs))
    model.proposal_generator = None
    boxes = Boxes(torch.tensor(found.boxes * [320, 240, 320, 240]))
    bgr = torch.tensor(np.array(scene)).flip(-1).permute(2, 0, 1)
    with torch.no_grad():
        model([{"image": bgr, "proposals": Instances((240, 320), proposal_boxes=boxes)}])
    np.testing.assert_allclose(found.features, read[0], atol=1e-3)


@needs_detectron2
def test_photo_without_detections_keeps_the_width_of_the_features(small_frcnn, tmp_path):
    config = tmp_path / "strict.yaml"
    config.write_text(f"_BASE_: {small_frcnn[0]}\nMODEL: {{ROI_HEADS: {{SCORE_THRESH_TEST: 1.0}}}}")
    strict = detector(config, small_frcnn[1])
    found = strict.detect(Image.new("RGB", (320, 240)), "")
    assert (found.boxes.shape, found.features.shape) == ((0, 4), (0, 128))
    assert strict.fingerprint != detector(*small_frcnn).fingerprint


@needs_detectron2
@pytest.mark.parametrize(
    ("name", "width"),
    [
        ("COCO-Detection/faster_rcnn_R_50_C4_1x", 64),
        ("COCO-InstanceSegmentation/mask_rcnn_R_50_FPN_1x", 24),
        ("Misc/cascade_mask_rcnn_R_50_FPN_1x", 24),
        ("COCO-Detection/retinanet_R_50_FPN_1x", 0),
    ],
)
def test_other_architectures_equal_the_default_predictor(name, width, scene, tmp_path):
    """Narrowed, with random weights, and with no floor on the scores so that there are boxes."""
    import torch
    from detectron2 import model_zoo
    from detectron2.modeling import build_model

    config = model_zoo.get_config(f"{name}.yaml")
    model = config.MODEL
    model.DEVICE, model.PIXEL_STD = "cpu", [255.0] * 3
    model.RESNETS.STEM_OUT_CHANNELS = model.RESNETS.RES2_OUT_CHANNELS = model.FPN.OUT_CHANNELS = 8
    model.RESNETS.WIDTH_PER_GROUP, model.ROI_BOX_HEAD.FC_DIM, model.ROI_MASK_HEAD.CONV_DIM = (
        4,
        24,
        8,
    )
    model.ROI_HEADS.SCORE_THRESH_TEST = model.RETINANET.SCORE_THRESH_TEST = 0.0
    model.RPN.POST_NMS_TOPK_TEST = 10
    torch.manual_seed(0)
    torch.save(build_model(config).state_dict(), weights := tmp_path / "weights.pth")
    (tmp_path / "config.yaml").write_text(config.dump())
    found = detector(tmp_path / "config.yaml", weights, size=96, max_size=128).detect(scene, "")
    assert_equals_default_predictor(found, config, weights, scene, 96, 128)
    assert found.features.shape == (20, width)


@needs_detectron2
def test_the_fdm_papers_preset_gets_all_its_regions(small_frcnn, scene, tmp_path):
    preset = overlaid(tmp_path / "params.yaml", overlays(["paper-fdm"]))["detector"]
    settings = {name: preset[name] for name in ("top", "min_score")}
    assert len(detector(*small_frcnn, top=36).detect(scene, "").boxes) < 36
    config = read_config(small_frcnn[0])
    config.MODEL.ROI_HEADS.NMS_THRESH_TEST = 1.0
    for proposals, regions in (100, 36), (10, 10):  # Each counts once.
        config.MODEL.RPN.POST_NMS_TOPK_TEST, config.MODEL.RPN.NMS_THRESH = proposals, 0.95
        (tmp_path / "config.yaml").write_text(config.dump())
        found = detector(tmp_path / "config.yaml", small_frcnn[1], **settings).detect(scene, "")
        assert found.features.shape == (regions, 128)


@needs_detectron2
@pytest.mark.parametrize(
    "layer", ["proposal_generator.rpn_head.anchor_deltas", "roi_heads.box_predictor.cls_score"]
)
def test_an_overflow_is_not_a_photo_without_objects(layer, small_frcnn, scene, tmp_path):
    import torch

    state = torch.load(small_frcnn[1])["model"]
    state[f"{layer}.bias"][:] = torch.inf
    torch.save(state, weights := tmp_path / "weights.pth")
    with pytest.raises(SnocError, match="not a number"):
        detector(small_frcnn[0], weights).detect(scene, "")


@needs_detectron2
def test_zoo_model_loads_its_published_pickle(small_frcnn, scene, tmp_path, monkeypatch):
    import torch
    from detectron2 import model_zoo

    state = torch.load(small_frcnn[1])["model"]
    arrays = {name: tensor.numpy() for name, tensor in state.items()}
    arrays["proposal_generator.anchor_generator.cell_anchors.0"] = np.zeros((3, 4), np.float32)
    published = tmp_path / "model_final.pkl"
    published.write_bytes(pickle.dumps({"model": arrays, "__author__": "Detectron2 Model Zoo"}, 2))
    monkeypatch.setattr(model_zoo.model_zoo, "get_config_file", lambda _: str(small_frcnn[0]))
    monkeypatch.setattr(model_zoo.model_zoo, "get_checkpoint_url", lambda _: str(published))
    found = detector(name=ZOO_NAME).detect(scene, "")
    assert_equals_default_predictor(found, read_config(small_frcnn[0]), published, scene, 240, 320)


@needs_detectron2
def test_zoo_model_knows_its_classes_and_weights_without_a_download():
    zoo = detector(name=ZOO_NAME)
    assert (len(zoo.classes), zoo.classes[0], zoo.classes[-1]) == (80, "person", "toothbrush")
    assert zoo.fingerprint["weights"].endswith("137849458/model_final_280758.pkl")


@needs_detectron2
def test_failed_download_is_one_message(scene, closed_port, tmp_path, monkeypatch):
    from detectron2.model_zoo.model_zoo import _ModelZooUrls

    monkeypatch.setattr(_ModelZooUrls, "S3_PREFIX", f"{closed_port}/")
    monkeypatch.setenv("FVCORE_CACHE", str(tmp_path))
    with pytest.raises(SnocError, match=r"cannot be fetched(.|\n)*set detector\.weights"):
        detector(name=ZOO_NAME).detect(scene, "")


@needs_detectron2
def test_own_classes_are_named_by_a_parameter(tmp_path):
    config, weights = tmp_path / "own.yaml", tmp_path / "own.pth"
    config.write_text("VERSION: 2\nDATASETS: {TRAIN: [own]}\nMODEL: {ROI_HEADS: {NUM_CLASSES: 2}}")
    weights.touch()
    assert detector(config, weights, classes=["okapi", "tapir"]).classes == ["okapi", "tapir"]
    with pytest.raises(SnocError, match=r"has 2 classes.*detector\.classes"):
        list(detector(config, weights).classes)


@needs_detectron2
def test_a_model_folder_holds_the_files_that_its_config_builds_on(tmp_path):
    (own := tmp_path / "own" / "zoo").mkdir(parents=True)
    (own / "first.yaml").write_text("VERSION: 2\nMODEL: {ROI_HEADS: {NUM_CLASSES: 2}}")
    (own / "second.yaml").write_text("_BASE_: first.yaml  # the zoo's\nINPUT: {FORMAT: RGB}")
    (config := own.parent / "mine.yaml").write_text('\ufeff_BASE_ :\n  "zoo/second.yaml"\nSEED: 7')
    fields = packed(DetectorParams(config=config), "detector", tmp_path / "model")
    shutil.rmtree(own.parent)
    moved = (tmp_path / "model").rename(tmp_path / "moved")
    read = read_config(unpacked(fields, "detector", moved)["config"])
    assert (read.MODEL.ROI_HEADS.NUM_CLASSES, read.INPUT.FORMAT, read.SEED) == (2, "RGB", 7)


@needs_detectron2
def test_mistakes_are_named(small_frcnn, scene, tmp_path):
    config, weights = small_frcnn
    (tmp_path / "typo.yaml").write_text("VERSION: 2\nMODLE: {}")
    for settings, message in [
        ({"name": "faster_rcnn"}, "not in detectron2's model zoo"),
        ({"name": "COCO-Detection/rpn_R_50_FPN_1x", "weights": weights}, "does not find objects"),
        ({"name": ZOO_NAME, "weights": weights}, "does not fit"),
        ({"config": config}, "set detector.weights too"),
        ({"config": tmp_path / "typo.yaml", "weights": weights}, "MODLE"),
    ]:
        with pytest.raises(SnocError, match=message):
            detector(**settings).detect(scene, "")
