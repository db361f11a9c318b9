"""A vision-language model of SmolVLM's architecture, with random weights and a few tokens."""

import json

WIDTH = 48
MARKERS = ["<|im_start|>", "<fake_token_around_image>", "<global-img>", "<end_of_utterance>"]
# "desk", "bus", "orange" and "trucks" are left out, so that each takes several tokens.
WORDS = "a an two on near next to man truck apple apples cup coffee street plate"


def save(folder):
    import torch
    import transformers
    from tokenizers import ByteLevelBPETokenizer

    pieces = ByteLevelBPETokenizer()
    pieces.train_from_iterator([f" {WORDS}"], min_frequency=1, special_tokens=MARKERS)
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=pieces._tokenizer)
    tokenizer.save_pretrained(folder)
    shared = {"hidden_size": WIDTH, "intermediate_size": 96, "num_attention_heads": 4}
    text = {"vocab_size": len(tokenizer), "num_hidden_layers": 2, "num_key_value_heads": 2}
    config = transformers.Idefics3Config(
        text_config=shared | text | {"initializer_range": 0.3, "pad_token_id": 0},
        vision_config=shared | {"num_hidden_layers": 1, "image_size": 64, "patch_size": 8},
        scale_factor=2,
        pad_token_id=0,
    )
    torch.manual_seed(0)
    transformers.Idefics3ForConditionalGeneration(config).save_pretrained(folder)
    normalisation = {"image_mean": [0.5] * 3, "image_std": [0.5] * 3}
    (folder / "preprocessor_config.json").write_text(json.dumps(normalisation))
    return folder
