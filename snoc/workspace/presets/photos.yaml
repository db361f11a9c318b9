# The settings that score best on val with real photos. Pip alone, and usable on a CPU.
detector:
  backend: detr
  name: facebook/detr-resnet-50
  revision: main
  config: pipeline/none
  weights: pipeline/none
  classes: null
  boxes: pipeline/none
  size: 480
  max_size: 640
  top: 20
  precision: fast
encoder:
  backend: transformers
  name: facebook/dinov2-small
  revision: main
  weights: pipeline/none
  size: 224
  precision: fast
pool:
  source: encoder
prototypes:
  min_score: 0.7
  centre: true
memory:
  size: 4
  min_score: 0.6
  one_per_class: true
  leave_out: [person]
model:
  cell: switchable
  rnn: lstm
  width: 256
  dropout: 0.45
  feature_dropout: 0.1
  embeddings: null
  context: true
  attend: true
  addressing: described
  proxy: word
train:
  epochs: 6
  batch: 64
  lr: 0.006
  schedule: cosine
  weight_decay: 0.0
  shrinkage: 0.3
  clip: 5.0
  max_length: 20
  hide_novel: true
  proxy_rate: 0.5
decode:
  beam: 6
  max_length: 20
  length_penalty: 1.0
  no_repeats: true
  novel_bonus: 1.0
  constrain: true
  min_probability: 0.1
fdm:
  enabled: true
  base_epochs: 3
  confusion:
    k: 3
    look_alikes: 3
    smoothing: 1
    size_ratio: 10.0
    fixed: []
  attributes:
    min_count: 20
  writer:
    networks: 3
  augment:
    pairs: 100
    hosts: 0.5
    donors: 100
    sentences: graph
  cell: switchable
  global_mix: 2.0
score:
  protocol: snoc
