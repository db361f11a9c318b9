# COCO 2014 (20 GB) with the official held-out split, whose word lists let "racquet" through.
include: [coco-5k]
source:
  download: [coco]
data:
  splits: data/coco/splits
  hold_out_by: dcc-split
fdm:
  augment:
    pairs: 1000
