# Wu, Jiang and Yang 2022, section 4.2. Their detector's backbone was Inception-ResNet-V2.
include: [vgg-frcnn, snoc-architecture]
detector:
  precision: exact
encoder:
  precision: exact
model:
  width: 1024
train:
  epochs: 50
  batch: 256
  lr: 0.001
  schedule: constant
  weight_decay: 5.0e-05
  clip: 5.0
  max_length: 15
decode:
  max_length: 15
score:
  protocol: dcc
