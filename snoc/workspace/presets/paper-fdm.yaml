# Cao et al. 2020: Up-Down on 36 regions of a ResNet-101 Faster R-CNN, 1,000 pairs an object and
# constrained search. Their detector was trained on Visual Genome, this one on COCO. The paper
# gives no sizes or schedule: these follow Up-Down's (Anderson et al. 2018), with Adam.
include: [vgg-frcnn]
detector:
  name: COCO-Detection/faster_rcnn_R_101_C4_3x.yaml
  top: 36
  min_score: 0.0  # The model's own 0.05 would leave most photos with fewer.
  precision: exact
encoder:
  precision: exact
model:
  cell: updown  # So `snoc.*` is the paper's baseline without pairs.
  width: 1000
  dropout: 0.5
  feature_dropout: 0.5
  embeddings: null
train:
  epochs: 20
  batch: 100
  lr: 0.0005
  schedule: cosine
  weight_decay: 0.0
  decoupled_weight_decay: 0.0
  max_length: 20
  hide_novel: false
decode:
  beam: 5
  max_length: 20
  no_repeats: false
  novel_bonus: 0.0
  constrain: true
  min_probability: 0.0
fdm:
  enabled: true
  confusion:
    k: 3
    look_alikes: 1000  # any class
    smoothing: 0
    size_ratio: 1000000.0  # any size
    fixed: []
  writer:
    networks: 3
  augment:
    pairs: 1000
    hosts: 1.0
    donors: 100
    sentences: graph
  cell: updown
score:
  protocol: dcc
