# COCO val2017 (1 GB), split by a hash. Training photos that name a held-out object become donors.
include: [photos]
source:
  draw: []
  download: [coco-5k]
data:
  images: data/coco/images
  donors: pipeline/none
  captions: data/coco/captions.json
  splits: pipeline/none
  val_share: 0.1
  test_share: 0.2
  novel: [bottle, bus, couch, microwave, pizza, racket, suitcase, zebra]
  hold_out_by: names
