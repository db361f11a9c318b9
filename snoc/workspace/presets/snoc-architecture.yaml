# The SNOC paper's memory, cell and decoding, at whatever width and on whatever networks are set.
pool:
  source: detector
prototypes:
  centre: false
memory:
  size: 4
  min_score: 0.0
  one_per_class: false
  leave_out: []
model:
  cell: switchable
  rnn: lstm
  dropout: 0.5
  feature_dropout: 0.5
  embeddings: null
  context: false
  attend: false
  addressing: feature
  proxy: word
train:
  decoupled_weight_decay: 0.0
  hide_novel: false
  proxy_rate: 0.0
decode:
  beam: 1
  no_repeats: false
  novel_bonus: 0.0
  constrain: false
fdm:
  enabled: false
