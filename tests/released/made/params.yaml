# Every parameter of the pipeline. Edit one here, or try it: dvc exp run -S memory.size=6
# `pipeline/none` stands for a file that is not used.

seed: 0  # of the first weights, dropout, batches and augmented pairs

source:  # data that a stage makes; with both lists empty, `data` names your own
  draw: [demo]  # [demo] draws scenes into data/demo
  scenes: 60   # how many
  download: []  # [coco-5k] or [coco] fetches that into data/coco
  local_copy: null  # a COCO folder that you already have; only what it lacks is downloaded

data:
  images: data/demo/images  # a folder of photos, searched at any depth
  donors: data/demo/donors  # photos of novel objects without captions, for FDM
  on_bad_image: fail  # fail | skip: what a missing or unreadable photo does
  captions: data/demo/captions.json  # COCO or Karpathy JSON, JSON Lines, a Flickr token file, CSV or TSV
  columns:  # of a table of captions; null finds the usual names
    image: null  # holds the photo's file name
    caption: null  # holds its captions
    group: null  # photos that share a value here stay in one split
  splits: data/demo/splits  # train.txt, val.txt and test.txt; without it, split by a hash
  val_share: 0.1  # of the hash split
  test_share: 0.1  # of the hash split
  split_seed: 0  # of the hash split
  novel: [bicycle, umbrella]  # held out of training on purpose, and scored
  hold_out_by: names  # names: any name of the object | dcc-split: the official split's word lists
  min_count: 2  # a rarer word is unknown, and a rarer object is novel

objects:  # classes that are known by example; `snoc init --objects DIR` sets them up
  teach: []  # [examples] learns them into data/objects/taught
  folder: pipeline/none  # a folder of photos for each object, named as the object is
  aside: 0.25  # the share of each one's photos that scores it, and teaches nothing
  replace: false  # true: they are the only classes, and the detector only proposes boxes
  min_similarity: 0.28  # of a region that matches an object's examples

detector:
  backend: coco  # detr | owlvit | torchvision | detectron2 | coco (boxes from a file) | classifier
  name: facebook/detr-resnet-50  # on the hub, in torchvision or in detectron2's model zoo
  revision: main  # of a hub model
  config: pipeline/none  # detectron2's config, or the COCO file that a results file refers to
  weights: pipeline/none  # a local file in place of the published weights
  classes: null  # the class names of local weights, or those that owlvit looks for
  boxes: data/demo/instances.json # COCO annotations or results, for backend coco
  objects: pipeline/none  # taught objects that join its classes
  size: 240  # the short side that the photo is resized to
  max_size: 320  # the limit of its long side
  top: 4   # boxes kept for each photo
  precision: exact  # exact: PyTorch in fp32 | fast: OpenVINO on a CPU, half precision on a GPU

encoder:
  backend: colours       # transformers | timm | vgg16 | colours (no network, for drawings)
  name: facebook/dinov2-small  # on the hub or in timm, or a local folder
  revision: main  # of a hub model
  weights: pipeline/none  # a local file in place of the published weights
  size: 112  # the photo is resized to a square of this side
  precision: exact  # exact | fast

pool:
  source: encoder  # of a box's feature. encoder: its feature map | detector: its own head

prototypes:
  min_score: 0.7  # of the boxes that are averaged
  centre: true  # subtract the mean prototype before the cosine

memory:
  size: 4  # slots
  min_score: 0.6  # of a box that fills one
  one_per_class: true  # one slot for all things of a class, with their count
  leave_out: [person]  # seen classes that get no slot: captions say "man" or "girl"

model:
  cell: switchable  # switchable | lrcn | updown
  rnn: lstm  # lstm | gru
  width: 24  # of the embeddings and the hidden state
  dropout: 0.45  # of the hidden state, and half as much of the words
  feature_dropout: 0.1  # of the photo's features
  embeddings: null  # a hub model to start them from, such as google-bert/bert-base-uncased
  context: true  # show the photo and the memory at every step, not only at the first
  attend: true  # attend to all regions when generating a word
  addressing: described  # described | feature (the paper's) | random
  proxy: word  # what stands for a retrieved object. word | placeholder (DNOC)

train:
  epochs: 40  # of cross-entropy; there is no early stopping
  batch: 32  # sentences
  lr: 0.02   # Adam's highest learning rate
  schedule: cosine  # cosine | constant
  weight_decay: 0.0  # an L2 penalty, as in Adam
  shrinkage: 0.3  # decay apart from the gradient, as in AdamW
  clip: 5.0  # the largest norm of a gradient
  max_length: 20  # a longer sentence is cut
  hide_novel: true  # keep novel objects, which no training caption names, out of training scenes
  proxy_rate: 0.5  # how often a seen object goes under its nearest class's word
  half_precision: true  # on a GPU; a CPU trains in fp32
  self_critical:  # fine-tuning on a metric, after cross-entropy
    epochs: 0  # 0 switches it off
    reward: cider  # cider | meteor
    lr: 1.0e-05  # a constant learning rate

decode:
  beam: 6  # 1 is greedy
  max_length: 20  # tokens in a caption
  length_penalty: 1.0  # a sentence's score is divided by its length to this power
  no_repeats: true  # no object or other content word comes twice in a caption
  novel_bonus: 1.0  # added to the logit of retrieving an object that no training sentence names
  constrain: true  # a caption must name the novel objects that the detector is sure of
  max_constraints: 2  # the most objects that one caption must name
  min_score: 0.95  # of a box that becomes a constraint
  min_area: 0.01  # its least share of the photo
  min_probability: 0.1  # at which its object may be named; at 0 a constraint is always met
  half_precision: true  # on a GPU

fdm:
  enabled: true  # false switches the whole branch off
  base_epochs: 6  # of the plain captioner whose mistakes are counted
  confusion:
    k: 3  # seen objects kept for each novel one
    look_alikes: 3  # a mistake counts if it is among this many classes that look most alike
    min_score: 0.7  # of a box that makes a photo count
    smoothing: 1  # added to each look-alike's count, since some objects have few cases
    size_ratio: 10.0  # a class that is usually this many times larger or smaller is dropped
    fixed: []  # the ablation: one similar object each, as in ["bus:truck", "zebra:giraffe"]
  attributes:
    visual_genome: pipeline/none  # its folder; without it, attributes come from the captions
    min_score: 0.7  # of a box that a caption's attributes go to
    min_count: 2  # regions that an attribute needs
    width: 8    # of the classifier's hidden layer
    epochs: 20  # over the described regions
  writer:  # the graph-to-sentence decoder
    networks: 1  # trained apart, and averaged in the search
    hidden: 16  # the width of its network
    dropout: 0.1  # the share of units that training drops
    epochs: 7  # over the parsed sentences
    min_steps: 150  # a small data set gets more epochs, up to this many steps
    max_sentences: 50000  # a larger data set is sampled
    batch_size: 64  # sentences
    lr: 0.01  # AdamW's highest learning rate
    beam: 4   # sentences to choose the most faithful from
  augment:
    pairs: 3   # deformed photos for each novel object, each with up to five sentences
    hosts: 0.5  # the share of a seen object's photos that take donors: those most like theirs
    donors: 100  # regions for each novel object
    min_score: 0.9  # of the boxes that are swapped
    sentences: graph  # graph: rebuilt from the edited scene graph | replace: one word swapped
    attribute_probability: 0.3  # from which a predicted attribute is written
  cell: switchable  # of the captioner that trains on the pairs
  global_mix: 2.0  # the donor's weight in the global feature, in units of the box's share

score:
  protocol: snoc  # what names an object in F1: snoc | dcc | dcc-split | dnoc
  metrics: [f1, bleu, meteor, rouge_l, cider]  # on the test split; spice can be added
  resamples: 20    # of the bootstrap intervals in data/scores.json

report:
  true_boxes: pipeline/none  # a COCO instances file, to show the F1 that true boxes would allow
