# The dozen that people change. Edit one below, or try it: dvc exp run -S memory.size=6
#
#   data.images     your photos                 model.width     the captioner's size
#   data.captions   their captions              train.epochs    how long it trains
#   data.novel      objects to hold out         train.lr        how fast it learns
#   detector.name   what finds objects          decode.beam     how widely it searches
#   encoder.name    what sees the photo         fdm.enabled     a second, augmented model
#   memory.size     objects kept in mind        seed            another draw of the same run
#
# `pipeline/none` stands for a file that is not used.

seed: 0  # of first weights, dropout, batches and pairs

source:  # data that a stage makes; with both lists empty, `data` names your own
  draw: [demo]  # [demo] draws into data/demo
  scenes: 160  # how many
  download: []  # [coco-5k] or [coco] fetches that into data/coco
  local_copy: pipeline/none  # a COCO folder that you already have; only what it lacks is downloaded

data:
  images: data/demo/images  # a folder of photos, searched at any depth
  donors: data/demo/donors  # photos of novel objects without captions, for FDM
  on_bad_image: fail  # fail | skip: what an unreadable photo does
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
  hold_out_by: names  # names | dcc-split: any name, or DCC's lists
  min_count: 4  # a rarer word is unknown, and a rarer object is novel

objects:  # classes that are known by example; `snoc init --objects DIR` sets them up
  teach: []  # [examples] learns them
  folder: pipeline/none  # a folder of photos for each object, named as the object is
  aside: 0.25  # the share of photos that only scores them
  replace: false  # true: they are the only classes, and the detector only proposes boxes
  min_similarity: null  # one bar in place of each object's own

detector:
  backend: detr  # detr | owlvit | torchvision | detectron2 | coco | classifier: with coco, boxes come from a file
  name: facebook/detr-resnet-50  # on the hub, in torchvision or in detectron2's zoo
  revision: main  # of a hub model
  config: pipeline/none  # detectron2's config, or the COCO file that a results file refers to
  weights: pipeline/none  # a local file in place of the published weights
  classes: null  # the class names of local weights, or those that owlvit looks for
  boxes: pipeline/none  # COCO annotations or results, for backend coco
  objects: pipeline/none  # taught objects that join its classes
  nouns: false  # also look the whole photo up among some 1,900 everyday nouns
  noun_list: pipeline/none  # more such nouns, one a line
  size: 240  # the short side that the photo is resized to
  max_size: 320  # the limit of its long side
  top: 20  # boxes kept for each photo
  precision: exact  # fast | exact: OpenVINO on a CPU and 16 bits on a GPU, or PyTorch in fp32

encoder:
  backend: transformers  # transformers | timm | vgg16 | tokens | colours: tokens are a vision-language model's; colours has no network, and suits drawings
  name: facebook/dinov2-small  # on the hub or in timm, or a local folder
  revision: main  # of a hub model
  weights: pipeline/none  # a local file in place of the published weights
  size: 112  # the photo is resized to a square of this side
  precision: exact  # fast | exact

pool:
  source: encoder  # encoder | detector: whose features a box gets

prototypes:
  min_score: 0.7  # of the boxes that are averaged
  centre: true  # subtract the mean prototype before the cosine

memory:
  size: 4  # slots
  min_score: 0.6  # of a box that fills one
  one_per_class: true  # one slot for all things of a class, with their count
  leave_out: [person]  # seen classes that get no slot: captions say "man" or "girl"

model:
  cell: switchable  # switchable | lrcn | updown | pretrained
  rnn: lstm  # lstm | gru
  width: 96  # of the embeddings and the hidden state
  dropout: 0.45  # of the hidden state; half as much of the words
  feature_dropout: 0.1  # of the photo's features
  embeddings: null  # a hub model to start them from, such as google-bert/bert-base-uncased
  context: true  # show the photo and the memory at every step, not only at the first
  attend: true  # attend to all regions when generating a word
  addressing: described  # described | feature | random: feature is the paper's
  proxy: word  # word | placeholder: what stands for a retrieved object; DNOC has a placeholder
  rank: 16  # of the pretrained cell's LoRA adapter
  adapter: pipeline/none  # a model folder whose adapter the pretrained cell tunes further

train:
  epochs: 15  # of cross-entropy; there is no early stopping
  batch: 32  # sentences
  lr: 0.006  # Adam's highest learning rate
  schedule: cosine  # cosine | constant
  weight_decay: 0.0  # an L2 penalty, as in Adam
  shrinkage: 0.3  # decay apart from the gradient, as in AdamW
  clip: 5.0  # the largest norm of a gradient
  max_length: 20  # a longer sentence is cut
  hide_novel: true  # keep novel objects, which no training caption names, out of training scenes
  proxy_rate: 0.5  # how often a seen object takes a proxy word
  half_precision: true  # on a GPU; a CPU trains in fp32
  self_critical:  # fine-tuning on a metric, after cross-entropy
    epochs: 0  # 0 switches it off
    reward: cider  # cider | meteor
    lr: 1e-05  # a constant learning rate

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
  base_epochs: 8  # of the plain captioner whose mistakes are counted
  confusion:
    k: 3  # seen objects kept for each novel one
    look_alikes: 3  # the classes most alike, among which mistakes count
    min_score: 0.7  # of a box that makes a photo count
    smoothing: 1  # added to each look-alike's count, as cases are few
    size_ratio: 10.0  # a class this many times larger or smaller is out
    fixed: []  # the ablation: one similar object each, as in ["bus:truck", "zebra:giraffe"]
  attributes:
    visual_genome: pipeline/none  # its folder; without it, they come from the captions
    min_score: 0.7  # of a box that a caption's attributes go to
    min_count: 5  # regions that an attribute needs
    width: 256  # of the classifier's hidden layer
    epochs: 20  # over the described regions
  writer:  # the graph-to-sentence decoder
    networks: 1  # trained apart, and averaged in the search
    hidden: 64  # the width of its network
    dropout: 0.1  # the share of units that training drops
    epochs: 7  # over the parsed sentences
    min_steps: 100  # a small data set gets more epochs, up to this many steps
    max_sentences: 50000  # a larger data set is sampled
    batch_size: 64  # sentences
    lr: 0.01  # AdamW's highest learning rate
    beam: 24  # sentences to choose the most faithful from
  augment:
    pairs: 20  # deformed photos for each novel object
    hosts: 0.5  # the share of photos, most alike first, that take donors
    donors: 100  # regions for each novel object
    min_score: 0.9  # of the boxes that are swapped
    sentences: graph  # graph | replace: rebuilt from an edited graph, or one word swapped
    attribute_probability: 0.3  # from which one is written
  cell: switchable  # switchable | lrcn | updown | pretrained: of the captioner that trains on the pairs
  global_mix: 2.0  # the donor's weight in the global feature, in units of the box's share

score:
  protocol: snoc  # snoc | dcc | dcc-split | dnoc: what names an object in F1
  metrics: [f1, bleu, meteor, rouge_l, cider]  # on the test split; spice can be added
  resamples: 1000  # of the bootstrap intervals

report:
  true_boxes: pipeline/none  # a COCO instances file, to show the F1 that true boxes would allow
