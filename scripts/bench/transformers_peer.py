"""Run in transformers' environment: MODEL SCRATCH TOKENS. Leaves logits and random models there."""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForCausalLM, LlamaConfig, Qwen2Config

source, scratch, tokens = Path(sys.argv[1]), Path(sys.argv[2]), json.loads(sys.argv[3])
models = {"given": AutoModelForCausalLM.from_pretrained(source, dtype=torch.float32)}
small = {"hidden_size": 128, "intermediate_size": 352, "num_hidden_layers": 3}
small |= {"num_attention_heads": 4, "num_key_value_heads": 2, "vocab_size": max(tokens) + 1}
stretched = {"rope_type": "llama3", "rope_theta": 5e5, "factor": 32.0}
stretched |= {"low_freq_factor": 1, "high_freq_factor": 4, "original_max_position_embeddings": 256}
configs = {
    "qwen2": Qwen2Config(**small, tie_word_embeddings=False, rope_parameters={"rope_theta": 1e6}),
    "llama3": LlamaConfig(**small, tie_word_embeddings=False, rope_parameters=stretched),
}
torch.manual_seed(1)
for name, config in configs.items():
    model = models[name] = AutoModelForCausalLM.from_config(config)
    for key, weights in model.named_parameters():  # as made, biases are 0 and attention is flat
        torch.nn.init.normal_(weights, float("norm" in key), 0.3 if "head" in key else 0.1)
    model.save_pretrained(scratch / name)
    shutil.copyfile(source / "tokenizer.json", scratch / name / "tokenizer.json")
with torch.no_grad():
    for name, model in models.items():
        np.save(scratch / f"{name}.npy", model.eval()(torch.tensor([tokens])).logits[0].numpy())
